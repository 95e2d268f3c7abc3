import { z } from "zod";
import { DAY_MS, MINUTE_MS } from "../../core/util/clock.ts";

const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"] as const;

export type Weekday = (typeof WEEKDAYS)[number];

export const weekday = z.enum(WEEKDAYS, `must be one of ${WEEKDAYS.join(", ")}`);

/** `date` has the form 2026-03-01. */
export const weekdayOf = (date: string): Weekday => WEEKDAYS.at(new Date(date).getUTCDay() - 1) ?? "sun";

export const calendarDate = z.iso.date('must be a date in quotes, such as "2026-01-05"');

const CLOCK = String.raw`(?:[01]\d|2[0-3]):[0-5]\d`;
const HOURS_FORM = 'must be two times of day in quotes, such as "09:00-18:00" or "21:00-09:00"';

/** Hours of each day, which may cross midnight. `spanOfHours` reads them. */
export const dailyHours = z.string(HOURS_FORM).regex(new RegExp(`^${CLOCK}-(?:${CLOCK}|24:00)$`), HOURS_FORM);

/** "09:30" as the time since midnight. */
export const sinceMidnightMs = (clock: string): number =>
  (Number(clock.slice(0, 2)) * 60 + Number(clock.slice(3, 5))) * MINUTE_MS;

/** Both ends count from the midnight before the hours begin, so a night ends more than a day after it. */
export function spanOfHours(hours: string): { fromMs: number; untilMs: number } {
  const [fromMs, untilMs] = [sinceMidnightMs(hours), sinceMidnightMs(hours.slice(6))];
  return { fromMs, untilMs: untilMs > fromMs ? untilMs : untilMs + DAY_MS };
}
