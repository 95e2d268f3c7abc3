import type { Directory } from "../core/chat/directory.ts";
import type { References } from "../core/config/references.ts";
import type { OpsConfig } from "./config.ts";
import { NO_ESCALATION } from "./incidents/config.ts";
import { PREVIOUS } from "./schedules/definition.ts";
import { playbooksOf, problemWithPlaybook } from "./schedules/vet.ts";

export function checkOpsReferences(config: OpsConfig, directory: Directory, agents: string[], check: References): void {
  const policies = [...Object.keys(config.escalations), NO_ESCALATION];
  check.report(
    ["escalations", NO_ESCALATION],
    NO_ESCALATION in config.escalations && `"${NO_ESCALATION}" means no escalation. Choose another name.`,
  );
  for (const section of ["alert_sources", "alert_routes", "services"] as const) {
    for (const [id, entry] of Object.entries(config[section])) {
      check.each([section, id, "deliver_to"], entry.deliver_to, (target) => directory.problemWithTarget(target));
      check.table([section, id, "escalation"], entry.escalation, "escalations", policies);
      if ("agent" in entry) check.table([section, id, "agent"], entry.agent, "agents", agents);
    }
  }
  for (const [id, source] of Object.entries(config.sources)) {
    if (source.type !== "alertmanager") continue;
    check.table(
      ["sources", id, "alert_sources"],
      source.alert_sources,
      "alert_sources",
      Object.keys(config.alert_sources),
    );
  }
  const prometheuses = Object.keys(config.sources).filter((id) => config.sources[id]?.type === "prometheus");
  for (const [id, { source }] of Object.entries(config.slos))
    check.table(["slos", id, "source"], source, "sources", prometheuses);
  const problemWithPerson = (name: string) => directory.problemWithTarget(`person:${name}`);
  for (const [id, { people, overrides, deliver_to }] of Object.entries(config.rotas)) {
    check.each(["rotas", id, "people"], people, problemWithPerson);
    check.each(["rotas", id, "deliver_to"], deliver_to, (target) => directory.problemWithTarget(target));
    for (const [at, { person }] of overrides.entries()) {
      check.each(["rotas", id, "overrides", at, "person"], person, problemWithPerson);
    }
  }
  for (const [id, { notify }] of Object.entries(config.escalations)) {
    check.each(["escalations", id, "notify"], notify, (target) => directory.problemWithTarget(target));
  }
  let playbooks: string[] | undefined;
  for (const [id, schedule] of Object.entries(config.schedules)) {
    for (const key of ["deliver_to", "owner"] as const)
      check.each(["schedules", id, key], schedule[key], (target) => directory.problemWithTarget(target));
    check.table(["schedules", id, "agent"], schedule.agent, "agents", agents);
    check.table(["schedules", id, "sees"], schedule.sees, "schedules", [PREVIOUS, ...Object.keys(config.schedules)]);
    check.each(["schedules", id, "playbook"], schedule.playbook, (name) => {
      playbooks ??= playbooksOf(config);
      return problemWithPlaybook(name, playbooks);
    });
  }
  for (const [id, { sources }] of Object.entries(config.alert_routes)) {
    check.table(["alert_routes", id, "sources"], sources, "alert_sources", Object.keys(config.alert_sources));
  }
}
