import { z } from "zod";
import { type ConfigOf, tablesOf, text, timeZone } from "../../core/config/fields.ts";
import { MINUTE_MS } from "../../core/util/clock.ts";
import { dailyHours, spanOfHours } from "../analysis/week.ts";

/** Both ends are in it. */
export type Range = [first: number, last: number];

/** In the order of `getUTCDay` and `getUTCMonth`. */
const WEEKDAYS = "sunday monday tuesday wednesday thursday friday saturday".split(" ");
const MONTHS = "january february march april may june july august september october november december".split(" ");

export const DAY_MINUTES = 24 * 60;

/** A list of single values and of ranges, such as "mon-fri" or "-3:-1". */
function rangesOf(numberOf: (word: string) => number | undefined, form: string, isInOrder = (_range: Range) => true) {
  const range = z.union([z.string(), z.int()], `must be ${form}`).transform((written, context): Range => {
    const [, from = "", to = from] = /^(-?\w+)(?: *[-:] *(-?\w+))?$/.exec(String(written).toLowerCase()) ?? [];
    const [first, last] = [numberOf(from), numberOf(to)];
    if (first !== undefined && last !== undefined && isInOrder([first, last])) return [first, last];
    context.addIssue(`must be ${form}`);
    return z.NEVER;
  });
  return z.array(range).min(1, "must not be empty. Leave it out to mean any").optional();
}

function numberWithin(word: string, least: number, most: number): number | undefined {
  const number = /^-?\d+$/.test(word) ? Number(word) : 0;
  return number !== 0 && number >= least && number <= most ? number : undefined;
}

function placeAmong(names: string[], word: string, firstPlace: number): number | undefined {
  const at = names.findIndex((name) => word.length >= 3 && name.startsWith(word));
  return at < 0 ? undefined : at + firstPlace;
}

/** Minutes from the midnight before its start, so one that runs overnight ends above `DAY_MINUTES`. */
const hours = dailyHours.transform((written): [start: number, end: number] => {
  const { fromMs, untilMs } = spanOfHours(written);
  return [fromMs / MINUTE_MS, untilMs / MINUTE_MS];
});

const periodKeys = {
  hours: z
    .array(hours)
    .min(1, "must not be empty. Leave it out to mean all day")
    .optional()
    .describe('Such as "09:00-18:00". Hours that pass midnight belong to the day on which they start'),
  days: rangesOf((word) => placeAmong(WEEKDAYS, word, 0), 'a weekday or a range, such as "sat" or "mon-fri"').describe(
    'Such as "sat" or "mon-fri"',
  ),
  days_of_month: rangesOf(
    (word) => numberWithin(word, -31, 31),
    'a day of the month or a rising range, such as 1, "1:7", or "-3:-1" for the last three',
    ([first, last]) => (first < 0 === last < 0 ? first <= last : first > 0),
  ).describe('Such as "1:7", or -1 for the last'),
  months: rangesOf(
    (word) => placeAmong(MONTHS, word, 1) ?? numberWithin(word, 1, 12),
    'a month or a range, such as "dec", 12 or "jan-mar"',
  ).describe('Such as "dec" or "1:3"'),
  years: rangesOf(
    (word) => numberWithin(word, 1, 9999),
    'a year or a rising range, such as 2027 or "2027:2030"',
    ([first, last]) => first <= last,
  ).describe('Such as "2027:2030"'),
};

const periodSchema = z.strictObject({ ...periodKeys, timezone: timeZone.optional() });

export const intervalSchema = z
  .strictObject({
    timezone: timeZone.describe("The zone of its times and days"),
    ...periodKeys,
    periods: z
      .array(periodSchema)
      .optional()
      .describe("In place of the keys above: tables of them, of which any one must hold"),
  })
  .refine(({ timezone: _zone, periods, ...own }) => Object.values(own).some(Boolean) !== (periods !== undefined), {
    error: "needs either keys such as hours and days, or a list of periods that have them",
    when: ({ issues }) => issues.length === 0,
  });

export const intervalNames = z.array(text).min(1, "must name at least one [time_intervals.*] table").optional();

export const intervalSections = { time_intervals: tablesOf(intervalSchema) };

export type IntervalsConfig = ConfigOf<typeof intervalSections>;
export type Interval = z.output<typeof intervalSchema>;
export type Period = z.output<typeof periodSchema>;
