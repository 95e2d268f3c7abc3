/** The product's time: retries, expiries and timestamps. Leases use the database's clock, which every process shares. */
export interface Clock {
  now(): Date;
  /** Counts time as it passes, whatever `now` is set to. Default: `performance.now`. */
  runningMs?(): number;
}

export const systemClock: Clock = { now: () => new Date() };

export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

const UNIT_MS: Record<string, number> = { ms: 1, s: SECOND_MS, m: MINUTE_MS, h: HOUR_MS, d: DAY_MS, w: 7 * DAY_MS };

/** A century is as good as any longer time, and still leads to a date that can be stored. */
const LONGEST_MS = 36_500 * DAY_MS;

export const later = (time: Date, ms: number): Date => new Date(time.getTime() + ms);

/** Milliseconds in "30s" or "1h30m"; undefined for anything else. */
export function parseDuration(text: string): number | undefined {
  const compact = text.replaceAll(" ", "").toLowerCase();
  if (!/^(\d+(\.\d+)?(ms|[smhdw]))+$/.test(compact)) return undefined;
  let total = 0;
  for (const [, amount, unit = ""] of compact.matchAll(/([\d.]+)(ms|[smhdw])/g)) {
    total += Number(amount) * (UNIT_MS[unit] ?? 0);
  }
  return Math.min(Math.round(total), LONGEST_MS);
}

const UNIT_WORDS = {
  s: "seconds?|secs?|秒钟?",
  m: "minutes?|mins?|分钟?",
  h: "hours?|hrs?|个?小时",
  d: "days?|天",
  w: "weeks?|周|个?星期",
};

/** Turns each "3 days" or "3天" in what a person typed into "3d". */
export const withShortUnits = (text: string): string =>
  Object.entries(UNIT_WORDS).reduce(
    (rest, [unit, words]) => rest.replace(new RegExp(`(?<=\\d) ?(?:${words}|${unit})(?![a-z])`, "gi"), unit),
    text,
  );

/** The two largest units, as a person would say it: "2h 5m". */
export function formatDuration(ms: number): string {
  if (ms < SECOND_MS) return `${Math.max(0, Math.round(ms))}ms`;
  const amounts = [
    [Math.floor(ms / DAY_MS), "d"],
    [Math.floor((ms % DAY_MS) / HOUR_MS), "h"],
    [Math.floor((ms % HOUR_MS) / MINUTE_MS), "m"],
    [Math.floor((ms % MINUTE_MS) / SECOND_MS), "s"],
  ] as const;
  const largest = amounts.findIndex(([amount]) => amount > 0);
  return amounts
    .slice(largest, largest + 2)
    .filter(([amount]) => amount > 0)
    .map(([amount, unit]) => `${amount}${unit}`)
    .join(" ");
}

/** "2026-03-01 09:30 GMT+8": a time is never shown without its zone. */
export function formatTime(time: Date, timeZone: string): string {
  const local = time.toLocaleString("sv-SE", { timeZone, dateStyle: "short", timeStyle: "short" });
  const zone = time.toLocaleString("en-US", { timeZone, timeZoneName: "short" }).split(" ").at(-1);
  return `${local} ${zone}`;
}

/** Doubles with each attempt, counted from 1. The jitter keeps many waiters from returning together. */
export function backoffMs(attempt: number, firstMs: number, longestMs: number): number {
  return Math.round(Math.min(longestMs, firstMs * 2 ** (attempt - 1)) * (0.8 + Math.random() * 0.2));
}
