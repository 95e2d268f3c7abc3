import type { Directory } from "../../core/chat/directory.ts";
import { type Alert, type AlertSeverity, digestOf, isWorse, labelsOf } from "../alerts/alert.ts";
import { monitorOf } from "../alerts/monitored.ts";
import { kindOf } from "../alerts/names.ts";
import { isPlumbing } from "../alerts/watchdog.ts";
import { compileMatchers, withService } from "../labels/matchers.ts";
import { serviceOf } from "../services/catalogue.ts";
import { NO_ESCALATION, type RoutingConfig } from "./config.ts";
import type { Incident } from "./tables.ts";
import { defaultsFor } from "./teams/defaults.ts";

/** Where an alert goes, and with which others. */
export interface Routed {
  group: string;
  groupWindowMs: number;
  targets: string[];
  /** Those of them that it has only because no route gave it any. */
  defaultTargets: string[];
  service?: string;
  agent: string;
  policies: string[];
  investigate: boolean;
  dropped: boolean;
}

type Route = RoutingConfig["alert_routes"][string];

const namesSeverity = ({ severity, matchers }: Route) =>
  severity !== undefined || matchers.some(({ name, operator }) => name === "severity" && operator.startsWith("="));

/** Each team's route pages. "none" turns off the defaults: `fallback`, and routes that go by no label but the severity. */
function policiesFor({ severity }: Alert, fitting: Route[], fallback: string[]): string[] {
  const isOff = fitting.some(({ escalation }) => escalation === NO_ESCALATION);
  const named = fitting
    .filter(
      (route) =>
        (severity !== "info" || namesSeverity(route)) &&
        (!isOff || route.matchers.some(({ name }) => name !== "severity")),
    )
    .flatMap(({ escalation }) => escalation ?? []);
  const usual = severity !== "info" && !isOff ? fallback : [];
  return [...new Set(named.length > 0 ? named : usual)].filter((policy) => policy !== NO_ESCALATION);
}

/** Whoever is paged for a critical alert is paged too for a warning that turns into one, in place of the warning's. */
export function policiesAfter(
  before: Pick<Incident, "policies" | "severity">,
  joining: { severity: AlertSeverity; policies: string[] }[],
): string[] {
  let { policies, severity } = before;
  for (const next of joining.filter(({ policies }) => policies.length > 0)) {
    if (isWorse(next.severity, severity) || policies.length === 0) ({ policies, severity } = next);
    else if (next.severity === severity) policies = [...new Set([...policies, ...next.policies])];
  }
  return policies;
}

export function routerFor(config: RoutingConfig) {
  const { alert_routes, alert_sources, services, incidents } = config;
  const routes = Object.entries(alert_routes).map(([id, route]) => ({
    id,
    ...route,
    fits: compileMatchers(route.matchers),
  }));

  return (sourceId: string, alert: Alert): Routed => {
    const source = alert_sources[sourceId];
    const labels = labelsOf(alert);
    const service = serviceOf(services, labels);
    const matchable = withService(labels, service);
    // Grouping ignores a route's severity, so that an alert which gets worse stays in its incident.
    const byLabels = routes.filter((route) => (route.sources?.includes(sourceId) ?? true) && route.fits(matchable));
    const fitting = byLabels.filter((route) => route.severity?.includes(alert.severity) ?? true);
    const first = <Key extends keyof (typeof routes)[number]>(among: typeof routes, key: Key) =>
      among.find((route) => route[key] !== undefined)?.[key];

    const routed = fitting.flatMap((route) => route.deliver_to);
    const defaults = defaultsFor(config, { sourceId, labels, service, routed });
    const groupBy = first(byLabels, "group_by") ?? incidents.group_by;
    const meant: Record<string, string | undefined> = { ...labels, service, alertname: kindOf(alert) };
    const values = groupBy.map((label) => meant[label]);
    return {
      group: digestOf([sourceId, byLabels.map(({ id }) => id), values]),
      groupWindowMs: first(byLabels, "group_window") ?? incidents.group_window,
      targets: [...new Set([...routed, ...defaults.ofSource, ...defaults.ofOwners])],
      defaultTargets: defaults.ofSource.filter((target) => !defaults.ofOwners.includes(target)),
      service,
      agent: first(fitting, "agent") ?? source?.agent ?? "sre",
      policies: policiesFor(alert, fitting, defaults.policies),
      dropped: isPlumbing(alert) || fitting.some(({ drop }) => drop),
      investigate: first(fitting, "investigate") ?? (source ?? monitorOf(config, sourceId))?.investigate ?? true,
    };
  };
}

const digests = new WeakMap<object, string>();

/** Changes with anything in the config that decides who hears of an incident. */
export function routingDigest(config: RoutingConfig, { channels, rooms, people, edition }: Directory): string {
  const { alert_routes, alert_sources, services, escalations } = config;
  const digest =
    digests.get(edition) ??
    digestOf([
      [alert_routes, services, [...channels.keys()], [...rooms], [...people]],
      Object.entries(alert_sources).map(([id, { deliver_to, escalation }]) => [id, deliver_to, escalation]),
      [config.teams, escalations],
      Object.entries(config.monitors).map(([id, { deliver_to, escalation }]) => [id, deliver_to, escalation]),
    ]);
  digests.set(edition, digest);
  return digest;
}
