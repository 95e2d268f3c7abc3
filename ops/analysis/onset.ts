import { type Point, pointsOf, type Series, valuesOf, withoutSpikes } from "./series.ts";
import { differences, mean, median, quantile, spread } from "./stats.ts";

export interface Onset {
  kind: "shift" | "ramp";
  /** The position and time of the first point that belongs to the change. */
  index: number;
  time: number;
  before: number;
  /** The new level, or the level that a ramp has reached. */
  after: number;
}

const LEAST_BEFORE = 5;
const LEAST_AFTER = 3;
const CONVINCING_SIGMAS = 4;
/** After a flat history, noise is still taken to be this share of the level. */
const NOISE_FLOOR = 0.005;

/** When the largest lasting change began, up or down. Undefined when none stands out from what came before it. */
export function findOnset(series: Series): Onset | undefined {
  const raw = pointsOf(series);
  const points = withoutSpikes(raw);
  const split = bestSplit(points);
  if (!split) return undefined;

  const earlier = valuesOf(raw.slice(0, split.at));
  const before = median(earlier);
  const after = median(valuesOf(points.slice(split.kind === "shift" ? split.at : -LEAST_AFTER)));
  const strays = earlier.map((value) => Math.abs(value - before));
  const jitter = spread(differences(valuesOf(raw))) / Math.SQRT2;
  const noise = Math.max(quantile(strays, 0.8) / 1.28, jitter, NOISE_FLOOR * Math.abs(before));
  if (Math.abs(after - before) <= CONVINCING_SIGMAS * noise) return undefined;

  // A rate over a window smears a step into a slope, and the fit lands on the middle of that.
  const stillNormal = ({ value }: Point) => (value - before) * Math.sign(after - before) <= 2 * noise;
  const first = points[points.slice(0, split.at).findLastIndex(stillNormal) + 1];
  return first && { kind: split.kind, index: first.index, time: first.time, before, after };
}

/** Least squares over every split and two shapes: flat and then another level, or flat and then a straight line. */
function bestSplit(points: Point[]): { kind: Onset["kind"]; at: number } | undefined {
  const count = points.length;
  const average = mean(valuesOf(points));
  let best: ReturnType<typeof bestSplit>;
  let bestGain = 0;
  // Sums over the points from the split on: y is the centred value, x the time since the point before the split.
  let [y, x, xx, xy] = [0, 0, 0, 0];
  for (let at = count - 1; at >= LEAST_BEFORE; at--) {
    const tail = count - at;
    const gap = (points[at]?.time ?? 0) - (points[at - 1]?.time ?? 0);
    y += (points[at]?.value ?? average) - average;
    xx += 2 * gap * x + tail * gap ** 2;
    x += tail * gap;
    xy += gap * y;
    if (tail < LEAST_AFTER) continue;
    const shift = y ** 2 / (tail - tail ** 2 / count);
    const ramp = xy ** 2 / (xx - x ** 2 / count);
    if (shift > bestGain) [best, bestGain] = [{ kind: "shift", at }, shift];
    if (ramp > bestGain) [best, bestGain] = [{ kind: "ramp", at }, ramp];
  }
  return best;
}
