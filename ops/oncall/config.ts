import { z } from "zod";
import { type ConfigOf, duration, httpUrl, secret, tablesOf, text, timeZone } from "../../core/config/fields.ts";

const LOCAL_TIME_FORM = 'must be a date and time in quotes, with no zone, such as "2026-03-01T09:00"';

export const localTime = z.iso
  .datetime({ local: true, precision: -1, error: LOCAL_TIME_FORM, abort: true })
  .regex(/\d$/, { error: LOCAL_TIME_FORM, abort: true });

const overrideSchema = z
  .strictObject({ person: text, from: localTime, until: localTime })
  .refine(({ from, until }) => from < until, { path: ["until"], error: "must be later than from" });

const rotaSchema = z.strictObject({
  people: z.array(text).min(1, "must name at least one person").describe("Names of [people.*] tables, in turn"),
  timezone: timeZone.describe("The zone of the times in this table"),
  shift: z.enum(["daily", "weekly"]).default("weekly").describe("How long each person is on call"),
  handover: z.iso
    .time({ precision: -1, error: 'must be a time of day in quotes, such as "09:00"' })
    .default("09:00")
    .describe("When a shift begins"),
  start: z.iso
    .date('must be a date in quotes, such as "2026-01-05"')
    .describe("The day of the first person's first shift; weekly shifts change on this weekday"),
  overrides: z.array(overrideSchema).default([]).describe("Who stands in, and when"),
  deliver_to: z.array(text).default([]).describe("Who gets the hand-over note besides the incoming person"),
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
export type Rotas = Record<string, Rota>;

export type OnCallConfig = ConfigOf<typeof onCallSections>;
