import { sum } from "../stats.ts";
import type { GcEvent } from "./event.ts";

/** An event with its place on one time line. Without any stamps in the log, that is just its number. */
export interface PlacedEvent extends GcEvent {
  atSeconds: number;
}

export interface HeapTrend {
  direction: "rising" | "steady" | "uneven";
  /** In use after the first and the last collection of the whole heap. */
  firstBytes: number;
  lastBytes: number;
  peakBytes: number;
  /** The least-squares slope through those collections; absent with fewer than three, or without times. */
  bytesPerHour?: number;
}

const PARTS = 4;
/** As shares of the capacity. */
const CLEAR_CHANGE = 0.15;
const STEP = 0.02;
const NEARLY_FULL = 0.7;

const used = (event?: GcEvent) => event?.heapAfterBytes ?? 0;
export const secondsOf = (events: PlacedEvent[]): number =>
  (events.at(-1)?.atSeconds ?? 0) - (events[0]?.atSeconds ?? 0);

/** How the memory that no collection could free has moved, over the events of one run of the JVM. */
export function heapTrend(events: PlacedEvent[], capacityBytes: number, timed: boolean): HeapTrend | undefined {
  const measured = events.filter((event) => event.heapAfterBytes !== undefined);
  const whole = measured.filter((event) => event.full || event.cycle);
  if (whole.length === 0) return undefined;
  const firstBytes = used(whole[0]);
  const lastBytes = used(whole.at(-1));
  // An OutOfMemoryError often frees what had leaked, so a log may end low just after its climb.
  const lastFull = whole.findLast((event) => used(event) > NEARLY_FULL * capacityBytes);
  const recent = lastFull && secondsOf(measured.slice(measured.indexOf(lastFull))) <= secondsOf(measured) / PARTS;
  // Young pauses leave old garbage behind, so their rise counts only once a whole collection has failed to free it.
  const rising =
    climbs(whole, capacityBytes) ||
    (recent && climbs(measured.slice(0, measured.indexOf(lastFull) + 1), capacityBytes));
  const moved = Math.abs(lastBytes - firstBytes) > CLEAR_CHANGE * capacityBytes;
  return {
    direction: rising ? "rising" : moved ? "uneven" : "steady",
    firstBytes,
    lastBytes,
    peakBytes: whole.reduce((most, event) => Math.max(most, used(event)), 0),
    bytesPerHour: timed && whole.length >= 3 ? Math.round(slope(whole) * 3600) : undefined,
  };
}

/** Whether the lowest use rose step after step to where it is now. A warm-up does too, but early, and then stays. */
function climbs(events: PlacedEvent[], capacityBytes: number): boolean {
  const start = events[0]?.atSeconds ?? 0;
  const level = used(events.at(-1)) - STEP * capacityBytes;
  const climb = events.slice(0, events.findLastIndex((event) => used(event) < level) + 2);
  const seconds = secondsOf(climb);
  if (seconds <= secondsOf(events) / PARTS) return false;

  const lowest: number[] = [];
  for (const event of climb) {
    const part = Math.max(0, Math.min(PARTS - 1, Math.floor((PARTS * (event.atSeconds - start)) / seconds)));
    lowest[part] = Math.min(lowest[part] ?? Number.POSITIVE_INFINITY, used(event));
  }
  const floors = Object.values(lowest);
  const steps = floors.slice(1).map((floor, at) => (floor - (floors[at] ?? 0)) / capacityBytes);
  return steps.length >= 2 && steps.every((step) => step > STEP) && sum(steps) > CLEAR_CHANGE;
}

function slope(events: PlacedEvent[]): number {
  const middle = sum(events.map((event) => event.atSeconds)) / events.length;
  const spread = sum(events.map((event) => (event.atSeconds - middle) ** 2));
  return spread && sum(events.map((event) => (event.atSeconds - middle) * used(event))) / spread;
}
