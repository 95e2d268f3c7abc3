import { LONG, measures } from "./oddness.ts";
import { pointsOf, type Series } from "./series.ts";

export interface Anomaly {
  /** Position in the series. */
  row: number;
  time: number;
  value: number;
}

/** The first points only teach what is usual. */
export const LEAST_HISTORY = 10;
/** An episode is reported once, at its start, and ends after this many ordinary points. */
const QUIET_POINTS = LONG;
/** So that a blip does not hide an outage, a point this many times odder than its episode so far is reported too. */
const ESCALATION = 10;
/** A series that keeps surprising has to surprise more: an episode counts if it is among the oddest few of late. */
const ODDEST_FEW = 4;
const LATELY_POINTS = 2000;

/**
 * The points at which a series does what it has not done before: takes a new value, jumps, shifts, grows rougher or
 * calmer, or breaks with its day or week. Each is judged on earlier points alone.
 */
export function findAnomalies(series: Series): Anomaly[] {
  const all = measures();
  const recent: number[] = [];
  const anomalies: Anomaly[] = [];
  let episodes: { lastOdd: number; worst: number; reported: boolean }[] = [];
  for (const [seen, point] of pointsOf(series).entries()) {
    if (recent.push(point.value) > LONG) recent.shift();
    const oddness = Math.max(...all.map((measure) => measure(point, recent)));
    if (seen < LEAST_HISTORY || oddness <= 1) continue;

    episodes = episodes.filter(({ lastOdd }) => seen - lastOdd <= LATELY_POINTS);
    const ongoing = episodes.find(({ lastOdd }) => seen - lastOdd <= QUIET_POINTS);
    const episode = ongoing ?? { lastOdd: seen, worst: 0, reported: false };
    const odder = episodes.filter((other) => other !== episode && other.worst > oddness);
    if (episode.reported ? oddness > ESCALATION * episode.worst : odder.length < ODDEST_FEW) {
      anomalies.push({ row: point.index, time: point.time, value: point.value });
      episode.reported = true;
    }
    [episode.lastOdd, episode.worst] = [seen, Math.max(episode.worst, oddness)];
    if (!ongoing) episodes.push(episode);
  }
  return anomalies;
}
