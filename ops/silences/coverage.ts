import { desc, eq, gt, or, sql } from "drizzle-orm";
import type { Tx } from "../../core/runtime/runtime.ts";
import { DAY_MS, later } from "../../core/util/clock.ts";
import { groupBy } from "../../core/util/collections.ts";
import type { Alert } from "../alerts/alert.ts";
import type { RoutingConfig } from "../incidents/config.ts";
import { matchersIn, treeOf } from "../incidents/route-tree.ts";
import { routerFor } from "../incidents/routing.ts";
import { alerts } from "../incidents/tables.ts";
import { compileMatchers, type Labels, type Matcher } from "../labels/matchers.ts";
import { matchableOf, type ServicesConfig } from "../services/catalogue.ts";
import { alertsWith, labelSetsFor } from "./made-up.ts";
import { type Breadth, breadthOf, isPinned, type Span } from "./scope.ts";

export const LOOKBACK_DAYS = 7;
/** It is read while a chat's message is taken in, so a storm must not make it slow. */
const MOST_READ = 5000;

const MANY_SERVICES = 5;
const MANY_TEAMS = 3;
const MANY_ALERTS = 10;

/** What a window would have covered lately, and whom it concerns. */
export interface Coverage {
  alerts: number;
  /** All the alerts that were looked at. */
  outOf: number;
  /** There were more, and these are the newest. */
  isSample: boolean;
  firing: number;
  services: number;
  /** The most frequent first. */
  kinds: { name: string; service?: string; count: number }[];
  /** Those of its labels that no alert had, which may be misspelt. */
  unknownLabels: string[];
  targets: string[];
  /** Why it is very broad, if it is. */
  breadth?: Breadth | "services" | "teams" | "share";
}

export async function recentAlerts(tx: Tx, config: ServicesConfig) {
  const { source, name, severity, firing } = alerts;
  const rows = await tx
    .select({ source, name, severity, firing, labels: sql<Labels>`${alerts.alert}->'labels'` })
    .from(alerts)
    .where(or(gt(alerts.changedAt, later(tx.now, -LOOKBACK_DAYS * DAY_MS)), eq(firing, true)))
    .orderBy(desc(alerts.incidentId))
    .limit(MOST_READ);
  return rows.map(({ source, firing, ...row }) => {
    const alert: Alert = { ...row, identity: "", status: "firing" };
    return { source, firing, alert, labels: matchableOf(config.services, alert) };
  });
}

export async function coverageOf(tx: Tx, config: RoutingConfig, span: Span): Promise<Coverage> {
  const { matchers } = span;
  const [recent, fits, route] = [await recentAlerts(tx, config), compileMatchers(matchers), routerFor(config)];
  const covered = recent
    .filter(({ labels }) => fits(labels))
    .map(({ source, alert, firing }) => {
      const { service, targets } = route(source, alert);
      return { name: alert.name, firing, service, targets };
    });
  const services = new Set(covered.flatMap(({ service }) => service ?? [])).size;
  const teams = new Set(covered.flatMap(({ targets }) => targets.toSorted().join() || [])).size;

  function seenBreadth(): Coverage["breadth"] {
    if (services >= MANY_SERVICES) return "services";
    if (isPinned(matchers)) return undefined;
    if (teams >= MANY_TEAMS) return "teams";
    const isOneRule = new Set(covered.map(({ name }) => name)).size === 1;
    return covered.length >= MANY_ALERTS && covered.length > recent.length / 2 && !isOneRule ? "share" : undefined;
  }
  const breadth = breadthOf(span) ?? seenBreadth();
  const foreseen = foreseenTargets(config, matchers, {
    isBroad: breadth !== undefined,
    hasHistory: covered.length > 0,
  });
  const names = [...new Set(matchers.map(({ name }) => name))];
  return {
    alerts: covered.length,
    outOf: recent.length,
    isSample: recent.length === MOST_READ,
    firing: covered.filter(({ firing }) => firing).length,
    services,
    kinds: groupBy(covered, ({ name, service }) => `${name}\n${service}`)
      .map((same) => ({ name: same[0].name, service: same[0].service, count: same.length }))
      .sort((a, b) => b.count - a.count),
    unknownLabels:
      recent.length > 0 ? names.filter((name) => !recent.some(({ labels }) => Object.hasOwn(labels, name))) : [],
    targets: [...new Set([...covered.flatMap(({ targets }) => targets), ...foreseen])],
    breadth,
  };
}

/** A very broad window concerns every route and service that it does not rule out. */
function foreseenTargets(
  config: RoutingConfig,
  matchers: Matcher[],
  { isBroad, hasHistory }: { isBroad: boolean; hasHistory: boolean },
): string[] {
  const owners = [
    ...matchersIn(treeOf(config.alert_routes)),
    ...Object.keys(config.services).map((value): Matcher[] => [{ name: "service", operator: "=", value }]),
  ];
  const [fits, known] = [compileMatchers(matchers), owners.flat()];
  const madeUp = [[], ...(isBroad ? owners : [])]
    .flatMap((more) => labelSetsFor([...matchers, ...more], known))
    .flatMap((labels) => alertsWith(config, labels))
    .filter((alert) => fits(matchableOf(config.services, alert)));
  // A made-up alert lacks the labels that a real one is routed by, so real ones know better whether a default applies.
  const route = routerFor(hasHistory && !isBroad ? { ...config, alert_sources: {} } : config);
  return Object.keys(config.alert_sources).flatMap((source) =>
    madeUp.map((alert) => route(source, alert)).flatMap(({ targets, dropped }) => (dropped ? [] : targets)),
  );
}
