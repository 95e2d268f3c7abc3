import { z } from "zod";
import type { DirectoryConfig } from "../../core/chat/directory.ts";
import { type ConfigOf, duration, tablesOf, text, timeZone } from "../../core/config/fields.ts";
import { ALERT_SEVERITIES } from "../alerts/alert.ts";
import type { AlertsConfig } from "../alerts/senders/registry.ts";
import type { AlertmanagersConfig } from "../clients/alertmanager/senders.ts";
import { matcherList } from "../labels/matcher-syntax.ts";
import type { ServicesConfig } from "../services/catalogue.ts";
import type { WebhooksConfig } from "./webhooks/config.ts";

/** In place of a policy's name. */
export const NO_ESCALATION = "none";

const routeSchema = z
  .strictObject({
    matchers: matcherList.default([]).describe("All must fit the alert's labels"),
    severity: z.array(z.enum(ALERT_SEVERITIES)).optional().describe("Default: any"),
    sources: z.array(text).optional().describe("Default: any"),
    deliver_to: z.array(text).default([]).describe("Every route that fits adds its targets"),
    escalation: text.optional().describe('Every route that fits adds its policy; "none" leaves out the default ones'),
    drop: z.boolean().default(false).describe("What fits opens no incident, whatever other routes say"),
    agent: text.optional().describe("For this and the keys below, the first route that fits and sets one decides"),
    investigate: z.boolean().optional(),
    group_by: z.array(text).optional(),
    group_window: duration.optional(),
  })
  .refine(({ drop, matchers, severity, sources }) => !drop || matchers.length > 0 || severity || sources, {
    path: ["drop"],
    error: "would drop every alert. Give the route matchers, a severity or sources",
  })
  .refine(({ drop, deliver_to }) => !drop || deliver_to.length === 0, {
    path: ["drop"],
    error: "contradicts deliver_to. Remove one of them",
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

type Own = ConfigOf<typeof incidentSections>;

export type IncidentSettings = Pick<Own, "incidents">;
/** What showing an incident reads. */
export type CardConfig = IncidentSettings & ServicesConfig;
/** What changing an incident reads, since a review follows every change. */
export type ReviewConfig = CardConfig & AlertmanagersConfig & WebhooksConfig;
/** What decides who hears of an alert. */
export type RoutingConfig = Own &
  AlertsConfig &
  ServicesConfig &
  Pick<DirectoryConfig, "teams" | "channels"> & {
    escalations: Record<string, { notify?: string[]; steps?: { notify: string[] }[] }>;
  };
