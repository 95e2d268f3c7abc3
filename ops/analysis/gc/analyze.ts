import type { Lines } from "../lines.ts";
import { sum } from "../stats.ts";
import type { GcEvent } from "./event.ts";
import { heapTrend, type PlacedEvent, secondsOf } from "./heap-trend.ts";
import { readGcLog } from "./read.ts";
import { type FullGc, type GcMeasures, type GcVerdict, verdictOf } from "./verdict.ts";

export interface GcReport extends GcMeasures {
  verdict: GcVerdict;
  /** Set when a range was asked for but the log has no dates, so all of it was read. */
  rangeIgnored?: true;
  /** Set when the log tells of collections in a form that is not understood. The verdict then says nothing. */
  unread?: true;
}

export const UNREAD_REMEDY =
  "tells of garbage collections in a format that is not understood. Have a HotSpot JVM write it with -Xlog:gc*:file=FILE:time,uptime, or with -Xloggc:FILE on JDK 8.";

export async function analyzeGc(lines: Lines, range: { from?: Date; to?: Date } = {}): Promise<GcReport> {
  const log = await readGcLog(lines);
  const dated = log.events.some((event) => event.timeMs !== undefined);
  const ranged = Boolean(range.from ?? range.to);
  const inRange = ({ timeMs = Number.NaN }: GcEvent) =>
    timeMs >= (range.from?.getTime() ?? 0) && timeMs <= (range.to?.getTime() ?? Number.POSITIVE_INFINITY);
  const events = ranged && dated ? log.events.filter(inRange) : log.events;

  const timed = dated || events.some((event) => event.uptimeSeconds !== undefined);
  const runs = runsOf(events, timed);
  const lastRun = runs.at(-1) ?? [];
  const spanSeconds = timed ? round(sum(runs.map(secondsCovered))) : undefined;
  const capacityBytes =
    log.maxHeapBytes ?? (lastRun.reduce((most, event) => Math.max(most, event.capacityBytes ?? 0), 0) || undefined);
  const fullGcs = events.filter((event) => event.full).map(toFullGc);
  const fullCauses = new Map<string, number>();
  for (const { cause } of fullGcs) fullCauses.set(cause, (fullCauses.get(cause) ?? 0) + 1);
  const pausesMs = events.flatMap((event) => event.pauseMs || []).sort((a, b) => a - b);

  const measures: GcMeasures = {
    collector: log.collector,
    young: events.filter((event) => event.young).length,
    full: fullGcs.length,
    stalls: events.filter((event) => event.stall).length,
    pauses: {
      count: pausesMs.length,
      totalMs: round(sum(pausesMs)),
      fullMs: round(sum(fullGcs.map((full) => full.pauseMs))),
      worstMs: round(pausesMs.at(-1) ?? 0),
      p99Ms: round(pausesMs[Math.ceil(0.99 * pausesMs.length) - 1] ?? 0),
    },
    spanSeconds,
    // One pause alone would be all of the time.
    gcTimeShare: spanSeconds && pausesMs.length > 1 ? Math.min(1, sum(pausesMs) / 1000 / spanSeconds) : undefined,
    capacityBytes,
    afterMixedBytes: afterMixed(lastRun),
    heapTrend: capacityBytes ? heapTrend(lastRun, capacityBytes, timed) : undefined,
    fullCauses: Object.fromEntries(fullCauses),
    fullGcs,
  };
  return {
    ...measures,
    verdict: verdictOf(measures),
    ...(ranged && !dated && { rangeIgnored: true }),
    ...(log.isUnread && { unread: true }),
  };
}

/** Divides the events where the uptime falls back, which is where the JVM started again. */
function runsOf(events: GcEvent[], timed: boolean): PlacedEvent[][] {
  const runs: PlacedEvent[][] = [];
  const hasUptime = events.some((event) => event.uptimeSeconds !== undefined);
  for (const [index, event] of events.entries()) {
    const stamp = hasUptime ? event.uptimeSeconds : event.timeMs && event.timeMs / 1000;
    const atSeconds = timed ? stamp : index;
    if (atSeconds === undefined) continue;
    const previous = runs.at(-1)?.at(-1);
    if (!previous || atSeconds < previous.atSeconds / 2) runs.push([]);
    runs.at(-1)?.push({ ...event, atSeconds });
  }
  return runs;
}

function afterMixed(run: GcEvent[]): number | undefined {
  const last = run.filter(({ mixed, full }) => mixed || full).slice(-3);
  return last[2]?.mixed ? Math.min(...last.map(({ heapAfterBytes = 0 }) => heapAfterBytes)) : undefined;
}

const secondsCovered = (run: PlacedEvent[]) => secondsOf(run) + (run.at(-1)?.pauseMs ?? 0) / 1000;

function toFullGc({ timeMs, uptimeSeconds, cause = "not logged", pauseMs, heapAfterBytes }: GcEvent): FullGc {
  const time = timeMs === undefined ? undefined : new Date(timeMs).toISOString();
  return { time, uptimeSeconds, cause, pauseMs: round(pauseMs), heapAfterBytes };
}

const round = (value: number) => Math.round(value * 1000) / 1000;
