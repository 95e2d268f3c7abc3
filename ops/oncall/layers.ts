import { DAY_MS, HOUR_MS } from "../../core/util/clock.ts";
import { dateOfDay } from "../analysis/local-time.ts";
import { type Weekday, weekdayOf } from "../analysis/week.ts";
import { isWorkingDay, type WorkingDays } from "../analysis/working-days.ts";
import { inZone } from "../analysis/zones.ts";
import { ALWAYS, common, type Span } from "./spans.ts";

/** Where a list of people stood when it was edited. Without it, the first person has turn 0. */
export interface Carried {
  /** The person at `place` in the list has this turn. */
  turn: number;
  place: number;
  /** Who finishes the turn before it. */
  finishing?: string;
}

/** A layer with nothing left to defaults or libraries. It is stored, so its keys stay as they are. */
export interface Layer {
  people: string[];
  backups: string[];
  carried?: { people?: Carried; backups?: Carried };
  timezone: string;
  /** What the wall clock reads as turn 0 begins, as if that were UTC. */
  startMs: number;
  shiftMs: number;
  /** From the midnight before they begin. Absent where the layer always applies. */
  hours?: Span;
  days?: Weekday[];
  only?: { working: boolean; calendar: WorkingDays };
  /** Its first person covers until it starts, so that no page is lost. */
  isLowest: boolean;
}

/** A clock change could swallow a shorter shift whole, so those are counted in elapsed time. */
const SHORTEST_BY_WALL_CLOCK_MS = 3 * HOUR_MS;
const MOST_STEPS_TO_A_TURN = 800;

/** The number of the last of a series of instants, `stepMs` or so apart, that is not after `ms`. */
function lastOf(instant: (number: number) => number, stepMs: number, ms: number): number {
  let number = Math.floor((ms - instant(0)) / stepMs);
  while (instant(number + 1) <= ms) number++;
  while (instant(number) > ms) number--;
  return number;
}

/** By the wall clock, so a shift over a clock change is an hour longer or shorter. */
export const turnStartMs = ({ startMs, shiftMs, timezone }: Layer, turn: number): number =>
  shiftMs < SHORTEST_BY_WALL_CLOCK_MS
    ? inZone(startMs, timezone) + turn * shiftMs
    : inZone(startMs + turn * shiftMs, timezone);

/** The hours of one day that `ms` is in, or else the time until the next day's begin. */
function hoursAt({ hours, days, only, timezone }: Layer, ms: number): Span & { applies: boolean } {
  if (!hours) return { ...ALWAYS, applies: true };
  const opening = (day: number) => inZone(day * DAY_MS + hours.fromMs, timezone);
  const day = lastOf(opening, DAY_MS, ms);
  const [fromMs, nextMs] = [opening(day), opening(day + 1)];
  const untilMs = Math.min(nextMs, inZone(day * DAY_MS + hours.untilMs, timezone));
  if (ms >= untilMs) return { fromMs: Math.max(fromMs, untilMs), untilMs: nextMs, applies: false };
  const date = dateOfDay(day);
  const isItsDay = !days || days.includes(weekdayOf(date));
  return { fromMs, untilMs, applies: isItsDay && (!only || isWorkingDay(date, only.calendar) === only.working) };
}

/** Whether the layer applies at `ms`, which turn it is in, and for how long around `ms` both stay so. */
export function layerAt(layer: Layer, ms: number): Span & { applies: boolean; turn: number } {
  const hours = hoursAt(layer, ms);
  // A night is not split between two people, unless shifts are shorter than the night.
  const isWhole = hours.applies && layer.hours && layer.shiftMs >= layer.hours.untilMs - layer.hours.fromMs;
  const startOf = (turn: number) => turnStartMs(layer, turn);
  const turn = lastOf(startOf, layer.shiftMs, isWhole ? hours.fromMs : ms);
  const isWaiting = turn < 0 && !layer.isLowest;
  const applies = hours.applies && !isWaiting;
  if (isWhole || !hours.applies) return { ...hours, applies, turn };
  const ofTurn = isWaiting ? { ...ALWAYS, untilMs: startOf(0) } : { fromMs: startOf(turn), untilMs: startOf(turn + 1) };
  return { ...common(hours, ofTurn), applies, turn };
}

/** The turn in which the layer next applies from `ms` on, or, looking back, last applied. */
export function nearestTurn(layer: Layer, ms: number, looking: "ahead" | "back"): number | undefined {
  for (let [steps, atMs] = [0, ms]; steps < MOST_STEPS_TO_A_TURN && Number.isFinite(atMs); steps++) {
    const { applies, turn, fromMs, untilMs } = layerAt(layer, atMs);
    if (applies) return turn;
    atMs = looking === "ahead" ? untilMs : fromMs - 1;
  }
  return undefined;
}

/** The list in the order of its turns, beginning with whose this one is. */
export function inTurn(names: string[], carried: Carried | undefined, turn: number): string[] {
  const { turn: first = 0, place = 0, finishing } = carried ?? {};
  const at = (place + Math.max(0, turn - first)) % names.length;
  return [...(finishing && turn < first ? [finishing] : []), ...names.slice(at), ...names.slice(0, at)];
}
