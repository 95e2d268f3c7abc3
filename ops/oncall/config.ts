import { z } from "zod";
import { type ConfigOf, duration, httpUrl, secret, tablesOf, text, timeZone } from "../../core/config/fields.ts";
import { MINUTE_MS, parseDuration } from "../../core/util/clock.ts";
import { calendarDate, dailyHours, weekday } from "../analysis/week.ts";
import { workingDayKeys } from "../analysis/working-days.ts";

const LOCAL_TIME_FORM = 'must be a date and time in quotes, with no zone, such as "2026-03-01T09:00"';

export const localTime = z.iso
  .datetime({ local: true, precision: -1, error: LOCAL_TIME_FORM, abort: true })
  .regex(/\d$/, { error: LOCAL_TIME_FORM, abort: true });

const overrideSchema = z
  .strictObject({ person: text, from: localTime, until: localTime })
  .refine(({ from, until }) => from < until, { path: ["until"], error: "must be later than from" });

const names = z.array(text).min(1, "must name at least one person");

const SHIFT_FORM = 'must be "daily", "weekly" or a duration of a minute or more, such as "12h" or "2w"';

export const shiftLengthMs = (shift: string): number =>
  parseDuration(shift === "daily" ? "1d" : shift === "weekly" ? "1w" : shift) ?? 0;

const shift = z.string(SHIFT_FORM).refine((written) => shiftLengthMs(written) >= MINUTE_MS, SHIFT_FORM);
const timeOfDay = z.iso.time({ precision: -1, error: 'must be a time of day in quotes, such as "09:00"' });

const layerSchema = z.strictObject({
  people: names.describe("Names of [people.*] tables, in turn"),
  start: calendarDate.describe("The day of the first person's first shift"),
  timezone: timeZone.optional().describe("Default: the rota's"),
  shift: shift.optional().describe("Default: the rota's"),
  handover: timeOfDay.optional().describe("When a shift begins. Default: when its hours or days do, else the rota's"),
  hours: dailyHours.optional().describe('When it applies each day, such as "21:00-09:00"'),
  days: z.array(weekday).min(1, "must name at least one day").optional().describe("The days on which its hours begin"),
  only: z.enum(["working_days", "days_off"]).optional().describe("Applies only on these, by the keys below"),
  ...workingDayKeys,
  backup: names.optional().describe("Default: the rota's"),
});

const rotaKeys = z.strictObject({
  people: names.optional().describe("Names of [people.*] tables, in turn. With start, they are the lowest layer"),
  timezone: timeZone.describe("The zone of the times in this table"),
  shift: shift.default("weekly").describe('How long each person is on call: "daily", "weekly" or a duration'),
  handover: timeOfDay.default("09:00").describe("When a shift begins"),
  start: calendarDate
    .optional()
    .describe("The day of the first person's first shift; weekly shifts change on this weekday"),
  layers: z.array(layerSchema).default([]).describe("People in turn for some hours or days. A later layer wins"),
  backup: names.optional().describe("Who is the backup, in turn. Default: the next person of the layer"),
  ...workingDayKeys,
  from: z
    .union([calendarDate, localTime], 'must be a date in quotes, such as "2026-03-01" or "2026-03-01T14:00"')
    .optional()
    .describe("When an edit of this table takes effect. Default: at the next hand-over"),
  feed_url: secret(z.url({ protocol: /^(https?|webcal)$/, error: "must start with https://, http:// or webcal://" }))
    .optional()
    .describe("An iCalendar feed whose events are shifts. They win over the layers"),
  feed_names: z.record(text, text).default({}).describe("The person meant by each name or mail address in the feed"),
  feed_every: duration.prefault("10m").describe("The time between fetches of the feed"),
  overrides: z.array(overrideSchema).default([]).describe("Who stands in, and when"),
  deliver_to: z.array(text).default([]).describe("Who gets hand-over notes and warnings of gaps"),
  remind_before: z
    .union([duration, z.literal(false)], 'must be a duration in quotes, such as "12h", or false')
    .prefault("12h")
    .describe("How long before their shift a person is reminded of it, or false"),
  warn_of_gaps: z.boolean().default(true).describe("Whether to warn of times when nobody is on call"),
});

const rotaSchema = rotaKeys.superRefine(({ people, start, layers, feed_url }, context) => {
  const report = (key: string, message: string) => context.addIssue({ code: "custom", path: [key], message });
  if (people && !start) report("start", 'is missing. Give the day of the first shift, such as "2026-01-05"');
  if (!people && start) report("people", "is missing. Name the people, or move start into each layer");
  else if (!people && layers.length === 0 && !feed_url) report("people", "is missing. Give people, layers or feed_url");
});

export const onCallSections = {
  rotas: tablesOf(rotaSchema),
  heartbeat: z
    .strictObject({
      url: secret(httpUrl).describe("Requested with GET for as long as Dutyroom can store alerts and deliver pages"),
      secret: secret(text).optional().describe("Sent as a Bearer token"),
      interval: duration.prefault("1m").describe("The time between requests"),
    })
    .optional(),
};

export type Rota = z.output<typeof rotaSchema>;
export type NamedRota = Rota & { id: string };
export type WrittenLayer = z.output<typeof layerSchema>;
export type Rotas = Record<string, Rota>;

export type OnCallConfig = ConfigOf<typeof onCallSections>;
