import { DAY_MS, SECOND_MS } from "../../../core/util/clock.ts";
import { pointsOf, type Series, valuesOf } from "../../analysis/series.ts";
import { median } from "../../analysis/stats.ts";
import type { Shift } from "./shift.ts";

export const DAYS_BACK = { yesterday: 1, last_week: 7 };

/** A series on earlier days, with its times moved to today's. */
export type Earlier<Item = Series> = Partial<Record<keyof typeof DAYS_BACK, Item>>;

/** An earlier day's change of this share of today's is the same change. */
const ALIKE = 0.6;
/** A rush hour does not start on the minute. */
const LEEWAYS_SECONDS = [-600, 0, 600];

/** Undefined where that day has no data. */
function changedAlike({ before, level, from, to, onset = from }: Shift, then: Series | undefined): boolean | undefined {
  const points = then ? pointsOf(then) : [];
  const within = (start: number, end: number) =>
    median(valuesOf(points.filter(({ time }) => time >= start && time <= end)));
  const usual = within(Number.NEGATIVE_INFINITY, onset - 1);
  if (Number.isNaN(usual + within(from, to))) return undefined;
  // Traffic grows from week to week, and its peaks with it.
  const growth = before > 0 && usual > 0 ? Math.min(2, before / usual) : 1;
  const likeness = (leeway: number) => (growth * (within(from + leeway, to + leeway) - usual)) / (level - before);
  return LEEWAYS_SECONDS.some((leeway) => likeness(leeway) >= ALIKE);
}

/**
 * Whether a change belongs to the time of day. Last week decides where it is known, since yesterday may have been a
 * Sunday, or the first day of this very trouble.
 */
export function isSeasonal(shift: Shift, { yesterday, last_week }: Earlier): boolean {
  const beganToday = (shift.to - shift.from) * SECOND_MS < DAY_MS;
  return changedAlike(shift, last_week) ?? (beganToday && changedAlike(shift, yesterday)) ?? false;
}
