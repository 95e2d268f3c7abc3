import { formatAddress, sameChat } from "../../../core/chat/address.ts";
import type { Directory, Team } from "../../../core/chat/directory.ts";
import { parseTarget } from "../../../core/chat/targets.ts";
import { distinctBy, grouped, oncePer } from "../../../core/util/collections.ts";
import { clip } from "../../../core/util/text.ts";
import type { Labels } from "../../labels/matchers.ts";
import type { RoutingConfig } from "../config.ts";
import { ownedNameOf } from "../defaults.ts";

// A claim is a fact by which a team can own an incident, such as `service:orders` or `to:slack:C0123`. Incidents store
// these and not teams' names, so a change to a team holds at once, in every process and for past incidents too.

/** Of the claims that senders choose. Only a storm has as many. */
const MOST_CLAIMS = 500;
const LONGEST_NAME = 200;

/** A thread counts as its chat too, and a rota's backup as the rota. */
const withWider = (target: string): string[] => [target, target.replace(/^(oncall:[^/]+|[^:]+:.+?(?=#)).*$/s, "$1")];

/** Whom a policy pages first. Its later steps may be every team's manager. */
function firstPagedBy({ escalations }: RoutingConfig, policy: string): string[] {
  const { steps, notify = [] } = escalations[policy] ?? {};
  return steps?.[0]?.notify ?? notify.slice(0, 1);
}

interface Sent {
  service?: string;
  targets: string[];
  /** Those of them that it has only because no route gave it any. */
  defaultTargets: string[];
  policies: string[];
}

export function claimsOf(config: RoutingConfig, labels: Labels, sent: Sent): string[] {
  const { service, targets, defaultTargets, policies } = sent;
  const owned = ownedNameOf(service, labels);
  const chosen = targets.filter((target) => !defaultTargets.includes(target));
  return [
    ...(owned ? [`service:${clip(owned, LONGEST_NAME)}`] : []),
    ...(labels.team ? [`label:${clip(labels.team, LONGEST_NAME)}`] : []),
    ...policies.map((policy) => `policy:${policy}`),
    ...[...chosen, ...policies.flatMap((policy) => firstPagedBy(config, policy))]
      .flatMap(withWider)
      .map((target) => `to:${target}`),
    ...defaultTargets.flatMap(withWider).map((target) => `default:${target}`),
  ];
}

/** Each once. Those that a team has are never cut. */
export function mergedClaims(directory: Directory, claims: string[]): string[] {
  const { holders } = ownershipIn(directory);
  return [...new Set(claims)].filter((claim, at) => at < MOST_CLAIMS || holders.has(claim));
}

/** The targets that lead to these chats, however they are written. */
function waysTo(directory: Directory, chats: string[]): string[] {
  const alike = chats.map(parseTarget).flatMap((chat) => {
    if (chat?.kind === "room") return directory.rooms.get(chat.name)?.map(formatAddress) ?? [];
    if (chat?.kind !== "chat" || chat.address.thread) return [];
    return [...directory.rooms].flatMap(([room, its]) =>
      its.some((other) => sameChat(other, chat.address)) ? `room:${room}` : [],
    );
  });
  return [...chats, ...alike];
}

/** Whether a team that listed this chat would own alerts by it, beyond those of its own services. */
export function bringsAlertsAlong(config: RoutingConfig, directory: Directory, team: Team, chat: string): boolean {
  const ofOthers = Object.entries(config.services).flatMap(([id, one]) => (team.services.includes(id) ? [] : one));
  const senders = [config.alert_routes, config.alert_sources, config.monitors].flatMap<{ deliver_to: string[] }>(
    Object.values,
  );
  const policies = Object.keys(config.escalations).filter((policy) => policy !== team.escalation);
  const targets = [
    ...[...senders, ...ofOthers].flatMap(({ deliver_to }) => deliver_to),
    ...policies.flatMap((policy) => firstPagedBy(config, policy)),
  ].flatMap(withWider);
  return waysTo(directory, [chat]).some((way) => targets.includes(way));
}

function claimsHeldBy(directory: Directory, team: Team): string[] {
  const byName = directory.teamNameIn(`team:${team.name}`) ? [`team:${team.name}`] : [];
  const targets = [...waysTo(directory, team.chats), ...byName, ...team.rotas.map((rota) => `oncall:${rota}`)];
  return [
    `label:${team.name}`,
    ...team.services.map((service) => `service:${service}`),
    ...(team.escalation ? [`policy:${team.escalation}`] : []),
    ...targets.flatMap((target) => [`to:${target}`, `default:${target}`]),
  ];
}

function ownershipOf(directory: Directory) {
  const held = [...directory.teams.values()].flatMap((team) =>
    [...new Set(claimsHeldBy(directory, team))].map((claim) => ({ claim, team })),
  );
  const holders = grouped(held, ({ claim }) => claim);
  /** A source's default, and a chat, rota or policy that teams share, get everybody's alerts. They count where nothing else does. */
  const isTelling = (claim: string) =>
    claim.startsWith("service:") || (!claim.startsWith("default:") && holders.get(claim)?.length === 1);
  return { holders, held: held.map((one) => ({ ...one, isTelling: isTelling(one.claim) })), isTelling };
}

const ownerships = oncePer((_edition: object): { known?: ReturnType<typeof ownershipOf> } => ({}));

export function ownershipIn(directory: Directory) {
  const kept = ownerships(directory.edition);
  kept.known ??= ownershipOf(directory);
  return kept.known;
}

/** The teams that own an incident or an alert with these claims. */
export function ownersOf(directory: Directory, claims: string[]): Team[] {
  const { holders, isTelling } = ownershipIn(directory);
  const held = claims.filter((claim) => holders.has(claim));
  const decisive = held.some(isTelling) ? held.filter(isTelling) : held;
  const teams = decisive.flatMap((claim) => holders.get(claim)?.map(({ team }) => team) ?? []);
  return distinctBy(teams, ({ name }) => name);
}
