import type { Answer, Period } from "../logs/survey.ts";
import type { ReadContext } from "../source.ts";

export interface Span {
  service: string;
  name: string;
  startMs: number;
  endMs: number;
  /** Why it failed; absent if it did not. */
  error?: string;
  /** Whom an outgoing call was made to. */
  peer?: string;
  /** The earliest first. */
  children: Span[];
}

export interface Trace {
  id: string;
  root: Span;
  /** More than `root` where a parent has not arrived. */
  roots: Span[];
  spans: Span[];
}

export interface TraceQuery extends Period {
  service?: string;
  failed?: boolean;
  leastMs?: number;
}

export interface TracePage extends Answer {
  traces: Trace[];
  /** Whether there may be more matches than these. */
  cut: boolean;
}

/** Both methods throw when they could not look. */
export interface TraceStore {
  id: string;
  /** Some of the matches, in no order. A store may add traces that do not match. */
  find(query: TraceQuery, context: ReadContext): Promise<TracePage>;
  get(id: string, context: ReadContext): Promise<TracePage>;
}

const REQUESTS_AT_ONCE = 4;

/** Neither store answers for many services or traces in one request, and neither should be flooded. */
export async function fewAtATime<Item, Result>(items: Item[], ask: (item: Item) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  for (let at = 0; at < items.length; at += REQUESTS_AT_ONCE)
    results.push(...(await Promise.all(items.slice(at, at + REQUESTS_AT_ONCE).map(ask))));
  return results;
}

export const distinct = (traces: Trace[]): Trace[] => [...new Map(traces.map((trace) => [trace.id, trace])).values()];
