import { sql } from "drizzle-orm";
import { defineFeature } from "../../core/features/feature.ts";
import { byAge } from "../../core/retention/policy.ts";
import { describeSenders } from "./intake.ts";
import { alertsHealth, readAlertQueue } from "./monitoring.ts";
import { type AlertRoutesConfig, alertRoutes } from "./routes.ts";
import { type AlertsConfig, alertSections } from "./senders/registry.ts";
import { alertDeliveries, watchdogs } from "./tables.ts";
import { unreadNotices } from "./unread/tables.ts";
import { onceAlertsCanCome } from "./wake.ts";
import { pageForLostWatchdogs } from "./watchdog.ts";

export const alertsFeature = defineFeature({
  config: alertSections,
  checkConfig({ alert_sources }: AlertsConfig, check, directory) {
    for (const [id, { deliver_to, agent }] of Object.entries(alert_sources)) {
      check.each(["alert_sources", id, "deliver_to"], deliver_to, (target) => directory.problemWithTarget(target));
      check.agent(["alert_sources", id, "agent"], agent);
    }
  },
  retention: {
    sweep: { intake: [byAge("intake", alertDeliveries.receivedAt, sql`state <> 'pending'`)] },
    kept: { presentState: [watchdogs, unreadNotices] },
  },
  metrics: { read: readAlertQueue },
  health: alertsHealth,
  probe: {
    subject: "alerts",
    run: async ({ alert_sources, server }: AlertsConfig & { server: { public_url?: string } }) =>
      describeSenders("alert", alert_sources, server.public_url),
  },
  reopens: true,
  open: (runtime, config: AlertRoutesConfig) => ({
    routes: (server) => alertRoutes(server, runtime, config),
    jobs: onceAlertsCanCome(config, [pageForLostWatchdogs(runtime, config)]),
  }),
});
