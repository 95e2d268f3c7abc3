import { groupBy } from "../../../../core/util/collections.ts";
import { maxBy, median } from "../../../analysis/stats.ts";
import { offThread } from "../../../analysis/threads.ts";
import { bottleneckOf, callsIn, durationMs, errorOriginOf, ownerOf } from "./blame.ts";
import { nearbyTraces, type TraceSample } from "./compare.ts";
import { type PackedTrace, type Trace, unpack } from "./trace.ts";
import { operationOf } from "./visits.ts";

/**
 * Each pair of caller and callee, the busiest first.
 * @offThread
 */
export function callsAmong(packed: PackedTrace[]) {
  const traces = unpack(packed);
  const pairs = mostFirst(traces.flatMap(callsIn), ({ caller, callee }) => `${caller}\n${callee}`).map(
    ({ worst: { caller, callee }, all }) => ({
      caller,
      callee,
      calls: all.length,
      failed: all.filter(({ span }) => span.error).length,
      medianMs: median(all.map(({ span }) => durationMs(span))),
    }),
  );
  return { count: traces.length, pairs };
}

export const listCalls = offThread(import.meta.url, callsAmong);

interface Sought extends TraceSample {
  /** The newest traces, and the slow and failed ones that were searched for. */
  latest: PackedTrace[];
  /** Earlier traces only show what is usual. */
  fromMs: number;
  slowMs?: number;
}

/** Slow, for an operation with no history. */
export const SLOW_MS = 1000;
const TIMES_USUAL = 3;
const LEAST_EARLIER_TRACES = 3;

/**
 * The failed and the slow traces, by the service where the error began or the time went. It judges nothing.
 * @offThread
 */
export function troubleAmong(sought: Sought) {
  const { plain, failed, latest, fromMs, slowMs } = sought;
  const traces = nearbyTraces([...plain, ...failed, ...latest], sought);
  const recent = traces.filter(({ root }) => root.startMs >= fromMs);
  const plainIds = new Set(plain.map(({ id }) => id));
  const kindOf = ({ root }: Trace) => `${root.service} ${operationOf(root)}`;
  const earlier = traces.filter(({ id, root }) => root.startMs < fromMs && plainIds.has(id));
  const usual = new Map(
    mostFirst(earlier, kindOf)
      .filter(({ all }) => all.length >= LEAST_EARLIER_TRACES)
      .map(({ worst, all }) => [kindOf(worst), median(all.map(({ root }) => durationMs(root)))]),
  );
  const failures = recent.flatMap((trace) => {
    const span = errorOriginOf(trace);
    return span ? [{ id: trace.id, service: ownerOf(span), name: span.name, error: span.error, ms: span.endMs }] : [];
  });
  const delays = recent.flatMap((trace) => {
    const [wholeMs, usualMs] = [durationMs(trace.root), usual.get(kindOf(trace))];
    if (wholeMs < (slowMs ?? (usualMs ? TIMES_USUAL * usualMs : SLOW_MS))) return [];
    const { span, ms } = bottleneckOf(trace);
    return [{ id: trace.id, service: ownerOf(span), name: span.name, ms, wholeMs, usualMs }];
  });
  const byService = <Item extends { service: string; ms: number }>(items: Item[]) =>
    mostFirst(
      items,
      ({ service }) => service,
      ({ ms }) => ms,
    ).map(({ worst, all }) => ({ ...worst, count: all.length }));
  const earlierOrigins = traces.flatMap((trace) => (trace.root.startMs < fromMs && errorOriginOf(trace)) || []);
  const failedBefore = new Set(earlierOrigins.map(ownerOf));
  return {
    count: recent.length,
    failures: byService(failures).map((one) => ({ ...one, isNew: !failedBefore.has(one.service) })),
    delays: byService(delays),
  };
}

export const listTrouble = offThread(import.meta.url, troubleAmong);

function mostFirst<Item>(items: Item[], keyOf: (item: Item) => string, score = (_: Item) => 0) {
  return groupBy(items, keyOf)
    .sort((a, b) => b.length - a.length)
    .flatMap((all) => {
      const worst = maxBy(all, score);
      return worst ? [{ worst, all }] : [];
    });
}
