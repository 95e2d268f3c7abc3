import { and, eq, lte } from "drizzle-orm";
import type { Directory, Team } from "../../core/chat/directory.ts";
import { teamsOwning } from "../../core/people/teams.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { groupBy } from "../../core/util/collections.ts";
import type { Alert } from "../alerts/alert.ts";
import { alertOfMonitor, sourceOfMonitor } from "../alerts/monitored.ts";
import type { RoutingConfig } from "../incidents/config.ts";
import { matchersIn, treeOf } from "../incidents/route-tree.ts";
import { routerFor } from "../incidents/routing.ts";
import { incidents } from "../incidents/tables.ts";
import { ownersOf } from "../incidents/teams/claims.ts";
import { isInScope, type Scope } from "../incidents/teams/scope.ts";
import { compileMatchers, equalTo, type Matcher } from "../labels/matchers.ts";
import { isOwnName, matchableOf, NAMING_LABELS } from "../services/catalogue.ts";
import { isLive } from "./active.ts";
import { alertsWith, labelSetsFor } from "./made-up.ts";
import { type Silence, silences } from "./tables.ts";

type Sent = { source: string; alert: Alert };

/** For each alert that opens an incident, its teams. None means that no team owns it. */
export function ownersOfEach(config: RoutingConfig, directory: Directory, alerts: Sent[], now?: Date): Team[][] {
  const route = routerFor(config, now);
  return alerts.flatMap(({ source, alert }) => {
    const routed = route(source, alert);
    return routed.dropped ? [] : [ownersOf(directory, routed.claims)];
  });
}

/** The same for the alerts that a window could come to cover, which are made up from the config. */
export function ownersUnder(
  config: RoutingConfig,
  directory: Directory,
  matchers: Matcher[],
  { hasHistory = false } = {},
): Team[][] {
  const fits = compileMatchers(matchers);
  const ofMonitors = Object.entries(config.monitors)
    .map(([id, monitor]) => ({ source: sourceOfMonitor(id), alert: alertOfMonitor(id, monitor) }))
    .filter(({ alert }) => fits(matchableOf(config.services, alert)));
  const named = matchers.filter(({ operator, value }) => operator === "=" && value);
  if (ofMonitors.length > 0 && named.some(({ name }) => name === "monitor"))
    return ownersOfEach(config, directory, ofMonitors);

  const ways = waysToTeams(config, directory);
  // A machine's name does not say whose it is, but its alerts do.
  const isNarrow = named.some((one) => namesService(directory, one) || (hasHistory && MACHINE.test(one.name)));
  const known = ways.flat();
  // A pattern for which no value can be made up is taken to fit, unless a way gives a value to try it on.
  const unsolved = groupBy(matchers, ({ name }) => name)
    .filter((same) => labelSetsFor(same, known).length === 0)
    .flat();
  const decidable = (way: Matcher[]) =>
    matchers.filter(
      (one) => !unsolved.includes(one) || way.some(({ name, operator }) => name === one.name && operator === "="),
    );
  const madeUp = [[], ...(isNarrow ? [] : ways)]
    .flatMap((way) => labelSetsFor([...decidable(way), ...way], known))
    .flatMap((labels) => alertsWith(config, labels))
    .flatMap((alert) => Object.keys(config.alert_sources).map((source) => ({ source, alert })));
  return ownersOfEach(config, directory, [...ofMonitors, ...madeUp]);
}

const MACHINE = /^(instance|host|node|pod)$/;

const namesService = (directory: Directory, { name, value }: Matcher): boolean =>
  NAMING_LABELS.includes(name) &&
  (name === "job" ? teamsOwning(directory, "services", value).length > 0 : isOwnName(value));

/** What an alert could carry that makes it some team's. */
const waysToTeams = ({ alert_routes }: RoutingConfig, { teams }: Directory): Matcher[][] => [
  ...matchersIn(treeOf(alert_routes)),
  ...[...teams.values()].flatMap(({ name, services }) => [
    equalTo({ team: name }),
    ...services.map((service) => equalTo({ service })),
  ]),
];

/** The silences in force that may cover an alert in the scope, those that end first at the front. */
export async function silencesConcerning(tx: Tx, config: RoutingConfig, scope: Scope | undefined): Promise<Silence[]> {
  const { directory } = tx;
  const inForce = await tx
    .select({ silence: silences, claims: incidents.claims })
    .from(silences)
    .leftJoin(incidents, eq(incidents.id, silences.incidentId))
    .where(and(isLive(tx.now), lte(silences.startsAt, tx.now)))
    .orderBy(silences.endsAt);
  return inForce.flatMap(({ silence, claims }) => {
    if (!scope) return silence;
    const owned = silence.matchers
      ? ownersUnder(config, directory, silence.matchers)
      : [ownersOf(directory, claims ?? [])];
    return owned.length === 0 || owned.some((owners) => isInScope(scope, owners)) ? silence : [];
  });
}
