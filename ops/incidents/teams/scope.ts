import { type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import { type Address, formatAddress } from "../../../core/chat/address.ts";
import type { Directory, Team } from "../../../core/chat/directory.ts";
import type { Actor } from "../../../core/chat/roles.ts";
import { didYouMean } from "../../../core/config/suggest.ts";
import { teamsOfActor } from "../../../core/people/teams.ts";
import { WordedRefusal } from "../../../core/util/errors.ts";
import { clip } from "../../../core/util/text.ts";
import { incidents } from "../tables.ts";
import { ownershipIn, ownersOf } from "./claims.ts";

/** In place of a team's name. */
export const [ALL_TEAMS, MY_TEAMS] = ["all", "mine"];

/** Whose incidents a view shows. Where one is optional, none means everybody's. It is plain JSON. */
export interface Scope {
  teams: string[];
  /** A default view has these too, or they would be in nobody's. */
  withUnowned: boolean;
}

export const scopeOf = (teams: Team[]): Scope | undefined =>
  teams.length > 0 ? { teams: teams.map(({ name }) => name), withUnowned: true } : undefined;

/** The teams whose chat, or rota, this target is. */
export const teamsBehind = (directory: Directory, ...targets: string[]): Team[] =>
  ownersOf(
    directory,
    targets.map((target) => `default:${target}`),
  );

const teamsOfChat = (directory: Directory, { channel, chat, thread }: Address): Team[] =>
  teamsBehind(directory, formatAddress({ channel, chat, thread }), formatAddress({ channel, chat }));

export const teamParameter = z.string().max(200).optional();

export const teamFilter = teamParameter.describe(
  `A team's name, or "${MY_TEAMS}" for those of the caller's teams and of no team. Default: "${ALL_TEAMS}"`,
);

/** `mine` is the asker's teams, else those of the chat in which they ask, else everybody's. */
export function scopeAsked(directory: Directory, asked: string, actor: Actor, origin?: Address): Scope | undefined {
  if (asked === ALL_TEAMS) return undefined;
  if (asked === MY_TEAMS)
    return scopeOf(teamsOfActor(directory, actor)) ?? (origin && scopeOf(teamsOfChat(directory, origin)));
  const names = [...directory.teams.keys()];
  const name = directory.teams.has(asked) ? asked : names.find((one) => one.toLowerCase() === asked.toLowerCase());
  if (name) return { teams: [name], withUnowned: false };
  const [written, choices] = [clip(asked, 60), clip([ALL_TEAMS, MY_TEAMS, ...names].join(", "), 300)];
  throw new WordedRefusal(400, "no_such_team", (t) =>
    t(
      `There is no team "${written}".${didYouMean(written, names) || ` Choose from ${choices}.`}`,
      `没有“${written}”这个团队。可选：${choices}。`,
    ),
  );
}

export function isInScope(scope: Scope | undefined, owners: Team[]): boolean {
  if (!scope) return true;
  return owners.length === 0 ? scope.withUnowned : owners.some(({ name }) => scope.teams.includes(name));
}

/** Postgres hashes the list, so the cost of a row does not grow with the teams' services. */
const hasAnyOf = (held: { claim: string }[]): SQL =>
  held.length === 0
    ? sql`false`
    : sql`exists (select from unnest(${incidents.claims}) claim where (claim in (
        select json_array_elements_text(${JSON.stringify(held.map(({ claim }) => claim))}::text::json))) is true)`;

/** A condition on `incidents` that agrees with `ownersOf`. */
export function within(directory: Directory, scope: Scope | undefined): SQL | undefined {
  if (!scope) return undefined;
  const { held } = ownershipIn(directory);
  const ours = held.filter(({ team }) => scope.teams.includes(team.name));
  return sql`case when ${hasAnyOf(ours.filter(({ isTelling }) => isTelling))} then true
    when ${hasAnyOf(held.filter(({ isTelling }) => isTelling))} then false
    when ${hasAnyOf(ours)} then true
    else ${scope.withUnowned ? sql`not ${hasAnyOf(held)}` : sql`false`} end`;
}

/** The services that other teams own, and none of the scope's. */
export function servicesOutside({ teams }: Directory, scope: Scope | undefined): string[] {
  if (!scope) return [];
  const ours = new Set(scope.teams.flatMap((name) => teams.get(name)?.services ?? []));
  return [...teams.values()].flatMap(({ services }) => services).filter((service) => !ours.has(service));
}
