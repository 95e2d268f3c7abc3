import { DAY_MS, MINUTE_MS } from "../../core/util/clock.ts";
import { oncePer } from "../../core/util/collections.ts";
import { wallMs } from "../analysis/local-time.ts";
import { DAY_MINUTES, type Interval, type IntervalsConfig, type Period, type Range } from "./config.ts";

/** Whether a moment is within some intervals, and the first one after it for which that may differ. */
export interface Phase {
  isWithin: boolean;
  until: Date;
}

/** A range such as "fri-mon" wraps round. */
const isAmong = (ranges: Range[] | undefined, value: number): boolean =>
  ranges?.some(([first, last]) =>
    first <= last ? first <= value && value <= last : value >= first || value <= last,
  ) ?? true;

function isItsDay({ days, days_of_month, months, years }: Period, wall: Date): boolean {
  const [year, month, day] = [wall.getUTCFullYear(), wall.getUTCMonth() + 1, wall.getUTCDate()];
  const counted = (nth: number) => (nth < 0 ? new Date(Date.UTC(year, month, 0)).getUTCDate() + 1 + nth : nth);
  return (
    isAmong(days, wall.getUTCDay()) &&
    isAmong(months, month) &&
    isAmong(years, year) &&
    (days_of_month?.some(([first, last]) => counted(first) <= day && day <= counted(last)) ?? true)
  );
}

/** `atMs` is a whole minute. `steadyMs` is how long the answer surely stays the same. */
function readPeriod(period: Period, timeZone: string, atMs: number): { isWithin: boolean; steadyMs: number } {
  const wall = wallMs(atMs, timeZone);
  const minute = Math.floor((wall % DAY_MS) / MINUTE_MS);
  const hours = period.hours ?? [[0, DAY_MINUTES]];
  const startedOn = (daysAgo: number) =>
    hours.some(([start, end]) => start <= minute + daysAgo * DAY_MINUTES && minute + daysAgo * DAY_MINUTES < end) &&
    isItsDay(period, new Date(wall - daysAgo * DAY_MS));
  const edges = hours.flat().map((edge) => edge % DAY_MINUTES);
  let minutes = Math.min(DAY_MINUTES, ...edges.filter((edge) => edge > minute)) - minute;
  // A change of the clocks is approached minute by minute, since it may skip an edge or repeat one.
  while (minutes > 1 && wallMs(atMs + minutes * MINUTE_MS, timeZone) !== wall + minutes * MINUTE_MS) minutes >>= 1;
  return { isWithin: startedOn(0) || startedOn(1), steadyMs: minutes * MINUTE_MS };
}

function findPhase({ periods, ...own }: Interval, time: Date): Phase {
  const read = (atMs: number) => (periods ?? [own]).map((one) => readPeriod(one, one.timezone ?? own.timezone, atMs));
  // The same all year, so that a phase with no end in sight is given the same end whenever it is asked for.
  const horizonMs = Date.UTC(time.getUTCFullYear() + 2, 0);
  let atMs = time.getTime() - (time.getTime() % MINUTE_MS);
  let readings = read(atMs);
  const holds = () => readings.some(({ isWithin }) => isWithin);
  const isWithin = holds();
  while (atMs < horizonMs && holds() === isWithin) {
    atMs = Math.min(horizonMs, ...readings.map(({ steadyMs }) => atMs + steadyMs));
    readings = read(atMs);
  }
  return { isWithin, until: new Date(atMs) };
}

const PHASES_KEPT = 4;
const latestPhasesOf = oncePer((_interval: Interval): (Phase & { from: Date })[] => []);

/** Every batch of alerts asks, so the last few answers are kept. */
export function phaseAt(interval: Interval, time: Date): Phase {
  const latest = latestPhasesOf(interval);
  const known = latest.find(({ from, until }) => from <= time && time < until);
  if (known) return known;
  const phase = { ...findPhase(interval, time), from: time };
  if (latest.unshift(phase) > PHASES_KEPT) latest.pop();
  return phase;
}

/** The phases of the intervals with these names. */
export const phasesAt = ({ time_intervals }: IntervalsConfig, names: string[], time: Date): Phase[] =>
  names.flatMap((name) => (time_intervals[name] ? phaseAt(time_intervals[name], time) : []));

/** What is left of the stretch that is under way, or else the next one. There is none if it is years off. */
export function nextStretch(interval: Interval, time: Date): { startsAt: Date; endsAt: Date } | undefined {
  const present = phaseAt(interval, time);
  const startsAt = present.isWithin ? time : present.until;
  const { isWithin, until } = phaseAt(interval, startsAt);
  return isWithin ? { startsAt, endsAt: until } : undefined;
}
