import { Cron } from "croner";
import { DAY_MS, later, parseDuration, SECOND_MS } from "../../core/util/clock.ts";
import { instantOf, localInstant, wallMs } from "../analysis/local-time.ts";

/** When a schedule is due: by `cron`, by `every` (from `at`, if given), or once `at`. */
export interface Timing {
  cron?: string;
  every?: string;
  at?: string;
  timezone: string;
  /** Local days, as 2026-10-01 or 2026-10-01..2026-10-07. */
  skipDates: string[];
}

/** The first due time after a moment, if there is one. */
export type Calendar = (after: Date) => Date | undefined;

const MOST_MISSED_LISTED = 100;

/** A listed time of day runs once when the clocks change. A pattern with `*` or a step in its time keeps its pace. */
export const parseCron = (pattern: string, timezone: string) =>
  new Cron(pattern, { timezone, mode: "5-or-6-parts", fixedTimeRule: "no-wildcard", sloppyRanges: true });

/** An interval with no `at` counts from `since`. */
export function calendarOf(timing: Timing, since: Date): Calendar {
  const next = ignoringSkips(timing, since);
  const skipped = timing.skipDates.map((days) => ({ first: days.slice(0, 10), last: days.slice(-10) }));
  function skipAround(time: Date) {
    const day = new Date(wallMs(time.getTime(), timing.timezone)).toISOString().slice(0, 10);
    return skipped.find(({ first, last }) => first <= day && day <= last);
  }
  return (after) => {
    for (let time = next(after); time; ) {
      const skip = skipped.length > 0 && skipAround(time);
      if (!skip) return time;
      const morningAfter = instantOf(Date.parse(skip.last) + DAY_MS, timing.timezone);
      time = next(new Date(Math.max(time.getTime(), morningAfter.getTime() - 1)));
    }
    return undefined;
  };
}

function ignoringSkips({ cron, every, at, timezone }: Timing, since: Date): Calendar {
  if (cron) {
    const pattern = parseCron(cron, timezone);
    return (after) => pattern.nextRun(after) ?? undefined;
  }
  const stepMs = parseDuration(every ?? "");
  const start = at && (/(Z|[+-]\d\d:\d\d)$/.test(at) ? new Date(at) : localInstant(at, timezone));
  const first = start || later(since, (stepMs ?? 0) - since.getUTCMilliseconds());
  return (after) => {
    if (first > after) return first;
    return stepMs ? later(after, stepMs - ((after.getTime() - first.getTime()) % stepMs)) : undefined;
  };
}

export function nextTimes(calendar: Calendar, after: Date, count: number): Date[] {
  const time = count > 0 && calendar(after);
  return time ? [time, ...nextTimes(calendar, time, count - 1)] : [];
}

/** Of the due times from `owed` until `now`, only the latest runs. `missed` lists the first hundred of the others. */
export function whatIsDue(calendar: Calendar, owed: Date, now: Date) {
  const dueAt = latestDue(calendar, owed, now);
  const missed: Date[] = [];
  let time: Date | undefined = owed;
  for (; time && time < dueAt && missed.length < MOST_MISSED_LISTED; time = calendar(time)) missed.push(time);
  return { dueAt, missed, missedMore: time !== undefined && time < dueAt, nextRunAt: calendar(dueAt) };
}

/** By halving, since a frequent schedule may have missed millions. */
function latestDue(calendar: Calendar, owed: Date, now: Date): Date {
  let [latest, noneAfter] = [owed, now];
  for (let next = calendar(latest); next && next <= now; next = calendar(latest)) {
    const gapMs = noneAfter.getTime() - next.getTime();
    const middle = later(next, Math.floor(gapMs / 2));
    const probe = gapMs >= SECOND_MS ? calendar(middle) : undefined;
    if (probe && probe <= now) latest = probe;
    else [latest, noneAfter] = [next, middle];
  }
  return latest;
}
