import type { Directory } from "../../core/chat/directory.ts";
import type { References } from "../../core/config/references.ts";
import { defineFeature } from "../../core/features/feature.ts";
import { alertOfMonitor, sourceOfMonitor } from "../alerts/monitored.ts";
import type { RoutingConfig } from "../incidents/config.ts";
import { routerFor } from "../incidents/routing.ts";
import { monitorSections } from "./config.ts";
import { type MonitorRoutesConfig, monitorRoutes } from "./routes.ts";
import { monitors, monitorWatch } from "./tables.ts";
import { watchMonitors } from "./watch.ts";

/** Jobs elsewhere call these. `[heartbeat]` is the other way round: there we call somebody else's monitor. */
export const monitorsFeature = defineFeature({
  config: monitorSections,
  checkConfig,
  warnings: unheardMonitors,
  retention: { kept: { presentState: [monitors, monitorWatch] } },
  health: async ({ disabled }) => [
    disabled.some(({ section }) => section === "monitors") && "A monitor is disabled, for want of its secret.",
  ],
  reopens: true,
  open: (runtime, config: MonitorRoutesConfig) => ({
    routes: (server) => monitorRoutes(server, runtime, config),
    jobs: [watchMonitors(runtime, config)],
  }),
});

function checkConfig({ monitors }: RoutingConfig, check: References, directory: Directory): void {
  for (const [id, { deliver_to }] of Object.entries(monitors))
    check.each(["monitors", id, "deliver_to"], deliver_to, (target) => directory.problemWithTarget(target));
}

function unheardMonitors(config: RoutingConfig, directory: Directory): string[] {
  const route = routerFor(config);
  const hasAdmin = directory.admins().some((admin) => !directory.problemWithTarget(admin));
  return Object.entries(config.monitors).flatMap(([id, monitor]) => {
    const { dropped, targets } = route(sourceOfMonitor(id), alertOfMonitor(id, monitor));
    if (dropped) return `A route drops the alert of [monitors.${id}], so it opens no incident.`;
    return targets.length > 0 || hasAdmin ? [] : `[monitors.${id}] reaches no chat. Give it a deliver_to.`;
  });
}
