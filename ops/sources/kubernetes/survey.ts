import type { Phrase, Reading, Sign } from "../../../core/tools/signs.ts";
import type { ToolOutcome } from "../../../core/tools/tool.ts";
import { clip, oneLine } from "../../../core/util/text.ts";
import { isInOtherNamespace } from "../../labels/subject.ts";
import { unlistedIn } from "../toolkit/listing.ts";
import type { Cluster } from "./cluster.ts";

const MOST_LINES = 40;
const MOST_SIGNS = 20;

/** What a read tool was asked to look at. */
export interface Survey {
  cluster: Cluster;
  service?: string;
  /** The alert's namespace. */
  near?: string;
  /** Shortly before the alert began. */
  fromMs: number;
  nowMs: number;
}

export type Trouble = Pick<Sign, "kind" | "strength" | "since" | "says">;

interface Findings extends Pick<Reading, "examined" | "signs" | "notServices" | "runsOn" | "zones" | "aliases"> {
  verdict: string;
  /** Worst first. */
  lines: string[];
}

/** In whole seconds, as Kubernetes writes times. */
export const showTime = (ms: number): string => new Date(ms).toISOString().replace(/\.\d+Z$/, "Z");

export const quote = (message: string | undefined): string => clip(oneLine(message ?? "no reason given"), 300);

export const showLabels = (labels: Record<string, string>): string =>
  Object.entries(labels)
    .map(([name, value]) => `${name}=${value}`)
    .join(",");

export const phrase = (en: string, zh: string): Phrase => ({ en, zh });

export const strongestFirst = (a: { strength: number }, b: { strength: number }): number => b.strength - a.strength;

/** What is in the alert's namespace, or in none, comes before the rest however bad that is. */
export const nearestFirst = (signs: Sign[], { near }: Survey): Sign[] => {
  const isFar = ({ namespace }: Sign) => Number(isInOtherNamespace({ namespace }, { namespace: near }));
  return signs.toSorted((a, b) => isFar(a) - isFar(b) || strongestFirst(a, b));
};

export const nothing = ({ cluster, service }: Survey, what: string): ToolOutcome => ({
  status: "empty",
  searched: [
    `${what}${service ? ` of ${service}` : ""} in ${cluster.scope}.`,
    ...cluster.gaps,
    ...cluster.unread(),
  ].join(" "),
});

export function report(survey: Survey, { verdict, lines, examined, signs = [], ...topology }: Findings): ToolOutcome {
  const { cluster, fromMs, nowMs } = survey;
  const leftOut = lines.length - MOST_LINES;
  const gaps = [
    ...cluster.unread(),
    ...cluster.gaps,
    ...(leftOut > 0 ? [`${leftOut} more lines are left out; name a service.`] : []),
  ];
  const listed = nearestFirst(signs, survey).slice(0, MOST_SIGNS).sort(strongestFirst);
  const evidence = {
    text: [`${verdict} (${cluster.scope})`, ...lines.slice(0, MOST_LINES)].join("\n"),
    query: cluster.queries.join("\n"),
    range: { from: showTime(fromMs), to: showTime(nowMs) },
    partial: gaps.join(" ") || undefined,
    reading: examined && {
      // Half a list rules nothing out.
      examined: cluster.gaps.length === 0 ? { ...examined, services: [...new Set(examined.services)] } : undefined,
      signs: listed,
      unlisted: unlistedIn(signs, listed),
      ...topology,
    },
  };
  return { status: "ok", evidence };
}
