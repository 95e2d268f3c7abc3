import type { Directory } from "../../core/chat/directory.ts";
import { hasRole } from "../../core/chat/roles.ts";
import type { References } from "../../core/config/references.ts";
import { type Contribution, defineFeature } from "../../core/features/feature.ts";
import { byAge } from "../../core/retention/policy.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { type CardConfig, NO_ESCALATION, type RoutingConfig } from "../incidents/config.ts";
import { goWithIncident } from "../incidents/retention.ts";
import { onCallCommands } from "./commands.ts";
import { type OnCallConfig, onCallSections } from "./config.ts";
import { escalateWhenDue } from "./escalate.ts";
import { handOverWhenDue } from "./handover.ts";
import { onCallRoutes } from "./routes.ts";
import { escalations, overrides, rotaStates } from "./tables.ts";
import { onCallTools } from "./tools.ts";

export const onCallFeature = defineFeature({
  config: onCallSections,
  checkConfig,
  warnings: pagedViewers,
  retention: {
    sweep: { ofIncidents: [...goWithIncident(escalations), byAge("incidents", overrides.until)] },
    kept: { presentState: [rotaStates] },
  },
  helpGroup: "incidents",
  reopens: true,
  open,
});

function open(
  runtime: Runtime,
  config: OnCallConfig & CardConfig,
  { publicUrl }: { publicUrl?: string },
): Contribution {
  return {
    commands: onCallCommands(config.rotas, publicUrl),
    tools: onCallTools(runtime, config, publicUrl),
    routes: (server) => onCallRoutes(server, runtime, config, publicUrl),
    jobs: [
      ...(Object.keys(config.rotas).length > 0 ? [handOverWhenDue(runtime, config)] : []),
      ...(Object.keys(config.escalations).length > 0 ? [escalateWhenDue(runtime, config)] : []),
    ],
  };
}

function checkConfig(config: OnCallConfig & RoutingConfig, check: References, directory: Directory): void {
  const problemWithTarget = (target: string) => directory.problemWithTarget(target);
  const problemWithPerson = (name: string) => problemWithTarget(`person:${name}`);
  check.report(
    ["escalations", NO_ESCALATION],
    NO_ESCALATION in config.escalations && `"${NO_ESCALATION}" means no escalation. Choose another name.`,
  );
  const policies = [...Object.keys(config.escalations), NO_ESCALATION];
  for (const section of ["alert_sources", "alert_routes", "services"] as const) {
    for (const [id, { escalation }] of Object.entries(config[section]))
      check.table([section, id, "escalation"], escalation, "escalations", policies);
  }
  for (const [id, { people, overrides, deliver_to }] of Object.entries(config.rotas)) {
    check.each(["rotas", id, "people"], people, problemWithPerson);
    check.each(["rotas", id, "deliver_to"], deliver_to, problemWithTarget);
    for (const [at, { person }] of overrides.entries())
      check.each(["rotas", id, "overrides", at, "person"], person, problemWithPerson);
  }
  for (const [id, { notify }] of Object.entries(config.escalations))
    check.each(["escalations", id, "notify"], notify, problemWithTarget);
}

function pagedViewers({ rotas, escalations }: OnCallConfig, { people }: Directory): string[] {
  const paged = new Set([
    ...Object.values(rotas).flatMap((rota) => [...rota.people, ...rota.overrides.map(({ person }) => person)]),
    ...Object.values(escalations).flatMap(({ notify }) => notify.map((target) => target.replace(/^person:/, ""))),
  ]);
  return [...people.values()]
    .filter(({ name, role }) => paged.has(name) && !hasRole(role, "operator"))
    .map(({ name }) => `[people.${name}] is paged, but a viewer cannot acknowledge. Set role = "operator".`);
}
