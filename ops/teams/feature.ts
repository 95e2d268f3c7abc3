import { z } from "zod";
import type { Directory } from "../../core/chat/directory.ts";
import type { References } from "../../core/config/references.ts";
import { didYouMean } from "../../core/config/suggest.ts";
import { defineFeature } from "../../core/features/feature.ts";
import { listOf, routesAbout, type Server, whole } from "../../core/http/routes.ts";
import { mayActFor, namesOf, teamsOfActor, teamsOwning } from "../../core/people/teams.ts";
import { ALL_TEAMS, MY_TEAMS } from "../incidents/teams/scope.ts";
import type { OnCallConfig } from "../oncall/config.ts";
import { peopleOf } from "../oncall/definition.ts";
import type { ServicesConfig } from "../services/catalogue.ts";

/** Teams of people. Those of agents are in agents/teams. */
export const peopleTeamsFeature = defineFeature({
  checkConfig,
  warnings: (config: ServicesConfig & OnCallConfig, directory) => [
    ...doubtfulServices(config, directory),
    ...outsiders(config, directory),
  ],
  open: ({ directory }) => ({ routes: (server) => teamRoutes(server, directory) }),
});

function teamRoutes(server: Server, directory: Directory): void {
  const team = z.object({ name: z.string(), isMember: z.boolean() });
  server.get(
    "/api/me/teams",
    routesAbout("People").forViewers("List the teams of people, and which the caller is in", {
      response: { 200: listOf(team) },
    }),
    async ({ actor }) => {
      const own = teamsOfActor(directory, actor);
      return whole([...directory.teams.values()].map((one) => ({ name: one.name, isMember: own.includes(one) })));
    },
  );
}

function checkConfig(config: { rotas: object }, check: References, directory: Directory): void {
  const problemWithChat = (target: string) =>
    directory.teamNameIn(target) === undefined
      ? directory.problemWithTarget(target)
      : "must be a chat, not a team. Write CHANNEL:CHAT or room:NAME.";
  for (const [id, { members, chats, rotas }] of directory.teams) {
    check.report(
      ["teams", id],
      [ALL_TEAMS, MY_TEAMS].includes(id) && `"${id}" has a meaning of its own. Choose another name.`,
    );
    check.table(["teams", id, "members"], members, "people", [...directory.people.keys()]);
    check.each(["teams", id, "chats"], chats, problemWithChat);
    check.table(["teams", id, "rotas"], rotas, "rotas", Object.keys(config.rotas));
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

/** They would find out at night that they cannot silence what wakes them. */
const outsiders = ({ rotas }: OnCallConfig, directory: Directory): string[] =>
  Object.entries(rotas).flatMap(([id, rota]) => {
    const owners = teamsOwning(directory, "rotas", id);
    return peopleOf(rota)
      .filter(
        (name) =>
          !mayActFor(directory, { id: `person:${name}`, role: directory.people.get(name)?.role ?? "none" }, owners),
      )
      .map(
        (name) =>
          `${name} is on call in [rotas.${id}] but is no member of team ${namesOf(owners)}, and so cannot silence its alerts.`,
      );
  });
