import type { HeapTrend } from "./heap-trend.ts";
import type { Collector } from "./read.ts";

export interface FullGc {
  time?: string;
  uptimeSeconds?: number;
  cause: string;
  pauseMs: number;
  heapAfterBytes?: number;
}

export interface GcMeasures {
  collector: Collector;
  /** Includes mixed pauses, and young ones that went on to a Full GC. */
  young: number;
  /** Includes System.gc() and concurrent mode failures. */
  full: number;
  /** ZGC's allocation stalls and Shenandoah's degenerated cycles. */
  stalls: number;
  pauses: { count: number; totalMs: number; fullMs: number; worstMs: number; p99Ms: number };
  /** From the first event to the last; absent, as is the share, when the log has no times. */
  spanSeconds?: number;
  gcTimeShare?: number;
  fullGcs: FullGc[];
  fullCauses: Record<string, number>;
  /** The maximum heap if the log states it, or else the largest that it grew to. */
  capacityBytes?: number;
  /** The least in use after the last three pauses that collected any of the old generation, if the last was a mixed one. */
  afterMixedBytes?: number;
  /** Since the last start of the JVM. */
  heapTrend?: HeapTrend;
}

export interface GcVerdict {
  kind: "leak" | "heap_too_small" | "explicit_gc" | "metaspace" | "long_pauses" | "healthy" | "no_data";
  /** What the log shows and what to do about it. */
  text: string;
}

const EXPLICIT = /System\.gc|Diagnostic Command|Heap (?:Inspection|Dump)|Jvmti/i;
const CLASS_SPACE = /Metadata|Last ditch|PermGen|Permanent/i;
const REPEATED = 3;
const NEARLY_FULL = 0.75;
const ABOUT_TO_RUN_OUT = 0.9;
const HEAVY_SHARE = 0.1;
const LONG_PAUSE_MS = 1000;

export const megabytes = (bytes: number): string => `${Math.round(bytes / 2 ** 20)} MB`;
export const percent = (share: number): string => `${(share * 100).toFixed(1)}%`;
export const pauseTime = (ms: number): string =>
  ms < 1000 ? `${+ms.toPrecision(3)} ms` : `${(ms / 1000).toFixed(1)} s`;

export function verdictOf(gc: GcMeasures): GcVerdict {
  const { pauses, heapTrend: trend, capacityBytes = 0, gcTimeShare = 0 } = gc;
  if (pauses.count === 0 && !trend && gc.young === 0) return { kind: "no_data", text: "No collection was logged." };
  const causedBy = (pattern: RegExp) => gc.fullGcs.filter((full) => pattern.test(full.cause)).length;
  const explicit = causedBy(EXPLICIT);
  const classSpace = causedBy(CLASS_SPACE);
  const forced = gc.full - explicit - classSpace + gc.stalls;
  const ofCapacity = (bytes: number) => `${megabytes(bytes)} of ${megabytes(capacityBytes)}`;

  if (trend?.direction === "rising")
    return {
      kind: "leak",
      text: `Likely a memory leak: what survives collection kept rising, to ${ofCapacity(trend.peakBytes)}. Take a heap dump before restarting; a cache that is still filling looks the same.`,
    };
  if (classSpace >= REPEATED && classSpace >= Math.max(forced, explicit))
    return {
      kind: "metaspace",
      text: `Class metadata, not the heap, caused ${classSpace} of ${gc.full} Full GCs. Raise -XX:MetaspaceSize and -XX:MaxMetaspaceSize (PermSize before JDK 8); if they go on, look for a class loader leak.`,
    };
  if (forced >= REPEATED && trend && trend.lastBytes > NEARLY_FULL * capacityBytes)
    return {
      kind: "heap_too_small",
      text: `The heap is too small for what it holds: ${ofCapacity(trend.lastBytes)} is still in use after collection. Raise -Xmx; if that fills too, it is a leak.`,
    };
  if (capacityBytes > 0 && gc.afterMixedBytes && gc.afterMixedBytes > ABOUT_TO_RUN_OUT * capacityBytes)
    return {
      kind: "heap_too_small",
      text: `The heap is about to run out: ${ofCapacity(gc.afterMixedBytes)} is still in use after mixed collections. Take a heap dump and raise -Xmx; if that fills too, it is a leak.`,
    };
  if (explicit >= REPEATED && explicit >= forced)
    return {
      kind: "explicit_gc",
      text: `System.gc() or a tool such as jmap asked for ${explicit} of ${gc.full} Full GCs. Find the caller, or set -XX:+ExplicitGCInvokesConcurrent.`,
    };
  if (forced >= REPEATED && gcTimeShare > HEAVY_SHARE)
    return {
      kind: "heap_too_small",
      text: `The heap is too small for the rate of allocation: it ran out ${forced} times and pauses took ${percent(gcTimeShare)} of the time. Raise -Xmx or allocate less.`,
    };
  const share = gc.gcTimeShare === undefined ? "" : ` and pauses took ${percent(gcTimeShare)} of the time`;
  const cost = `the worst pause was ${pauseTime(pauses.worstMs)}${share}`;
  if (gcTimeShare > HEAVY_SHARE || pauses.worstMs > LONG_PAUSE_MS)
    return {
      kind: "long_pauses",
      text: `No sign of a leak, but ${cost}. Check the rate of allocation, CPU limits and swapping.`,
    };
  return { kind: "healthy", text: `Healthy: ${cost}.` };
}
