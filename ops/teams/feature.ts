import type { Directory } from "../../core/chat/directory.ts";
import type { References } from "../../core/config/references.ts";
import { didYouMean } from "../../core/config/suggest.ts";
import { defineFeature } from "../../core/features/feature.ts";
import { NO_ESCALATION } from "../incidents/config.ts";
import type { ServicesConfig } from "../services/catalogue.ts";

/** Teams of people. Those of agents are in agents/teams. */
export const peopleTeamsFeature = defineFeature({ checkConfig, warnings: doubtfulServices });

function checkConfig(config: { rotas: object; escalations: object }, check: References, directory: Directory): void {
  const problemWithChat = (target: string) =>
    directory.teamNameIn(target) === undefined
      ? directory.problemWithTarget(target)
      : "must be a chat, not a team. Write CHANNEL:CHAT or room:NAME.";
  const policies = [...Object.keys(config.escalations), NO_ESCALATION];
  for (const [id, { members, chats, rotas, escalation }] of directory.teams) {
    check.table(["teams", id, "members"], members, "people", [...directory.people.keys()]);
    check.each(["teams", id, "chats"], chats, problemWithChat);
    check.table(["teams", id, "rotas"], rotas, "rotas", Object.keys(config.rotas));
    check.table(["teams", id, "escalation"], escalation, "escalations", policies);
  }
}

/** A service needs no table of its own, so a name without one is no error. */
function doubtfulServices({ services }: ServicesConfig, { teams }: Directory): string[] {
  const listed = Object.keys(services);
  const misspelt = [...teams.values()].flatMap((team) =>
    team.services.flatMap((name) => {
      const hint = !listed.includes(name) && didYouMean(name, listed);
      return hint ? `[teams.${team.name}] owns "${name}", which has no [services.*] table.${hint}` : [];
    }),
  );
  const unclaimed = Object.entries(services)
    .filter(([name, { owner = "" }]) => teams.get(owner)?.services.includes(name) === false)
    .map(
      ([name, { owner }]) => `[services.${name}] shows ${owner} as its owner. Add it to services in [teams.${owner}].`,
    );
  return [...misspelt, ...unclaimed];
}
