import { defineFeature } from "../../core/features/feature.ts";
import { type AlertRoutesConfig, alertRoutes } from "./routes.ts";
import { type AlertsConfig, alertSections } from "./senders/registry.ts";
import { onceAlertsCanCome } from "./wake.ts";
import { pageForLostWatchdogs } from "./watchdog.ts";

export const alertsFeature = defineFeature({
  name: "alerts",
  config: alertSections,
  checkConfig({ alert_sources }: AlertsConfig, check, directory) {
    for (const [id, { deliver_to, agent }] of Object.entries(alert_sources)) {
      check.each(["alert_sources", id, "deliver_to"], deliver_to, (target) => directory.problemWithTarget(target));
      check.agent(["alert_sources", id, "agent"], agent);
    }
  },
  open: (runtime, config: AlertRoutesConfig) => ({
    routes: (server) => alertRoutes(server, runtime, config),
    startGatewayJobs: () => onceAlertsCanCome(runtime, config, () => pageForLostWatchdogs(runtime, config)),
  }),
});
