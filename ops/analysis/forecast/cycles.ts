import { type Point, valuesOf } from "../series.ts";
import { differences, maxBy, mean, median, quantile, spread } from "../stats.ts";
import type { Observation } from "./trend.ts";

export const DAY_SECONDS = 86_400;
const WEEK_SECONDS = 7 * DAY_SECONDS;
const LEAST_CYCLES = 3;

/** The highest point of each cycle: it is a crest that meets the limit first, long before the average does. */
export interface Crests {
  observations: Observation[];
  periodSeconds: number;
}

/** Cuts a series at its clean-ups: falls far beyond the noise that take away a good part of the range. */
export function splitAtCleanUps(points: Point[]): Point[][] {
  const values = valuesOf(points);
  const steps = differences(values);
  const leastFall = Math.max(8 * spread(steps), (quantile(values, 1) - quantile(values, 0)) / 10);
  const isFall = (at: number) => (steps[at] ?? 0) < -leastFall;
  const starts = [0, ...steps.flatMap((_, at) => (isFall(at) && !isFall(at + 1) ? [at + 1] : []))];
  return starts.map((start, at) => points.slice(start, starts[at + 1]));
}

/** Undefined unless clean-ups are a habit that still holds: the stretch now running is neither overdue nor too high. */
export function crestsBetweenCleanUps(stretches: Point[][]): Crests | undefined {
  const observations = stretches.slice(0, -1).flatMap(crestOf);
  const [lastCrest, now] = [observations.at(-1), stretches.at(-1)?.at(-1)];
  const gaps = differences(observations.map(({ time }) => time));
  // Prometheus keeps 15 days by default, which show a weekly rotation of logs only twice.
  const isWeekly = Math.abs(median(gaps) - WEEK_SECONDS) <= WEEK_SECONDS / 20;
  if ((observations.length < LEAST_CYCLES && !isWeekly) || !lastCrest || !now) return undefined;
  const overdue = now.time - lastCrest.time > 1.5 * quantile(gaps, 1);
  const depth = median(stretches.slice(1, -1).map((one) => (one.at(-1)?.value ?? 0) - (one[0]?.value ?? 0)));
  const growth = Math.max(0, median(differences(valuesOf(observations))));
  const tooHigh = now.value > quantile(valuesOf(observations), 1) + growth + Math.abs(depth) / 4;
  return overdue || tooHigh ? undefined : { observations: enoughToFit(observations), periodSeconds: median(gaps) };
}

/** A trend takes three observations, so two get the one midway between them. */
function enoughToFit(observations: Observation[]): Observation[] {
  if (observations.length >= LEAST_CYCLES) return observations;
  const midway = {
    time: mean(observations.map(({ time }) => time)),
    value: mean(observations.map(({ value }) => value)),
  };
  return observations.toSpliced(1, 0, midway);
}

/** By week or by day, counted back from the newest point, when the history holds enough of them. */
export function crestsByCalendar(points: Point[]): Crests | undefined {
  const [start, end] = [points[0]?.time ?? 0, points.at(-1)?.time ?? 0];
  const cyclesOf = (seconds: number) => Math.floor((end - start) / seconds + 0.05);
  const periodSeconds = [WEEK_SECONDS, DAY_SECONDS].find((seconds) => cyclesOf(seconds) >= LEAST_CYCLES);
  if (!periodSeconds) return undefined;
  const cycles = Array.from({ length: cyclesOf(periodSeconds) }, (): Point[] => []);
  for (const point of points) cycles[Math.floor((end - point.time) / periodSeconds)]?.push(point);
  const observations = cycles.reverse().flatMap(crestOf);
  return observations.length >= LEAST_CYCLES ? { observations, periodSeconds } : undefined;
}

function crestOf(points: Point[]): Point[] {
  const crest = maxBy(points, ({ value }) => value);
  return crest ? [crest] : [];
}
