import { findOnset } from "../onset.ts";
import { type Point, pointsOf, type Series, withoutSpikes } from "../series.ts";
import { crestsBetweenCleanUps, crestsByCalendar, DAY_SECONDS, splitAtCleanUps } from "./cycles.ts";
import { fitTrend, inBlocks, type Trend } from "./trend.ts";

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
