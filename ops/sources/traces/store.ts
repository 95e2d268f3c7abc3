import type { ReadContext } from "../../clients/settings.ts";
import type { PackedTrace } from "../../diagnosis/signals/traces/trace.ts";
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
