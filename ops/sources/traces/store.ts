import type { PackedTrace } from "../../diagnosis/signals/traces/trace.ts";
import type { ReadContext } from "../source.ts";
import type { Answer, Period } from "../toolkit/survey.ts";

export interface TraceQuery extends Period {
  service?: string;
  failed?: boolean;
  leastMs?: number;
  /** Fewer traces than the store would give. */
  limit?: number;
}

export interface TracePage extends Answer {
  traces: PackedTrace[];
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
