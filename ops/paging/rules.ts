import { z } from "zod";
import type { Severity } from "../../core/chat/message.ts";
import { timeZone } from "../../core/config/fields.ts";
import { DAY_MS } from "../../core/util/clock.ts";
import { dateOfDay, wallMs } from "../analysis/local-time.ts";
import { dailyHours, spanOfHours } from "../analysis/week.ts";
import { isWorkingDay, workingDayKeys } from "../analysis/working-days.ts";
import type { IncidentSettings } from "../incidents/config.ts";
import { ladderSchema, type Rung } from "./ladder.ts";

/** The table that holds for everybody, in whatever their own does not say. */
export const EVERYBODY = "default";

/** Lets a person go without the hours that everybody has. */
export const NO_HOURS = "none";

const BUILT_IN = {
  critical: ["chat", "push", "email", "sms after 1m", "call after 3m"],
  warning: ["chat", "email"],
};

const hours = z.union([dailyHours, z.literal(NO_HOURS)], 'must be hours in quotes, such as "22:00-08:00", or "none"');

export const rulesSchema = z.strictObject({
  critical: ladderSchema.optional().describe(`The ways of a critical page; default: ${BUILT_IN.critical.join(", ")}`),
  warning: ladderSchema.optional().describe(`The ways of any other; default: ${BUILT_IN.warning.join(", ")}`),
  timezone: timeZone.optional().describe("The zone of the hours in this table; default: incidents.timezone"),
  quiet_hours: z
    .strictObject({
      critical: hours.optional().describe("A critical page goes to the next person, if there is one"),
      warning: hours.optional().describe("Any other waits until they end"),
    })
    .optional(),
  working_hours: hours.optional().describe("Outside these, and on days off, any page but a critical one waits"),
  ...workingDayKeys,
});

type RulesConfig = IncidentSettings & { paging_rules: Record<string, z.output<typeof rulesSchema>> };

const LADDERS = { critical: ladderSchema.parse(BUILT_IN.critical), warning: ladderSchema.parse(BUILT_IN.warning) };

const urgencyOf = (severity: Severity) => (severity === "critical" ? "critical" : "warning");

const unlessNone = (written: string | undefined) => (written === NO_HOURS ? undefined : written);

/** A person's own rules, over everybody's, over the built-in ones. */
export function rulesOf({ paging_rules, incidents }: RulesConfig, person: string) {
  const [usual, own] = [EVERYBODY, person].map((id) =>
    Object.hasOwn(paging_rules, id) ? paging_rules[id] : undefined,
  );
  const rules = { ...LADDERS, timezone: incidents.timezone, ...usual, ...own };
  const quiet = { ...usual?.quiet_hours, ...own?.quiet_hours };
  return {
    ...rules,
    quiet_hours: { critical: unlessNone(quiet.critical), warning: unlessNone(quiet.warning) },
    working_hours: unlessNone(rules.working_hours),
  };
}

export const ladderOf = (config: RulesConfig, person: string, severity: Severity): Rung[] =>
  rulesOf(config, person)[urgencyOf(severity)];

/** The date on which the hours that hold this moment began: for a night's early morning, the day before. */
function dateOfHours(daily: string, readingMs: number): string | undefined {
  const { fromMs, untilMs } = spanOfHours(daily);
  const day = Math.floor((readingMs - fromMs) / DAY_MS);
  return readingMs < day * DAY_MS + untilMs ? dateOfDay(day) : undefined;
}

export function isQuiet(config: RulesConfig, person: string, severity: Severity, time: Date): boolean {
  const rules = rulesOf(config, person);
  const readingMs = wallMs(time.getTime(), rules.timezone);
  const quietHours = rules.quiet_hours[urgencyOf(severity)];
  if (quietHours && dateOfHours(quietHours, readingMs)) return true;
  if (severity === "critical" || !rules.working_hours) return false;
  const date = dateOfHours(rules.working_hours, readingMs);
  return !date || !isWorkingDay(date, rules);
}
