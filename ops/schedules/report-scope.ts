import type { Directory } from "../../core/chat/directory.ts";
import { didYouMean } from "../../core/config/suggest.ts";
import { teamsOfPerson } from "../../core/people/teams.ts";
import { ALL_TEAMS, type Scope, scopeOf, teamsBehind } from "../incidents/teams/scope.ts";
import type { Schedule } from "./tables.ts";

/** Whose report it is: the team that it names, else those that it goes to, else those of whoever made it. */
export function reportScopeOf(directory: Directory, { definition, createdBy, inConfig }: Schedule): Scope | undefined {
  const { team, deliverTo } = definition;
  // A team that has left the config must not leave a report that is always empty.
  if (team) return team !== ALL_TEAMS && directory.teams.has(team) ? { teams: [team], withUnowned: false } : undefined;
  const readers = deliverTo.map((target) => teamsBehind(directory, target));
  if (readers.every(({ length }) => length > 0)) return scopeOf([...new Set(readers.flat())]);
  const makers = inConfig ? [] : teamsOfPerson(directory, createdBy);
  return makers.length > 0 ? scopeOf([...new Set([...readers.flat(), ...makers])]) : undefined;
}

export function problemWithReportTeam({ teams }: Directory, team: string): string | undefined {
  if (team === ALL_TEAMS || teams.has(team)) return undefined;
  return `there is no [teams.${team}] table.${didYouMean(team, teams.keys()) || ` Name another, or "${ALL_TEAMS}".`}`;
}
