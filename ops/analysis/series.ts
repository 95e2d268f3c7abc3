import { median, sum } from "./stats.ts";

export type Dimension = "seconds" | "bytes" | "percent";

/** `times` are unix seconds, oldest first; a missing value is NaN. */
export interface Series {
  times: number[];
  values: number[];
  /** Where an export states it. `per` is such as "/s". */
  unit?: { dimension: Dimension; per?: string };
}

/** Each service's metrics by their names. */
export type SeriesByService = Record<string, Record<string, Series>>;

export interface Point {
  /** Position in the series. */
  index: number;
  time: number;
  value: number;
}

/** The points that have a value. */
export function pointsOf({ times, values }: Series): Point[] {
  return times
    .map((time, index) => ({ index, time, value: values[index] ?? Number.NaN }))
    .filter(({ value }) => Number.isFinite(value));
}

export const valuesOf = (points: Point[]): number[] => points.map(({ value }) => value);

/** The usual gap between points; NaN for fewer than two. */
export function stepSeconds(points: Point[]): number {
  return median(points.map(({ time }, at) => time - (points[at - 1]?.time ?? time)).filter((gap) => gap > 0));
}

/** Replaces each value by the median of itself and its neighbours, which removes lone spikes and keeps edges sharp. */
export function withoutSpikes(points: Point[]): Point[] {
  const values = valuesOf(points);
  const smoothAt = (at: number) => median(values.slice(at - 1, at + 2));
  return points.map((point, at) => {
    if (points.length < 4) return point;
    if (at > 0 && at < points.length - 1) return { ...point, value: smoothAt(at) };
    // An end has one neighbour, so the slope leading to it stands in for the other.
    const inward = at === 0 ? 1 : -1;
    const [near, far] = [smoothAt(at + inward), smoothAt(at + 2 * inward)];
    return { ...point, value: median([point.value, near, 2 * near - far]) };
  });
}

/** Point by point. A gap counts as nothing, unless all have it. */
export function added(parts: Series[]): Series {
  const times = parts[0]?.times ?? [];
  const values = times.map(() => Number.NaN);
  for (const part of parts) {
    for (const [at, value] of part.values.entries()) if (!Number.isNaN(value)) values[at] = (values[at] || 0) + value;
  }
  return { times, values };
}

/** By one factor, or by one for each point. */
export const scaled = ({ times, values }: Series, by: number | number[]): Series => ({
  times,
  values: values.map((value, at) => value * (typeof by === "number" ? by : (by[at] ?? Number.NaN))),
});

/** Point by point; NaN where the whole is missing or zero. */
export const divided = (part: Series, { times, values }: Series): Series => ({
  times,
  values: values.map((whole, at) => (whole > 0 ? (part.values[at] ?? Number.NaN) / whole : Number.NaN)),
});

/** The values from one time to another, both included. */
export const valuesWithin = (series: Series, from: number, to: number): number[] =>
  valuesOf(pointsOf(series).filter(({ time }) => time >= from && time <= to));

/** What a per-second rate adds up to from one time to another. */
export const totalOf = (rate: Series, from: number, to: number): number =>
  ((rate.times[1] ?? 0) - (rate.times[0] ?? 0)) * sum(valuesWithin(rate, from, to));

/** The present level, which no lone point decides. */
export const latest = (series: Series): number => median(valuesOf(pointsOf(series).slice(-3)));
