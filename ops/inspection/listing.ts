import type { Sign } from "../../core/signs.ts";

const MOST_LISTED = 20;

/** The first of the items, and a note on the rest for a result's `partial`. */
export function shortList<T>(items: T[]): { listed: T[]; partial?: string } {
  if (items.length <= MOST_LISTED) return { listed: items };
  const partial = `Only the first ${MOST_LISTED} of ${items.length} are listed. Name a service to see others.`;
  return { listed: items.slice(0, MOST_LISTED), partial };
}

export const worstFirst = <T extends Sign>(signs: T[]): T[] => signs.toSorted((a, b) => b.strength - a.strength);

export const describeSign = ({ service, says, since }: Sign): string =>
  `${service}: ${says.en}${since ? `, since ${since}` : ""}`;

export const percent = (ratio: number, digits = 3): string => `${Number((100 * ratio).toPrecision(digits))}%`;
