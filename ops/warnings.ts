import type { Directory } from "../core/chat/directory.ts";
import { hasRole } from "../core/chat/roles.ts";
import type { OpsConfig } from "./config.ts";

/** What is valid and may be meant, but would otherwise be found out during an incident. */
export const opsWarnings = (config: OpsConfig, directory: Directory): string[] => [
  ...unheardSources(config, directory),
  ...pagedViewers(config, directory),
];

function unheardSources({ alert_sources, alert_routes }: OpsConfig, { people }: Directory): string[] {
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

function pagedViewers({ rotas, escalations }: OpsConfig, { people }: Directory): string[] {
  const paged = new Set([
    ...Object.values(rotas).flatMap((rota) => [...rota.people, ...rota.overrides.map(({ person }) => person)]),
    ...Object.values(escalations).flatMap(({ notify }) => notify.map((target) => target.replace(/^person:/, ""))),
  ]);
  return [...people.values()]
    .filter(({ name, role }) => paged.has(name) && !hasRole(role, "operator"))
    .map(({ name }) => `[people.${name}] is paged, but a viewer cannot acknowledge. Set role = "operator".`);
}
