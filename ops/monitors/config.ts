import { z } from "zod";
import { type ConfigOf, duration, secret, tablesOf, text, timeZone } from "../../core/config/fields.ts";
import { monitorAlertKeys } from "../alerts/monitored.ts";
import type { IncidentSettings } from "../incidents/config.ts";
import { cronPattern } from "../schedules/definition.ts";

const monitorSchema = z
  .strictObject({
    secret: secret(text).describe("What the job proves itself with"),
    period: duration.optional().describe('The time from one call to the next, such as "1h"'),
    cron: cronPattern.optional().describe("In place of period: the line by which the job starts"),
    timezone: timeZone.optional().describe("Of cron; default: incidents.timezone"),
    grace: duration.prefault("5m").describe("How late a call may be, which includes the time that the job takes"),
    ...monitorAlertKeys,
  })
  .refine(({ period, cron }) => !period !== !cron, "must have either period or cron, and not both");

export const monitorSections = { monitors: tablesOf(monitorSchema) };

export type MonitorsConfig = ConfigOf<typeof monitorSections> & IncidentSettings;

export type Monitor = z.output<typeof monitorSchema> & { id: string; timezone: string };

export const monitorsIn = ({ monitors, incidents }: MonitorsConfig): Monitor[] =>
  Object.entries(monitors).map(([id, monitor]) => ({ id, timezone: incidents.timezone, ...monitor }));
