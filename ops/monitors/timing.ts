import { DAY_MS, later, MINUTE_MS, SECOND_MS } from "../../core/util/clock.ts";
import { digestOf } from "../alerts/alert.ts";
import { parseCron } from "../schedules/timing.ts";
import type { Monitor } from "./config.ts";
import type { MonitorRow } from "./tables.ts";

/** How far ahead of ours the job's clock may be. */
const SKEW_MS = 30 * SECOND_MS;
/** A restart takes no longer, and a call seldom falls into one. */
const BRIEF_MS = MINUTE_MS;
const NEVER_MS = 36_500 * DAY_MS;

export type Timing = Pick<Monitor, "period" | "cron" | "timezone" | "grace">;
type Expected = Pick<MonitorRow, "expectedFrom" | "dueAt">;

export const digestOfTiming = ({ period, cron, timezone, grace }: Timing): string =>
  digestOf([period, cron, timezone, grace]);

/** When the call after one at `time` should come. A job's length varies, so by a period it may be early as well as late. */
export function expectedAfter({ period = 0, cron, timezone, grace }: Timing, time: Date): Expected {
  if (!cron) return { expectedFrom: later(time, Math.max(0, period - grace)), dueAt: later(time, period + grace) };
  const skewMs = Math.min(SKEW_MS, grace);
  const runAt = parseCron(cron, timezone).nextRun(later(time, skewMs)) ?? later(time, NEVER_MS);
  return { expectedFrom: later(runAt, -skewMs), dueAt: later(runAt, grace) };
}

/** With no call to count from, a period's may come at any time. */
export function expectedAfresh(timing: Timing, time: Date): Expected {
  const expected = expectedAfter(timing, time);
  return timing.cron ? expected : { ...expected, expectedFrom: time };
}

export interface Downtime {
  from: Date;
  until: Date;
}

/** Whether the call may have come while nothing listened. Brief gaps count once, or a nightly restart would hide a dead job. */
export const mayHaveLostCall = (row: Expected & Pick<MonitorRow, "excused">, { from, until }: Downtime): boolean =>
  from < row.dueAt && until >= row.expectedFrom && (!row.excused || later(from, BRIEF_MS) < until);
