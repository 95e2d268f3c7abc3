import type { Bounds } from "../../../../core/tools/signs.ts";
import { maxBy } from "../../../analysis/stats.ts";

export interface Span {
  service: string;
  name: string;
  startMs: number;
  endMs: number;
  /** Absent for work within a service, and where the span does not say. */
  kind?: "server" | "client" | "producer" | "consumer";
  /** Why it failed; absent if it did not. */
  error?: string;
  /** Whom an outgoing call was made to. */
  peer?: string;
  /** Where a consumer's message came from. */
  queue?: string;
  /** The earliest first. */
  children: Span[];
}

export interface Place extends Bounds {
  service: string;
  node?: string;
}

export interface Trace {
  id: string;
  root: Span;
  /** More than `root` where a parent has not arrived. */
  roots: Span[];
  /** The earliest first. */
  spans: Span[];
  /** Where its services ran. */
  places: Place[];
}

export type FlatSpan = Omit<Span, "children"> & { id: string; parentId?: string };

/** A trace as it passes between threads: one string is copied far faster than a tree of objects. */
export interface PackedTrace extends Pick<Trace, "id" | "places"> {
  startMs: number;
  /** The services that have a failed span. */
  failedIn: string[];
  /** `FlatSpan[]` as JSON, the earliest first. */
  spans: string;
}

export function pack(id: string, spans: FlatSpan[], places: Place[]): PackedTrace {
  const sorted = spans.toSorted((a, b) => a.startMs - b.startMs);
  const failedIn = [...new Set(spans.filter(({ error }) => error).map(({ service }) => service))];
  return { id, places, failedIn, startMs: sorted[0]?.startMs ?? 0, spans: JSON.stringify(sorted) };
}

/** Leaves out repeats, and traces whose spans are all one another's parents. */
export const unpack = (packed: PackedTrace[]): Trace[] =>
  [...new Map(packed.map((trace) => [trace.id, trace])).values()].flatMap(({ id, places, spans }) => {
    const flat: FlatSpan[] = JSON.parse(spans);
    const byId = new Map(flat.map((span) => [span.id, Object.assign(span, { children: [] as Span[] })]));
    const roots: Span[] = [];
    for (const span of byId.values()) (byId.get(span.parentId ?? "")?.children ?? roots).push(span);
    const root = maxBy(roots, ({ startMs, endMs }) => endMs - startMs);
    return root ? [{ id, root, roots, spans: [...byId.values()], places }] : [];
  });
