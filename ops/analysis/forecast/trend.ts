import { type Point, valuesOf } from "../series.ts";
import { differences, mean, median, sum } from "../stats.ts";

export type Observation = Pick<Point, "time" | "value">;

export interface Trend {
  /** Where the line starts from: the newest observation. */
  last: Observation;
  perSecond: number;
  /** How far the slope may be out, at 90% confidence. */
  doubtPerSecond: number;
  /** How far the level may be out, at 90% confidence, this long after `last`. */
  doubtAfter(seconds: number): number;
}

/** Student's t at 95%, by degrees of freedom, and a value that is close enough for all higher ones. */
const T_SCORES = [6.31, 2.92, 2.35, 2.13, 2.02, 1.94, 1.89, 1.86, 1.83];
const T_SCORE_BEYOND = 1.8;
/** Averaging a random walk in blocks leaves this share of the variance of its steps. */
const VARIANCE_LEFT = 2 / 3;

/**
 * A straight line through three or more observations. Its doubt is that of a random walk with drift, since what fills a
 * disk or a heap accumulates, and the usual error of a regression would be far too sure of itself.
 */
export function fitTrend(observations: Observation[]): Trend | undefined {
  const [first, last] = [observations[0], observations.at(-1)];
  if (!first || !last || observations.length < 3 || last.time === first.time) return undefined;
  const span = last.time - first.time;
  const perSecond = slopeOf(observations);
  const surprises = differences(observations.map(({ time, value }) => value - perSecond * (time - first.time)));
  const freedom = surprises.length - 1;
  const sigma = Math.sqrt(sum(surprises.map((surprise) => surprise ** 2)) / freedom / VARIANCE_LEFT);
  const doubtPerStep = sigma * (T_SCORES[freedom - 1] ?? T_SCORE_BEYOND);
  const stepSeconds = span / surprises.length;
  return {
    last,
    perSecond,
    doubtPerSecond: doubtPerStep / Math.sqrt(span * stepSeconds),
    doubtAfter: (seconds) => doubtPerStep * Math.sqrt((seconds / stepSeconds) * (1 + seconds / span)),
  };
}

/** Theil and Sen's slope: the median over all pairs. */
function slopeOf(observations: Observation[]): number {
  const slopes = observations.flatMap((a, at) =>
    observations.slice(at + 1).map((b) => (b.value - a.value) / (b.time - a.time)),
  );
  return median(slopes.filter(Number.isFinite));
}

const BLOCKS = 12;

/** A dozen averages in place of many noisy points. */
export function inBlocks(points: Point[]): Observation[] {
  const count = Math.min(BLOCKS, points.length);
  const edge = (block: number) => Math.round((block * points.length) / count);
  return Array.from({ length: count }, (_, block) => {
    const inside = points.slice(edge(block), edge(block + 1));
    return { time: mean(inside.map(({ time }) => time)), value: mean(valuesOf(inside)) };
  });
}
