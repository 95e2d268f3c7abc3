import { median } from "./stats.ts";

/** `times` are unix seconds, oldest first; a missing value is NaN. */
export interface Series {
  times: number[];
  values: number[];
}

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
