import { SECOND_MS } from "../../../../../core/util/clock.ts";
import { pointsOf } from "../../../../analysis/series.ts";
import type { Range, Reader } from "./reader.ts";

/** The time that a diagnosis looks at, in Unix seconds. */
export interface Window extends Range {
  /** When the trouble was noticed. */
  since: number;
  /** Earlier points show what is normal. */
  normalUntil: number;
  /** A change may have begun this early, if the points before it say so. */
  earliest: number;
  scrapeSeconds: number;
  /** The range for `rate(…[…s])`: the shortest that survives a missed scrape and skips no sample. */
  rateSeconds: number;
}

const MAX_STEPS = 160;
const DEFAULT_AGE_SECONDS = 15 * 60;
const HISTORY_SCRAPES = 600;
const LONGEST_HISTORY_SECONDS = 2 * 3600;
/** An alert fires some time after its fault begins, so this last share of the history is not taken as normal. */
const LEAD_SHARE = 1 / 6;
/** Where metrics are pushed, there is no `up` to measure. */
const ASSUMED_SCRAPE_SECONDS = 60;
/** The seconds for which a target was there, over its samples. The slower targets decide. A full 5m would count both ends. */
const SCRAPE_INTERVAL = "quantile(0.9, 5 * count_over_time(up[299s:5s]) / count_over_time(up[299s]) and up)";

/** Ends at `to`, and begins at `from` or less than a step before. */
export function rangeOf(from: number, to: number, leastStep = 1, maxSteps = MAX_STEPS): Range {
  const step = Math.max(leastStep, Math.ceil((to - from) / maxSteps));
  return { from: to - Math.max(1, Math.ceil((to - from) / step)) * step, to, step };
}

export async function scrapeSecondsOf(reader: Reader): Promise<number> {
  const [interval] = await reader.aside().instant(SCRAPE_INTERVAL);
  return Math.max(1, Math.round(interval?.value ?? ASSUMED_SCRAPE_SECONDS));
}

export const rateSecondsFor = (step: number, scrapeSeconds: number): number =>
  Math.max(3 * scrapeSeconds, step + scrapeSeconds);

/** Another machine's clock may put an alert's start in our future. */
export const sinceOf = ({ now }: Reader, text?: string): number =>
  Math.min(now, text ? Math.floor(Date.parse(text) / SECOND_MS) : now - DEFAULT_AGE_SECONDS);

/** Fits the window to how often Prometheus scrapes and to how much history it has. */
export async function windowOf(reader: Reader, sinceText?: string): Promise<Window> {
  const { now } = reader;
  const since = sinceOf(reader, sinceText);
  const scrapeSeconds = await scrapeSecondsOf(reader);
  const history = Math.min(HISTORY_SCRAPES * scrapeSeconds, LONGEST_HISTORY_SECONDS);

  const wanted = rangeOf(since - Math.max(history, now - since), now, scrapeSeconds);
  const [targets] = await reader.aside().range("count(up)", wanted);
  const oldest = (targets && pointsOf(targets)[0]?.time) ?? wanted.from;
  const range = rangeOf(oldest, now, scrapeSeconds);

  const earliest = range.from + (now - range.from) / 3;
  const normalUntil = Math.max(since - history * LEAD_SHARE, earliest);
  return {
    ...range,
    since,
    normalUntil,
    earliest,
    scrapeSeconds,
    rateSeconds: rateSecondsFor(range.step, scrapeSeconds),
  };
}
