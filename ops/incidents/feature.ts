import type { Directory } from "../../core/chat/directory.ts";
import type { References } from "../../core/config/references.ts";
import { type Contribution, defineFeature } from "../../core/features/feature.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { incidentCommands } from "./commands.ts";
import { incidentSections, type ReviewConfig, type RoutingConfig } from "./config.ts";
import { incidentsHealth, readIncidents } from "./monitoring.ts";
import { incidentReportRoutes } from "./report-routes.ts";
import { incidentsRetention } from "./retention.ts";
import { incidentRoutes } from "./routes.ts";
import { incidentTools } from "./tools.ts";

export const incidentsFeature = defineFeature({
  name: "incidents",
  config: incidentSections,
  checkConfig,
  warnings: unheardSources,
  retention: incidentsRetention,
  metrics: { read: readIncidents },
  health: incidentsHealth,
  helpGroup: "incidents",
  open,
});

function open(runtime: Runtime, config: ReviewConfig, { hasModel }: { hasModel: boolean }): Contribution {
  return {
    commands: incidentCommands(config, hasModel),
    tools: incidentTools(runtime, config),
    routes(server) {
      incidentRoutes(server, runtime, config);
      incidentReportRoutes(server, runtime, config);
    },
  };
}

function checkConfig({ alert_routes, alert_sources }: RoutingConfig, check: References, directory: Directory): void {
  for (const [id, { deliver_to, agent, sources }] of Object.entries(alert_routes)) {
    check.each(["alert_routes", id, "deliver_to"], deliver_to, (target) => directory.problemWithTarget(target));
    check.agent(["alert_routes", id, "agent"], agent);
    check.table(["alert_routes", id, "sources"], sources, "alert_sources", Object.keys(alert_sources));
  }
}

function unheardSources({ alert_sources, alert_routes }: RoutingConfig, { people }: Directory): string[] {
  if ([...people.values()].some(({ role, accounts }) => role === "admin" && accounts.length > 0)) return [];
  const catchAlls = Object.values(alert_routes).filter(
    ({ matchers, severity, deliver_to }) => matchers.length === 0 && !severity && deliver_to.length > 0,
  );
  return Object.entries(alert_sources)
    .filter(
      ([id, { deliver_to }]) =>
        deliver_to.length === 0 && !catchAlls.some(({ sources }) => sources?.includes(id) ?? true),
    )
    .map(
      ([id]) =>
        `An alert from [alert_sources.${id}] that no route or service takes reaches no chat. Give the source a deliver_to, or an admin an account.`,
    );
}
