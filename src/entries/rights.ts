import { isDeepStrictEqual } from "node:util";
import type { Directory, Team } from "../../core/chat/directory.ts";
import { type Actor, hasRole } from "../../core/chat/roles.ts";
import { type Table, tableOf } from "../../core/config/table.ts";
import type { StoredEntry } from "../../core/entries/stored.ts";
import { teamsOfActor, teamsOwning } from "../../core/people/teams.ts";
import { NO_ESCALATION, type RoutingConfig } from "../../ops/incidents/config.ts";
import { bringsAlertsAlong } from "../../ops/incidents/teams/claims.ts";
import { teamsBehind } from "../../ops/incidents/teams/scope.ts";

/** An edit by someone who is no admin, with the config as it is before it. */
interface Attempt {
  actor: Actor;
  config: RoutingConfig;
  directory: Directory;
  stored: StoredEntry[];
  id: string;
  before?: Table;
  after?: Table;
}

/** Returns why it is not allowed. An admin is not asked. */
export type Right = (attempt: Attempt) => string | undefined;

export const forAdminsOnly: Right = () => "Only an admin may change these.";

/** `default` is everybody's, also if a person has that name. */
export const forThemselves: Right = ({ actor, directory, id }) =>
  directory.personOf(actor)?.name === id && id !== "default"
    ? undefined
    : "These are for that person or an admin to change.";

const ownTeams = ({ actor, directory }: Attempt): Team[] =>
  hasRole(actor.role, "operator") ? teamsOfActor(directory, actor) : [];

/** What several teams share pages for each of them, so one team's member cannot change it alone. */
function unlessInAll(attempt: Attempt, owners: Team[], name: string): string | undefined {
  if (owners.length === 0) return `No team owns ${name}, so this is for an admin to do.`;
  const other = owners.find((owner) => !ownTeams(attempt).includes(owner));
  return other && `The team ${other.name} owns ${name}. Ask an operator of that team, or an admin.`;
}

/** A team can list only what exists. So a member makes a rota or a policy first, and keeps it until a team lists it. */
function unlessTheirs(attempt: Attempt, section: "rotas" | "escalations", id: string): string | undefined {
  const owners = teamsOwning(attempt.directory, section, id);
  const entry = attempt.stored.find((one) => one.section === section && one.id === id);
  const isMaker = entry?.madeBy === attempt.actor.id && ownTeams(attempt).length > 0;
  return owners.length === 0 && isMaker ? undefined : unlessInAll(attempt, owners, id);
}

export const forItsOwners =
  (section: "rotas" | "escalations"): Right =>
  (attempt) =>
    !attempt.before && ownTeams(attempt).length > 0 ? undefined : unlessTheirs(attempt, section, attempt.id);

export const forServiceOwners: Right = (attempt) => {
  const { directory, id, before, after } = attempt;
  const keepsLabels = isDeepStrictEqual(tableOf(before?.labels), tableOf(after?.labels));
  return (
    unlessInAll(attempt, teamsOwning(directory, "services", id), id) ??
    (keepsLabels ? undefined : "Its labels decide whose alerts it takes, so only an admin may change them.")
  );
};

export const forItsMembers: Right = (attempt) => {
  const { config, directory, id, before, after } = attempt;
  if (!before || !after) return "Only an admin may make or delete a team.";
  const team = ownTeams(attempt).find(({ name }) => name === id);
  if (!team) return `Ask an operator of the team ${id}, or an admin.`;
  const namesIn = (value: unknown) => [value ?? []].flat().map(String);
  const added = (key: string) => namesIn(after[key]).filter((name) => !namesIn(before[key]).includes(name));
  if (added("services").length > 0) return "A service brings its alerts along, so only an admin may give a team one.";
  // A team owns what is routed to its chats, and so could mute it.
  const isOthers = (chat: string) => teamsBehind(directory, chat).some(({ name }) => name !== id);
  if (added("chats").some(isOthers)) return "Only an admin may give a team a chat of another team.";
  const routed = added("chats").find((chat) => bringsAlertsAlong(config, directory, team, chat));
  if (routed) return `Alerts go to ${routed} and would become the team's, so only an admin may give a team that chat.`;
  return [
    ...added("rotas").map((rota) => unlessTheirs(attempt, "rotas", rota)),
    ...added("escalation").map((name) => (name === NO_ESCALATION ? "" : unlessTheirs(attempt, "escalations", name))),
  ].find(Boolean);
};
