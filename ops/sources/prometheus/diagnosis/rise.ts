import { findOnset } from "../../../analysis/onset.ts";
import { type Point, pointsOf, type Series, valuesOf } from "../../../analysis/series.ts";
import { maxBy, median, quantile } from "../../../analysis/stats.ts";
import type { Window } from "../toolkit/window.ts";

export interface Rise {
  /** NaN for a series with no past. */
  before: number;
  level: number;
  /** The stretch that was high, in Unix seconds. */
  from: number;
  to: number;
  /** Absent when it was high from its first point. */
  onset?: number;
  /** It has since come down, or stopped reporting. */
  over: boolean;
}

/** `before` is NaN for a series with no past. */
export type Matters = (level: number, before: number) => boolean;

const LEAST_POINTS = 3;
/** One burst lasts a whole range of a rate, so what is over must have filled most of this many. */
const LASTING_RATES = 3;

/** Both a relative and an absolute change. With no past, the level alone has to be that large. */
export const grewBy =
  (factor: number, amount: number): Matters =>
  (level, before) =>
    level >= factor * (before || 0) && level - (before || 0) >= amount;

/** The present level, which no lone point decides. */
export const latest = (series: Series): number => median(valuesOf(pointsOf(series).slice(-LEAST_POINTS)));

/** The present level if it matters, or else the worst that lasted since the trouble was noticed. */
export function findRise(series: Series, window: Window, matters: Matters): Rise | undefined {
  const points = pointsOf(series);
  const normal = valuesOf(points.filter(({ time }) => time < window.normalUntil));
  const before = normal.length >= LEAST_POINTS ? median(normal) : Number.NaN;
  const watched = points.filter(
    ({ time }) => time >= Math.max(window.normalUntil, window.since - 2 * window.rateSeconds),
  );
  const levelOf = (stretch: Point[]) => median(valuesOf(stretch));
  // What swings this high in normal times has not risen, unless the level would matter even without a change.
  const usualPeak = quantile(normal, 0.9);
  const counts = (stretch: Point[]) => {
    const level = levelOf(stretch);
    const usual = level <= usualPeak && !matters(level, level);
    return stretch.length >= LEAST_POINTS && !usual && matters(level, before);
  };

  const width = Math.ceil((LASTING_RATES * window.rateSeconds) / window.step);
  const present = watched.slice(-LEAST_POINTS);
  const stretches = watched.slice(width - 1).map((_, at) => watched.slice(at, at + width));
  const stretch = counts(present) ? present : maxBy(stretches, levelOf);
  if (!stretch || !counts(stretch)) return undefined;

  const level = levelOf(stretch);
  const isLow = ({ value }: Point) => value < Math.min(level, ((before || 0) + level) / 2);
  const peakAt = stretch.findLast((point) => !isLow(point))?.time ?? window.to;
  const end = points.findIndex((point) => point.time > peakAt && isLow(point));
  const upToEnd = end < 0 ? points : points.slice(0, end);
  const lastLow = upToEnd.findLastIndex(isLow);
  const [from, to] = [upToEnd[lastLow + 1]?.time ?? peakAt, upToEnd.at(-1)?.time ?? peakAt];

  const change = findOnset({ times: upToEnd.map(({ time }) => time), values: valuesOf(upToEnd) });
  const crossing = lastLow >= 0 || Number.isNaN(before) ? from : undefined;
  const onset = change && change.after > change.before ? change.time : crossing;
  return { before, level, from, to, onset, over: to < window.to - window.rateSeconds - window.step };
}

/** Per second, if it grew in each third of the time since `from`, as a leak does and a step does not. */
export function steadyGrowth(series: Series, from: number): number | undefined {
  const points = pointsOf(series).filter(({ time }) => time >= from);
  const marks = [0, 1, 2, 3].flatMap((third) => points[Math.round(((points.length - 1) * third) / 3)] ?? []);
  const [first, middle, late, last] = marks;
  if (!first || !middle || !late || !last) return undefined;
  const least = (last.value - first.value) / 10;
  const gains = [middle.value - first.value, late.value - middle.value, last.value - late.value];
  if (!(least > 0) || gains.some((gain) => gain < least)) return undefined;
  return (last.value - middle.value) / (last.time - middle.time);
}

/** A sign's strength: 0.3 at `unusual` and 1 at `failing`, on a logarithmic scale. */
export const strengthBetween = (value: number, unusual: number, failing: number): number =>
  Math.min(1, 0.3 + (0.7 * Math.log(Math.max(1, value / unusual))) / Math.log(failing / unusual));
