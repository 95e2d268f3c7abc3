import { type Point, pointsOf, type Series, valuesOf } from "../series.ts";
import { maxBy, mean, median, spread } from "../stats.ts";

/** A pattern is absent when the history is too short to show it twice, or when no slot stands out. */
export interface Peaks {
  /** `level` is usual for the busiest hour, and `typical` for any hour. */
  daily?: { hour: number; level: number; typical: number };
  weekly?: { weekday: string; level: number; typical: number };
}

const QUARTER_HOUR_SECONDS = 900;
const CONVINCING_SIGMAS = 4;

/** The busiest hour of the day and day of the week, on the clocks of `timeZone`. */
export function peaks(series: Series, timeZone: string): Peaks {
  const points = pointsOf(series);
  const clock = new Intl.DateTimeFormat("en", { timeZone, hour: "numeric", hourCycle: "h23" });
  const calendar = new Intl.DateTimeFormat("en", { timeZone, weekday: "long" });
  const [daily, weekly] = [busiest(points, clock, 24), busiest(points, calendar, 7)];
  return {
    daily: daily && { hour: Number(daily.slot), level: daily.level, typical: daily.typical },
    weekly: weekly && { weekday: weekly.slot, level: weekly.level, typical: weekly.typical },
  };
}

function busiest(points: Point[], slots: Intl.DateTimeFormat, slotsPerCycle: number) {
  const visits = visitsOf(points, slots);
  // Measured against the cycle around it, so that steady growth does not make the last slot of each cycle a peak.
  const half = Math.floor(slotsPerCycle / 2);
  const excesses = new Map<string, number[]>();
  for (const [at, { slot, level }] of visits.entries()) {
    if (at < half || at + half >= visits.length) continue;
    const around = mean(visits.slice(at - half, at + half + 1).map((visit) => visit.level));
    excesses.set(slot, [...(excesses.get(slot) ?? []), level - around]);
  }
  const [slot, excess] = maxBy(excesses, ([, one]) => median(one)) ?? [];
  if (visits.length < 2 * slotsPerCycle || !slot || !excess) return undefined;

  const levelsOf = (some: typeof visits) => some.map(({ level }) => level);
  const typical = median(levelsOf(visits));
  const noise = spread([...excesses.values()].flatMap((one) => one.slice(1).map((it, at) => it - (one[at] ?? it))));
  const doubt = Math.max((CONVINCING_SIGMAS * noise) / Math.sqrt(2 * excess.length) || 0, Math.abs(typical) / 50);
  if (median(excess) <= doubt) return undefined;
  return { slot, level: median(levelsOf(visits.filter((visit) => visit.slot === slot))), typical };
}

/** The average of each unbroken stay in one slot, such as one Monday, in order. */
function visitsOf(points: Point[], slots: Intl.DateTimeFormat): { slot: string; level: number }[] {
  const visits: { slot: string; points: Point[] }[] = [];
  let [quarter, slot] = [Number.NaN, ""];
  for (const point of points) {
    // Formatting is slow, and every zone's hours begin on a quarter of an hour.
    const current = Math.floor(point.time / QUARTER_HOUR_SECONDS);
    if (current !== quarter) [quarter, slot] = [current, slots.format(point.time * 1000)];
    if (visits.at(-1)?.slot !== slot) visits.push({ slot, points: [] });
    visits.at(-1)?.points.push(point);
  }
  return visits.map((visit) => ({ slot: visit.slot, level: mean(valuesOf(visit.points)) }));
}
