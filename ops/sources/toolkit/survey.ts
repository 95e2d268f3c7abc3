import { z } from "zod";
import { text } from "../../../core/config/fields.ts";
import type { CallerFault, Evidence, ToolOutcome } from "../../../core/tools/tool.ts";
import { withTimeout } from "../../../core/util/abort.ts";
import { type Clock, MINUTE_MS, SECOND_MS } from "../../../core/util/clock.ts";
import { describeError } from "../../../core/util/errors.ts";
import type { ReadContext } from "../../clients/settings.ts";

/** Leaves a tool time to report the sources that did answer. */
const SURVEY_LIMIT_MS = 27 * SECOND_MS;

export const timeArgument = z.iso.datetime({
  offset: true,
  error: 'must be a time with its zone, such as "2026-03-01T09:30:00Z"',
});

export const scopeArguments = z.strictObject({
  service: text.max(200).optional().describe("Default: all services"),
  since: timeArgument.optional().describe("When the trouble began. Default: 15 minutes ago"),
});

export interface Period {
  fromMs: number;
  toMs: number;
}

/** Could not look. The message names the cause and the remedy. */
export class SourceFailure extends Error {
  readonly fault?: CallerFault;

  constructor(message: string, fault?: CallerFault) {
    super(message);
    this.fault = fault;
  }
}

/** From `since` until now. A start in the future, as another machine's clock may give, is taken as now. */
export function periodSince(since: string | undefined, clock: Pick<Clock, "now">): Period {
  const toMs = clock.now().getTime();
  return { fromMs: Math.min(toMs, since ? Date.parse(since) : toMs - 15 * MINUTE_MS), toMs };
}

/** Where the time that is taken for normal ends. */
export const normalEndOf = (normalUntil: string | undefined, { fromMs }: Period): number =>
  Math.min(fromMs, normalUntil ? Date.parse(normalUntil) : fromMs);

export const isoTime = (ms: number): string => new Date(ms).toISOString();
const rangeOf = ({ fromMs, toMs }: Period) => ({ from: isoTime(fromMs), to: isoTime(toMs) });

export interface Answer {
  query: string;
  /** What could not be read, in whole sentences. */
  gaps: string[];
  missedSource?: boolean;
}

export interface Survey<Found extends Answer> extends Answer {
  answers: Found[];
  fault?: CallerFault;
}

/** Asks all sources at once. One that fails or hangs becomes a gap, and does not hide the others. */
export async function survey<Source extends { id: string }, Found extends Answer>(
  sources: Source[],
  { signal, redact }: ReadContext,
  ask: (source: Source, within: ReadContext) => Promise<Found>,
): Promise<Survey<Found>> {
  const results = await withTimeout(SURVEY_LIMIT_MS, signal, (within) =>
    Promise.allSettled(sources.map((source) => ask(source, { signal: within, redact }))),
  );
  signal.throwIfAborted();
  const answers = results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
  const failures = results.flatMap((result, at) => {
    if (result.status === "fulfilled") return [];
    if (result.reason instanceof SourceFailure) return [result.reason];
    return [new SourceFailure(`Source "${sources[at]?.id}" could not be read: ${describeError(result.reason)}`)];
  });
  return {
    answers,
    query: answers.map(({ query }) => query).join("\n"),
    gaps: [...new Set([...failures.map(({ message }) => message), ...answers.flatMap(({ gaps }) => gaps)])],
    missedSource: failures.length > 0 || undefined,
    fault: failures.every(({ fault }) => fault) ? failures[0]?.fault : undefined,
  };
}

/** Having seen nothing means that there is nothing only where every source could be read. */
export function nothingSeen({ gaps, fault, query }: Survey<Answer>, what: string, period?: Period): ToolOutcome {
  if (gaps.length > 0) return { status: "failed", reason: gaps.join(" "), fault };
  const when = period ? ` from ${isoTime(period.fromMs)} to ${isoTime(period.toMs)}` : "";
  return { status: "empty", searched: `${what}${when} (${query || "no source holds this service"})` };
}

export function seen(
  { query, gaps, missedSource }: Answer,
  lines: string[],
  { period, caveats = [], reading }: { period?: Period; caveats?: (string | false)[] } & Pick<Evidence, "reading">,
): ToolOutcome {
  const partial = [...gaps, ...caveats].filter(Boolean).join(" ") || undefined;
  return {
    status: "ok",
    evidence: { text: lines.join("\n"), query, range: period && rangeOf(period), partial, missedSource, reading },
  };
}
