import type { Sign } from "../../../core/tools/signs.ts";
import { counted } from "../../analysis/amounts.ts";

const MOST_LISTED = 20;

/** The first of the items, and a note on the rest for a result's `partial`. */
export function shortList<T>(items: T[]): { listed: T[]; partial?: string } {
  if (items.length <= MOST_LISTED) return { listed: items };
  const partial = `The first ${MOST_LISTED} are listed, and ${items.length - MOST_LISTED} more are not. Name a service to see others.`;
  return { listed: items.slice(0, MOST_LISTED), partial };
}

/** Whose signs are not among the `listed`. */
export const unlistedIn = (all: Sign[], listed: Sign[]): string[] => [
  ...new Set(all.flatMap((sign) => (listed.includes(sign) ? [] : sign.service))),
];

/** "4 services and 3 hosts or scrape jobs". */
export function countServices(names: string[], notServices: string[]): string {
  const others = notServices.length;
  const services = counted(names.length - others, "service");
  if (others === 0) return services;
  const rest = others === 1 ? "1 host or scrape job" : `${others} hosts or scrape jobs`;
  return others === names.length ? rest : `${services} and ${rest}`;
}

export const worstFirst = <T extends Sign>(signs: T[]): T[] => signs.toSorted((a, b) => b.strength - a.strength);

export const describeSign = ({ service, says, since }: Sign): string =>
  `${service}: ${says.en}${since ? `, since ${since}` : ""}`;

export const percent = (ratio: number, digits = 3): string => `${Number((100 * ratio).toPrecision(digits))}%`;
