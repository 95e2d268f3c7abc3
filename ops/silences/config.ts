import { z } from "zod";
import { type ConfigOf, duration, tablesOf } from "../../core/config/fields.ts";
import type { ReviewConfig, RoutingConfig } from "../incidents/config.ts";
import { intervalNames } from "../intervals/config.ts";
import { matcherList } from "../labels/matcher-syntax.ts";
import { singlesNothingOut } from "./scope.ts";

const NEEDS_OFFSET = "must be a date and time with its offset, such as 2026-03-01T22:00:00+08:00";

export const timeWithOffset = z.iso.datetime({ offset: true, error: NEEDS_OFFSET });

// A TOML date-time prints itself as it was written, so one without an offset is refused as such a string is.
const configTime = z
  .union([z.string(), z.date()], NEEDS_OFFSET)
  .transform((time) => (typeof time === "string" ? time : time.toISOString()))
  .pipe(timeWithOffset)
  .transform((time) => new Date(time));

const windowSchema = z
  .strictObject({
    matchers: matcherList
      .refine((matchers) => !singlesNothingOut(matchers), {
        error: `would match every alert, or every alert of a severity. Add one such as 'service="db"'`,
        when: ({ issues }) => issues.length === 0,
      })
      .describe("All must fit the alert's labels"),
    starts_at: configTime.optional().describe("A date and time with its offset. Required unless it recurs"),
    ends_at: configTime.optional().describe("The same"),
    during: intervalNames.describe("It recurs, whenever one of these time intervals holds"),
    reason: z.string().default("").describe("Shown in /silences"),
    confirm: z.boolean().optional().describe("Lets a very broad window hold without a confirmation in chat"),
  })
  .superRefine((window, context) => {
    const message = "is required. Add it, or name time intervals under during for a window that recurs";
    for (const key of ["starts_at", "ends_at"] as const)
      if (!window.during && !window[key]) context.addIssue({ code: "custom", path: [key], message });
  })
  .refine(({ starts_at, ends_at }) => !starts_at || !ends_at || ends_at > starts_at, {
    path: ["ends_at"],
    error: "must be after starts_at",
    when: ({ issues }) => issues.length === 0,
  });

export const silenceSections = {
  maintenance: tablesOf(windowSchema),
  silences: z
    .strictObject({
      default_duration: duration.prefault("1h").describe("For a silence that names no duration"),
      max_duration: duration.prefault("7d").describe("The longest silence or window by command, API or tool"),
    })
    .prefault({}),
};

export type MaintenanceConfig = Pick<SilencesConfig, "maintenance" | "time_intervals">;
/** A silence changes incidents, and is announced where its alerts would have gone. */
export type SilencesConfig = ConfigOf<typeof silenceSections> & ReviewConfig & RoutingConfig;
