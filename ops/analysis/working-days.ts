import { z } from "zod";
import type { ConfigOf } from "../../core/config/fields.ts";
import { DAY_MS, later } from "../../core/util/clock.ts";
import { isKnownPlace, knowsYear, specialDays } from "./holidays.ts";
import { calendarDate, type Weekday, weekday, weekdayOf } from "./week.ts";

/** How long before a year its holidays should be known. */
const NOTICE_MS = 30 * DAY_MS;
const WEEKEND: Weekday[] = ["sat", "sun"];

/** The keys of any table that tells working days from days off. */
export const workingDayKeys = {
  holidays: z
    .string()
    .refine(isKnownPlace, 'must be the code of a country or of a part of one, such as "CN", "US" or "DE-BY"')
    .optional()
    .describe('Whose public holidays are days off, such as "US" or "DE-BY". "CN" has the make-up working days too'),
  weekend: z.array(weekday).optional().describe("The weekdays that are days off. Default: sat and sun"),
  days_off: z.array(calendarDate).optional().describe("More dates that are days off"),
  working_days: z.array(calendarDate).optional().describe("Dates that are working days, whatever else says"),
};

export type WorkingDays = ConfigOf<typeof workingDayKeys>;

/** `date` has the form 2026-03-01. */
export function isWorkingDay(date: string, calendar: WorkingDays): boolean {
  const { holidays, weekend = WEEKEND, days_off, working_days } = calendar;
  if (working_days?.includes(date)) return true;
  if (days_off?.includes(date)) return false;
  const special = holidays ? specialDays(holidays, Number(date.slice(0, 4))).get(date) : undefined;
  return special ?? !weekend.includes(weekdayOf(date));
}

/** The same calendar for these years, with its holidays written out as dates, so that no newer library changes it. */
export function withHolidaysListed({ holidays, ...calendar }: WorkingDays, years: number[]): WorkingDays {
  const special = years.flatMap((year) => (holidays ? [...specialDays(holidays, year).keys()] : []));
  const dates = [...new Set([...special, ...(calendar.days_off ?? []), ...(calendar.working_days ?? [])])].sort();
  const working_days = dates.filter((date) => isWorkingDay(date, { holidays, ...calendar }));
  const days_off = dates.filter((date) => !working_days.includes(date));
  return { weekend: calendar.weekend, days_off, working_days };
}

/** A warning, unless the library has this year and the coming weeks, or the config has make-up days for them. */
export function unknownHolidays({ holidays, working_days = [] }: WorkingDays, now: Date): string | undefined {
  const year = [now, later(now, NOTICE_MS)]
    .map((time) => time.getUTCFullYear())
    .find((year) => holidays && !knowsYear(holidays, year) && !working_days.some((date) => date.startsWith(`${year}`)));
  if (!year) return undefined;
  return `This release does not know how ${holidays} moves its holidays and working days in ${year}, so only the statutory holidays count. List the dates under days_off and working_days, or upgrade.`;
}
