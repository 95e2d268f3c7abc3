import { z } from "zod";
import { text, timeZone } from "../../core/config/fields.ts";
import { DAY_MS, parseDuration, SECOND_MS } from "../../core/util/clock.ts";
import { describeError } from "../../core/util/errors.ts";
import { parseCron } from "./timing.ts";

/** In `sees`, the schedule's own last report. */
export const PREVIOUS = "previous";

export const scheduleName = z
  .string()
  .regex(
    /^[\p{L}\p{N}_-]([\p{L}\p{N}_. -]{0,62}[\p{L}\p{N}_-])?$/u,
    "must be at most 64 letters, digits, spaces, _ or -",
  );

export const cronPattern = text.trim().superRefine((pattern, context) => {
  const form = 'must have five fields, such as "0 9 * * *", or six with seconds first';
  // The library would take a text with a colon in it for a date.
  if (pattern.includes(":")) return context.addIssue(form);
  try {
    if (!parseCron(pattern, "UTC").nextRun())
      context.addIssue("names a date that never comes. Check the day and month");
  } catch (error) {
    context.addIssue(`${form} (${describeError(error).replace(/^Cron\w*: /, "")})`);
  }
});

const lasting = (longestDays: number) =>
  z.string().refine((value) => {
    const ms = parseDuration(value) ?? 0;
    return ms >= SECOND_MS && ms <= longestDays * DAY_MS;
  }, `must be a duration from "1s" to "${longestDays}d", such as "30m"`);

const MOMENT = 'must be a date and time in quotes, such as "2026-03-01T09:00"';
const moment = z
  .string(MOMENT)
  .refine((value) => z.iso.datetime({ local: true, offset: true }).safeParse(value).success, MOMENT);

const DAYS = 'must be a date in quotes, such as "2026-10-01", or a range, such as "2026-10-01..2026-10-07"';
const days = z.string(DAYS).refine((value) => {
  const [first = "", last = first, ...more] = value.split("..");
  return more.length === 0 && first <= last && [first, last].every((day) => z.iso.date().safeParse(day).success);
}, DAYS);

export const timingFields = {
  cron: cronPattern.optional().describe("Five fields, or six with seconds first"),
  every: lasting(366).optional().describe('A fixed interval, such as "30m"'),
  at: moment.optional().describe('One time, such as "2026-03-01T09:00"; with every, the first time'),
  timezone: timeZone.optional().describe("A zone's name. Default: incidents.timezone"),
  skipDates: z.array(days).max(1000).default([]).describe('Days with no run: "2026-10-01" or "2026-10-01..2026-10-07"'),
};

export const workFields = {
  prompt: text.trim().max(20_000).optional().describe("What the agent is asked at each run"),
  playbook: text.optional().describe("health, capacity, incidents or another playbook"),
  team: text.optional().describe('Whose report it is, or "all". Default: the team that it goes to, else its maker\'s'),
  deliverWhen: z
    .enum(["always", "wrong", "changed", "wrong_or_changed"])
    .default("always")
    .describe("Anything but always keeps quiet when there is nothing to say"),
  sees: z.array(text).max(10).default([]).describe(`Schedules whose last report the agent is shown, or "${PREVIOUS}"`),
  timeout: lasting(1).optional().describe("Default: 10m, or 3m with a playbook"),
};

export const definitionFields = {
  ...timingFields,
  ...workFields,
  deliverTo: z.array(text).min(1, "must name at least one target").max(50).describe("Targets"),
  agent: text.default("sre").describe("Whose tools and model are used"),
  owner: text.optional().describe("The target that is told of failures. Default: its creator, else the admins"),
};

const definitionShape = z.strictObject(definitionFields);

export type Draft = z.output<typeof definitionShape>;

/** What is stored. The zone is fixed when it is made. */
export type Definition = Draft & { timezone: string };

export function checkTiming({ cron, every, at }: Pick<Draft, "cron" | "every" | "at">, context: z.RefinementCtx) {
  if (!cron && !every && !at) context.addIssue("needs a time. Give cron, every or at");
  if (cron && (every || at)) context.addIssue("has cron as well as every or at. Keep one");
}

export function checkWork({ prompt, playbook }: Pick<Draft, "prompt" | "playbook">, context: z.RefinementCtx) {
  if (!prompt && !playbook) context.addIssue("has nothing to run. Give a prompt, a playbook or both");
}

export const definitionSchema = definitionShape.superRefine(checkTiming).superRefine(checkWork);
