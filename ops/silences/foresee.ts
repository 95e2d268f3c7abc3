import { grouped } from "../../core/util/collections.ts";
import type { Alert } from "../alerts/alert.ts";
import { severityOf } from "../alerts/senders/fields.ts";
import type { RoutingConfig } from "../incidents/config.ts";
import { routerFor } from "../incidents/routing.ts";
import type { Labels } from "../labels/matchers.ts";
import { admits, compileMatchers, isNegation, type Matcher } from "../labels/matchers.ts";
import type { ServicesConfig } from "../services/catalogue.ts";
import { entryOf, matchableOf } from "../services/catalogue.ts";

// A window also concerns the chats of alerts that have not fired yet. Those are made up from the config, and routed.

const MOST_MADE_UP = 50;

/** The values that a matcher spells out. */
const valuesIn = ({ operator, value }: Matcher): string[] =>
  operator === "=" ? [value] : value.replace(/\(\?i\)|\.[*+]|[()^$\\]/g, "").split("|");

/** Label sets with the values that the matchers ask for, taken from them or from those `known`. */
function labelSetsFor(matchers: Matcher[], known: Matcher[]): Labels[] {
  let sets: Labels[] = [{}];
  for (const [name, same] of grouped(matchers, ({ name }) => name)) {
    if (same.every((matcher) => admits(matcher, ""))) continue;
    const spelt = [...same, ...known].flatMap((one) => (one.name === name && !isNegation(one) ? valuesIn(one) : []));
    const values = [...new Set([...spelt, "any"])].filter((value) => same.every((matcher) => admits(matcher, value)));
    sets = sets.flatMap((set) => values.map((value) => ({ ...set, [name]: value }))).slice(0, MOST_MADE_UP);
  }
  return sets;
}

function alertsWith({ services }: ServicesConfig, given: Labels): Alert[] {
  const labels = { ...entryOf(services, given.service)?.labels, ...given };
  return (labels.severity ? [labels.severity] : ["critical", "warning"]).map((severity) => ({
    ...{ identity: "", status: "firing", name: labels.alertname ?? "Any" },
    ...{ severity: severityOf(severity), labels },
  }));
}

/** A very broad window concerns every route and service that it does not rule out. */
export function foreseenTargets(
  config: RoutingConfig,
  matchers: Matcher[],
  { isBroad, hasHistory }: { isBroad: boolean; hasHistory: boolean },
): string[] {
  const owners = [
    ...Object.values(config.alert_routes).map((route) => route.matchers),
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
