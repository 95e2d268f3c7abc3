import { z } from "zod";
import { duration, tablesOf, text, timeZone } from "../../core/config/fields.ts";
import { ALERT_SEVERITIES } from "../alerts/alert.ts";
import { matcherList } from "../alerts/matcher-syntax.ts";

const routeSchema = z.strictObject({
  matchers: matcherList.default([]).describe("All must fit the alert's labels"),
  severity: z.array(z.enum(ALERT_SEVERITIES)).optional().describe("Default: any"),
  sources: z.array(text).optional().describe("Default: any"),
  deliver_to: z.array(text).default([]).describe("Every route that fits adds its targets"),
  agent: text.optional().describe("For this and the keys below, the first route that fits and sets one decides"),
  escalation: text.optional(),
  investigate: z.boolean().optional(),
  group_by: z.array(text).optional(),
  group_window: duration.optional(),
});

export const incidentSections = {
  alert_routes: tablesOf(routeSchema),
  incidents: z
    .strictObject({
      group_by: z
        .array(text)
        .default(["alertname", "service", "cluster", "namespace", "env"])
        .describe("Alerts that agree on these labels join one incident"),
      group_window: duration.prefault("30m").describe("How long after its latest alert an incident takes new ones"),
      storm_threshold: z
        .int()
        .positive()
        .default(10)
        .describe("New incidents a minute for the same chats, beyond which they become one"),
      flap_window: duration
        .prefault("15m")
        .describe("A return within this reopens the incident; this long without a change ends flapping"),
      ack_expires_after: duration.prefault("4h").describe("An incident still firing then pages again"),
      max_investigations: z.int().positive().default(3).describe("Automatic investigations at once"),
      timezone: timeZone
        .default(Intl.DateTimeFormat().resolvedOptions().timeZone)
        .describe("For times shown in chats; default: this host's"),
    })
    .prefault({}),
};
