import type { Phrase, Sign, SignKind } from "../../../core/signs.ts";
import { clip, oneLine } from "../../../core/text.ts";
import type { ToolOutcome } from "../../../core/tool.ts";
import type { Cluster } from "./cluster.ts";

const MOST_LINES = 40;
const MOST_SIGNS = 20;

/** What a read tool was asked to look at. */
export interface Survey {
  cluster: Cluster;
  service?: string;
  /** Shortly before the alert began. */
  fromMs: number;
  nowMs: number;
}

interface Findings {
  verdict: string;
  /** Worst first. */
  lines: string[];
  examined?: { kinds: SignKind[]; services: string[] };
  signs?: Sign[];
}

/** In whole seconds, as Kubernetes writes times. */
export const showTime = (ms: number): string => new Date(ms).toISOString().replace(/\.\d+Z$/, "Z");

export const quote = (message: string | undefined): string => clip(oneLine(message ?? "no reason given"), 300);

export const phrase = (en: string, zh: string): Phrase => ({ en, zh });

export const strongestFirst = (a: { strength: number }, b: { strength: number }): number => b.strength - a.strength;

export const nothing = ({ cluster, service }: Survey, what: string): ToolOutcome => ({
  status: "empty",
  searched: [`${what}${service ? ` of ${service}` : ""} in ${cluster.scope}.`, ...cluster.gaps].join(" "),
});

export function report(
  { cluster, fromMs, nowMs }: Survey,
  { verdict, lines, examined, signs = [] }: Findings,
): ToolOutcome {
  const leftOut = lines.length - MOST_LINES;
  const gaps = [...cluster.gaps, ...(leftOut > 0 ? [`${leftOut} more lines are left out; name a service.`] : [])];
  const evidence = {
    text: [`${verdict} (${cluster.scope})`, ...lines.slice(0, MOST_LINES)].join("\n"),
    query: cluster.queries.join("\n"),
    range: { from: showTime(fromMs), to: showTime(nowMs) },
    partial: gaps.join(" ") || undefined,
    reading: examined && {
      // Half a list rules nothing out.
      examined: cluster.gaps.length === 0 ? { ...examined, services: [...new Set(examined.services)] } : undefined,
      signs: signs.toSorted(strongestFirst).slice(0, MOST_SIGNS),
    },
  };
  return { status: "ok", evidence };
}
