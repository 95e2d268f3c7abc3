// Each measure here takes a series point by point, and says how odd the point is beside earlier ones: over 1 is odd.
import type { Point } from "./series.ts";
import { differences, mean } from "./stats.ts";

export type Measure = (point: Point, recent: number[]) => number;

/** The lengths, in points, of the stretches that are averaged. `recent` ends with the point, and holds the longest. */
const SHORT = 12;
export const LONG = 48;

/** How far from every earlier value a new one has to be, as a share of the range seen so far. */
const NOVELTY = 0.02;
/** Pairs of a value and its recent average lie sparser than values alone, so they are given more room. */
const PAIR_ROOM = 3;
/** A short history has gaps by chance: the distance needed is twice as great when this many points have been seen. */
const INEXPERIENCE = 100;

/** How far outside its earlier range a level, a roughness or the like has to be, as a share of that range. */
const EXCESS = 0.4;
/** The points that it takes to know such a range. */
const LEARNING = 4 * LONG;

const DAY_SECONDS = 86_400;
/** A regular job may run this much early or late. */
const SLOT_SECONDS = 600;
/** One earlier day or week may itself have been odd. */
const LEAST_PERIODS = 2;
const MOST_PERIODS = 7;

/** After a flat history, a change in the last digit is still no news. */
const lastDigitOf = (value: number) => Math.max(Math.abs(value) / 5000, Number.EPSILON);

export function measures(): Measure[] {
  const [value, pair] = [novelty(), novelty()];
  const [jump, level, roughness] = [excess(1), excess(LONG), excess(2 * SHORT)];
  const stepsOf = (values: number[]) => differences(values).map(Math.abs);
  return [
    (point) => value(point.value, point.value),
    // A familiar value in new surroundings, as when a series stays at a level that it used only to touch.
    (point, recent) => pair(point.value, mean(recent.slice(-SHORT))) / PAIR_ROOM,
    (point, recent) => jump(stepsOf(recent.slice(-2))[0], lastDigitOf(point.value)),
    (point, recent) => level(recent.length < LONG ? undefined : mean(recent), lastDigitOf(point.value)),
    // The root spreads out the calm end, where a flat line lies.
    (point, recent) =>
      roughness(
        recent.length < LONG ? undefined : Math.sqrt(mean(stepsOf(recent.slice(-2 * SHORT)))),
        Math.sqrt(lastDigitOf(point.value)),
      ),
    outOfSeason(DAY_SECONDS),
    outOfSeason(7 * DAY_SECONDS),
  ];
}

/** Takes pairs one by one, and measures each one's distance from the nearest before it. */
function novelty(): (x: number, y: number) => number {
  const known: { x: number; y: number }[] = [];
  const [widthBefore, heightBefore] = [leastDistance(), leastDistance()];
  let seen = 0;
  return (x, y) => {
    const [width, height] = [widthBefore(x), heightBefore(y)];
    seen++;
    let nearest = Number.POSITIVE_INFINITY;
    for (const other of known) {
      nearest = Math.min(nearest, Math.max(Math.abs(x - other.x) / width, Math.abs(y - other.y) / height));
      // Near twins are not kept, which keeps the memory small however long the series.
      if (nearest <= 1 / 3) return 0;
    }
    known.push({ x, y });
    return nearest / (1 + (INEXPERIENCE / seen) ** 2);
  };
}

/** Noise sets small records all the time, so a new value is also more than an average step away. */
function leastDistance(): (value: number) => number {
  let [low, high] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  let [travelled, count] = [0, 0];
  let previous: number | undefined;
  return (value) => {
    const distance = Math.max(NOVELTY * (high - low), travelled / ++count, lastDigitOf(value));
    [low, high] = [Math.min(low, value), Math.max(high, value)];
    travelled += Math.abs(value - (previous ?? value));
    previous = value;
    return distance;
  };
}

/** Measures a figure against its earlier range. An average creeps, so the last `lag` are kept out of that range. */
function excess(lag: number): (figure: number | undefined, slack: number) => number {
  const waiting: number[] = [];
  let [low, high] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  let learnt = 0;
  return (figure, slack) => {
    if (figure === undefined) return 0;
    const earlier = waiting.push(figure) > lag ? waiting.shift() : undefined;
    if (earlier !== undefined) [low, high, learnt] = [Math.min(low, earlier), Math.max(high, earlier), learnt + 1];
    return learnt < LEARNING ? 0 : Math.max(figure - high, low - figure) / (EXCESS * (high - low) + slack);
  };
}

/** Measures how far the recent average is from what it was at this time in any of the last periods. */
function outOfSeason(periodSeconds: number): Measure {
  const slots = new Map<number, { low: number; high: number }>();
  const gap = excess(SHORT);
  let firstCompared: number | undefined;
  return ({ time, value }, recent) => {
    const [slot, average] = [Math.floor(time / SLOT_SECONDS), mean(recent.slice(-SHORT))];
    const own = slots.get(slot) ?? { low: average, high: average };
    slots.set(slot, { low: Math.min(own.low, average), high: Math.max(own.high, average) });

    const gaps: number[] = [];
    for (let back = 1; back <= MOST_PERIODS; back++) {
      const then = slot - (back * periodSeconds) / SLOT_SECONDS;
      const near = [slots.get(then - 1), slots.get(then), slots.get(then + 1)].filter((span) => span !== undefined);
      if (near.length === 0) continue;
      const [low, high] = [Math.min(...near.map(({ low }) => low)), Math.max(...near.map(({ high }) => high))];
      gaps.push(Math.max(0, average - high, low - average));
    }
    if (gaps.length < LEAST_PERIODS) return 0;
    firstCompared ??= time;
    const oddness = gap(Math.min(...gaps), lastDigitOf(value));
    // Some hours of the day are less regular than others.
    return time - firstCompared < DAY_SECONDS ? 0 : oddness;
  };
}
