import { findOnset } from "../onset.ts";
import { type Point, pointsOf, type Series, valuesOf, withoutSpikes } from "../series.ts";
import { differences, maxBy, mean, median, quantile, spread } from "../stats.ts";
import { fitTrend, inBlocks, type Observation, type Trend } from "./trend.ts";

/** Usage rises to a ceiling; free space falls to a floor. */
export type Bound = "ceiling" | "floor";

/** Seconds count from the newest point. */
export type Forecast =
  | { status: "too_little_data" }
  | { status: "reached" | "not_in_sight"; bound: Bound; current: number }
  | {
      status: "approaching";
      bound: Bound;
      current: number;
      perDay: number;
      seconds: number;
      /** With `latestSeconds`, a range meant to hold nine times in ten if the series goes on as it has. */
      earliestSeconds: number;
      /** Null when it may as well never happen. */
      latestSeconds: number | null;
    };

export const LEAST_POINTS = 6;
/** Nothing is said of a time further off than this many lengths of the history. */
const HORIZON = 100;
const MOST_CRESTS = 60;

/** When a series will meet a limit. Without `bound`, a limit is a floor if it is zero or is being neared from above. */
export function forecast(series: Series, limit: number, bound?: Bound): Forecast {
  const raw = pointsOf(series);
  const [first, now] = [raw[0], raw.at(-1)];
  if (!first || !now || raw.length < LEAST_POINTS) return { status: "too_little_data" };
  bound ??= boundOf(raw, limit);
  const sign = bound === "ceiling" ? 1 : -1;
  const state = { bound, current: now.value };
  if (sign * now.value >= sign * limit) return { status: "reached", ...state };

  const { trend, periodSeconds } = trendOf(raw.map((point) => ({ ...point, value: sign * point.value })));
  if (!trend) return { status: "too_little_data" };
  const horizon = HORIZON * (now.time - first.time);
  const secondsAt = (lean: number) => crossing(trend, sign * limit, lean, horizon) - (now.time - trend.last.time);
  const [earliest, likeliest, latest] = [secondsAt(1), secondsAt(0), secondsAt(-1)];
  if (trend.perSecond <= trend.doubtPerSecond || likeliest > horizon) return { status: "not_in_sight", ...state };
  const whole = (seconds: number) => Math.max(0, Math.round(seconds));
  return {
    status: "approaching",
    ...state,
    perDay: sign * trend.perSecond * DAY_SECONDS,
    seconds: whole(likeliest),
    earliestSeconds: whole(earliest),
    // Once the line of the crests is over the limit, it still takes the next crest to touch it.
    latestSeconds: Number.isFinite(latest) ? whole(latest) + Math.round(periodSeconds) : null,
  };
}

function boundOf(points: Point[], limit: number): Bound {
  const blocks = inBlocks(points);
  const [start, end] = [blocks[0]?.value ?? limit, blocks.at(-1)?.value ?? limit];
  // A series that has stayed just over its limit is past a ceiling, not safely above a floor.
  return start > limit && (limit <= start / 2 || start - end > (start - limit) / 2) ? "floor" : "ceiling";
}

function trendOf(raw: Point[]): { trend: Trend | undefined; periodSeconds: number } {
  const stretches = splitAtCleanUps(withoutSpikes(raw));
  const current = sinceChangeOfPace(stretches.at(-1) ?? []);
  const crests = crestsBetweenCleanUps(stretches) ?? crestsByCalendar(current);
  if (crests) return { trend: fitTrend(crests.observations.slice(-MOST_CRESTS)), periodSeconds: crests.periodSeconds };
  return { trend: current.length < LEAST_POINTS ? undefined : fitTrend(inBlocks(current)), periodSeconds: 0 };
}

/** Leaves out what came before growth began or changed its pace: last week says nothing of a leak an hour old. */
function sinceChangeOfPace(points: Point[]): Point[] {
  const earlyPace = fitTrend(inBlocks(points.slice(0, points.length / 2)))?.perSecond ?? 0;
  const times = points.map(({ time }) => time);
  const values = points.map(({ time, value }) => value - earlyPace * (time - (times[0] ?? 0)));
  const onset = findOnset({ times, values });
  if (!onset || points.length - onset.index < LEAST_POINTS) return points;
  const [earlier, rest] = [points.slice(0, onset.index), points.slice(onset.index)];
  const [before, after] = [fitTrend(inBlocks(earlier)), fitTrend(inBlocks(rest))];
  if (!before || !after) return points;
  // Uneven growth wanders off its line by chance, and its short stretches would each tell another story.
  const elapsed = after.last.time - before.last.time;
  const surprise = after.last.value - before.last.value - before.perSecond * elapsed;
  return Math.abs(surprise) > 2 * before.doubtAfter(elapsed) ? rest : points;
}

/** Seconds after the trend's last observation at which its line, or with `lean` an edge of its doubt, meets the limit. */
function crossing(trend: Trend, limit: number, lean: number, horizon: number): number {
  const isOver = (seconds: number) =>
    trend.last.value + trend.perSecond * seconds + lean * trend.doubtAfter(seconds) >= limit;
  let [early, late] = [0, 2 * horizon];
  if (!isOver(late)) return Number.POSITIVE_INFINITY;
  while (late - early > 0.1) {
    const middle = (early + late) / 2;
    if (isOver(middle)) late = middle;
    else early = middle;
  }
  return late;
}

const DAY_SECONDS = 86_400;
const WEEK_SECONDS = 7 * DAY_SECONDS;
const LEAST_CYCLES = 3;

/** The highest point of each cycle: it is a crest that meets the limit first, long before the average does. */
interface Crests {
  observations: Observation[];
  periodSeconds: number;
}

/** Cuts a series at its clean-ups: falls far beyond the noise that take away a good part of the range. */
function splitAtCleanUps(points: Point[]): Point[][] {
  const values = valuesOf(points);
  const steps = differences(values);
  const leastFall = Math.max(8 * spread(steps), (quantile(values, 1) - quantile(values, 0)) / 10);
  const isFall = (at: number) => (steps[at] ?? 0) < -leastFall;
  const starts = [0, ...steps.flatMap((_, at) => (isFall(at) && !isFall(at + 1) ? [at + 1] : []))];
  return starts.map((start, at) => points.slice(start, starts[at + 1]));
}

/** Undefined unless clean-ups are a habit that still holds: the stretch now running is neither overdue nor too high. */
function crestsBetweenCleanUps(stretches: Point[][]): Crests | undefined {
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
function crestsByCalendar(points: Point[]): Crests | undefined {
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
