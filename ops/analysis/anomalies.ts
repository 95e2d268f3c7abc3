import { pointsOf, type Series } from "./series.ts";
import { mean } from "./stats.ts";

export interface Anomaly {
  /** Position in the series. */
  row: number;
  time: number;
  value: number;
}

/** How far from every earlier value a new one has to be, as a share of the range seen so far. */
const NOVELTY = 0.025;
/** Pairs of a value and its recent average lie sparser than values alone, so they are given more room. */
const PAIR_ROOM = 3;
/** Noise sets small records all the time, so the range counts as at least this many average steps. */
const LEAST_RANGE_STEPS = 30;
const RECENT_POINTS = 12;
/** The first points only teach what is usual. */
export const LEAST_HISTORY = 10;
/** A short history has gaps by chance: the distance needed is far greater until about this many points are seen. */
const INEXPERIENCE = 15;
/** An episode is reported once, at its start, and ends after this many ordinary points. */
const QUIET_POINTS = 48;
/** So that a blip does not hide an outage, a point this many times odder than its episode so far is reported too. */
const ESCALATION = 10;

/**
 * The points at which a series does what it has not done before: takes a new value, or a familiar one in new
 * surroundings, as when it stays at a level that it used only to touch. Each is judged on earlier points alone.
 */
export function findAnomalies(series: Series): Anomaly[] {
  const [values, pairs] = [memory(), memory()];
  const recent: number[] = [];
  const anomalies: Anomaly[] = [];
  let [lastOdd, worst] = [0, 0];
  for (const [seen, { index, time, value }] of pointsOf(series).entries()) {
    if (recent.push(value) > RECENT_POINTS) recent.shift();
    const novelty = Math.max(values(value, value), pairs(value, mean(recent)) / PAIR_ROOM);
    if (seen < LEAST_HISTORY || novelty <= NOVELTY + (INEXPERIENCE / seen) ** 2) continue;
    if (seen - lastOdd > QUIET_POINTS) worst = 0;
    if (novelty > ESCALATION * worst) anomalies.push({ row: index, time, value });
    [lastOdd, worst] = [seen, Math.max(worst, novelty)];
  }
  return anomalies;
}

/** Takes pairs one by one, and returns each one's distance from the nearest before it, in shares of the ranges seen. */
function memory(): (x: number, y: number) => number {
  const known: { x: number; y: number }[] = [];
  const [widthBefore, heightBefore] = [rangeSoFar(), rangeSoFar()];
  return (x, y) => {
    const [width, height] = [widthBefore(x), heightBefore(y)];
    let nearest = Number.POSITIVE_INFINITY;
    for (const other of known) {
      nearest = Math.min(nearest, Math.max(Math.abs(x - other.x) / width, Math.abs(y - other.y) / height));
      // Near twins are not kept, which keeps the memory small however long the series.
      if (nearest <= NOVELTY / 3) return nearest;
    }
    known.push({ x, y });
    return nearest;
  };
}

function rangeSoFar(): (value: number) => number {
  let [low, high] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  let [travelled, count] = [0, 0];
  let previous: number | undefined;
  return (value) => {
    const noise = (LEAST_RANGE_STEPS * travelled) / ++count;
    // After a flat history, a change in the last digit is still no news.
    const range = Math.max(high - low, noise, Math.abs(value) / 100, Number.EPSILON);
    [low, high] = [Math.min(low, value), Math.max(high, value)];
    travelled += Math.abs(value - (previous ?? value));
    previous = value;
    return range;
  };
}
