import type { Directory } from "../../core/chat/directory.ts";
import { hasRole } from "../../core/chat/roles.ts";
import type { References } from "../../core/config/references.ts";
import { type Contribution, defineFeature } from "../../core/features/feature.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { type CardConfig, NO_ESCALATION, type RoutingConfig } from "../incidents/config.ts";
import { goWithIncident } from "../incidents/retention.ts";
import { peopleOf } from "../oncall/duty.ts";
import { type PagingConfig, pagingSections } from "./config.ts";
import { escalateWhenDue } from "./escalate.ts";
import { pagingRoutes } from "./routes.ts";
import { escalations } from "./tables.ts";
import { onCallShowTool } from "./tools.ts";

export const pagingFeature = defineFeature({
  config: pagingSections,
  checkConfig,
  warnings: pagedViewers,
  retention: { sweep: { ofIncidents: goWithIncident(escalations) } },
  helpGroup: "incidents",
  reopens: true,
  open: (runtime: Runtime, config: PagingConfig & CardConfig): Contribution => ({
    tools: Object.keys(config.rotas).length > 0 ? [onCallShowTool(runtime, config)] : [],
    routes: (server) => pagingRoutes(server, runtime, config),
    jobs: Object.keys(config.escalations).length > 0 ? [escalateWhenDue(runtime, config)] : [],
  }),
});

function checkConfig(config: PagingConfig & RoutingConfig, check: References, directory: Directory): void {
  const problemWithTarget = (target: string) => directory.problemWithTarget(target);
  check.report(
    ["escalations", NO_ESCALATION],
    NO_ESCALATION in config.escalations && `"${NO_ESCALATION}" means no escalation. Choose another name.`,
  );
  const policies = [...Object.keys(config.escalations), NO_ESCALATION];
  for (const section of ["alert_sources", "alert_routes", "services"] as const) {
    for (const [id, { escalation }] of Object.entries(config[section]))
      check.table([section, id, "escalation"], escalation, "escalations", policies);
  }
  for (const [id, { notify }] of Object.entries(config.escalations))
    check.each(["escalations", id, "notify"], notify, problemWithTarget);
}

function pagedViewers({ rotas, escalations }: PagingConfig, { people }: Directory): string[] {
  const paged = new Set([
    ...Object.values(rotas).flatMap(peopleOf),
    ...Object.values(escalations).flatMap(({ notify }) => notify.map((target) => target.replace(/^person:/, ""))),
  ]);
  return [...people.values()]
    .filter(({ name, role }) => paged.has(name) && !hasRole(role, "operator"))
    .map(({ name }) => `[people.${name}] is paged, but a viewer cannot acknowledge. Set role = "operator".`);
}
