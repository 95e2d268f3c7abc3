import type { Checked } from "../../../core/checks/batches.ts";
import { isOfKind } from "../../../core/tools/signs.ts";
import type { Condition } from "./load.ts";

/** The line of a result that meets a condition, and the service that it names, if any. */
export interface Sighting {
  line: string;
  service?: string;
}

const NUMBER = /-?\d+(?:\.\d+)?(?:e[+-]?\d+)?/g;
const SERIES = new RegExp(
  `: (?:first .*, min (\\S+), max (\\S+) at .*, last )?(${NUMBER.source})(?:$|[ ,][^:]*(?::\\d[^:]*)*$)`,
);
const SERVICE = /[{ ]service="([^"]+)"|^\S+ \[([^\]]+)\] /;

export const isPromQuery = (tool: string): boolean => tool.startsWith("prometheus_query");
export const isLogSearch = (tool: string): boolean => /^log_(search|patterns)/.test(tool);

/** Each series of a PromQL result, or the number in a result that is one line with one number. */
export function figuresIn(tool: string, text: string): { line: string; last: number; min: number; max: number }[] {
  if (!isPromQuery(tool)) {
    const [only, another] = text.match(NUMBER) ?? [];
    const last = Number(only);
    return only && !another && !text.includes("\n") ? [{ line: text, last, min: last, max: last }] : [];
  }
  return text.split("\n").flatMap((line) => {
    const [, min, max, last] = SERIES.exec(line.replace(/^Prometheus .*: \d+ series.*/, "")) ?? [];
    return last ? [{ line, last: Number(last), min: Number(min ?? last), max: Number(max ?? last) }] : [];
  });
}

/** None means that the check looks healthy. Undefined means that it cannot tell, which is not the same. */
export function sightingsOf(condition: Condition, { tool, outcome }: Checked): Sighting[] | undefined {
  const { above = Number.POSITIVE_INFINITY, below = Number.NEGATIVE_INFINITY, contains, sign, found } = condition;
  const needsFigures = !contains && !sign && !found;
  if (outcome.status !== "ok") return outcome.status === "empty" && !needsFigures ? [] : undefined;
  const { text, reading, partial } = outcome.evidence;
  const figures = figuresIn(tool, text);
  if (needsFigures && figures.length === 0) return undefined;

  function lines(): string[] {
    if (contains) return text.split("\n").filter((line) => line.includes(contains));
    if (needsFigures) return figures.filter(({ last }) => last > above || last < below).map(({ line }) => line);
    if (isPromQuery(tool)) return figures.map(({ line }) => line);
    return isLogSearch(tool) ? text.split("\n").filter((line) => SERVICE.test(line)) : [text];
  }
  const seen = sign
    ? (reading?.signs ?? [])
        .filter(({ kind }) => isOfKind(kind, sign))
        .map(({ service, says }) => ({ service, line: says.en }))
    : lines().map((line) => ({ line, service: SERVICE.exec(line)?.slice(1).find(Boolean) }));
  return seen.length === 0 && partial ? undefined : seen;
}
