import { distinctBy } from "../../../core/util/collections.ts";
import { compilePattern } from "../../../core/util/pattern.ts";
import { type Family, type FamilyOf, type Recognised, splitSelector } from "./family.ts";
import { KNOWN_LEVELS } from "./known-levels.ts";
import { KNOWN_REQUESTS } from "./known-requests.ts";
import { isOutcomeLabel } from "./outcomes.ts";
import { familiesByShape, type Inventory } from "./shapes.ts";

/**
 * Runtimes, the control plane and monitoring itself. They have hundreds of metrics in the shapes that are sought, and
 * what matters of them is known by name.
 */
export const BACKGROUND =
  "(go|process|python|nodejs|jvm|dotnet|ruby|system|node|windows|container|machine|kube|kubelet|kubeproxy|kubernetes|apiserver|apiextensions|aggregator|authentication|authorization|scheduler|workqueue|rest_client|controller_runtime|storage_operation|etcd_debugging|csi|prober|scrape|probe|prometheus|promhttp|alertmanager|thanos|grafana|loki|promtail|tempo|cortex|otelcol|net_conntrack|logback|log4j2|ALERTS|coredns|istio|pilot|envoy|haproxy|traefik|nginx_ingress_controller|dubbo|traces|dutyroom)([_.].*)?|.*_exporter_.*|(pg|mysql|redis)_up|up";
const IN_BACKGROUND = new RegExp(`^(${BACKGROUND})$`);

export const isBackground = (metric: string): boolean => IN_BACKGROUND.test(metric) || metric.includes(":");

const SELECTORS = ["count", "time", "mean", "in_flight", "successes", "metric", "used", "free", "limit"] as const;

const KNOWN: [string, Family][] = [
  ...Object.entries(KNOWN_REQUESTS).map(([name, family]): [string, Family] => [name, { shape: "requests", ...family }]),
  ...Object.entries(KNOWN_LEVELS),
];

type Selectors = Partial<Record<(typeof SELECTORS)[number] | "duration", string>> & { failures?: string[] };

/** Every selector of a family. */
export function selectorsOf(family: Family): string[] {
  const { duration, failures = [], ...given }: Selectors = family.shape === "ignored" ? {} : family;
  return [...(duration ? [duration] : []), ...failures, ...SELECTORS.flatMap((role) => given[role] ?? [])];
}

/** Every metric that a family names. */
export function namesSought(configured: Record<string, Family>): string[] {
  const families = [...Object.values(configured), ...KNOWN.map(([, family]) => family)];
  const names = families.flatMap((family) => {
    const timed = family.shape === "requests" && family.duration ? [splitSelector(family.duration).metric] : [];
    const parts = timed.flatMap((name) => [`${name}_sum`, `${name}_count`]);
    return [...parts, ...selectorsOf(family).map((selector) => splitSelector(selector).metric)];
  });
  return [...new Set(names)];
}

/** A team's own families first, then the well-known ones, then whatever has a shape. Each metric is claimed once. */
export function recognise(inventory: Inventory, configured: Record<string, Family>): Recognised[] {
  const ignored = Object.values(configured).flatMap((family) =>
    family.shape === "ignored" ? compilePattern(family.names) : [],
  );
  const left = new Map([...inventory].filter(([name]) => !ignored.some((names) => names.fits(name))));
  function claim(by: Recognised["by"], families: [string, Family][]): Recognised[] {
    const spellings = new Map([...left.keys()].map((name) => [name.replaceAll(".", "_"), name]));
    const found = families.flatMap(([name, family]) => {
      const present = family.shape === "ignored" ? undefined : asHeld(family, spellings, inventory);
      return present ? [{ ...present, name, by }] : [];
    });
    for (const metric of found.flatMap(({ metrics }) => metrics)) left.delete(metric);
    return found;
  }
  const own = claim("config", Object.entries(configured));
  const named = claim(
    "name",
    KNOWN.filter(([name]) => !Object.hasOwn(configured, name)),
  );
  const shaped = claim("shape", familiesByShape(new Map([...left].filter(([name]) => !isBackground(name)))));
  return [...own, ...withoutLesser(named), ...shaped];
}

/** Variants of one family share a counter, and the one whose durations are there too reads the most. */
function withoutLesser(families: Recognised[]): Recognised[] {
  const keyOf = (family: Recognised) =>
    family.shape === "requests" ? `${family.count ?? family.name} ${family.side} ${family.in_flight}` : family.name;
  const fullestFirst = families.toSorted((a, b) => b.metrics.length - a.metrics.length);
  const kept = distinctBy(fullestFirst, keyOf);
  return families.filter((family) => kept.includes(family));
}

/** The family with only the metrics that are there, as they are spelt there. Undefined if that leaves too little. */
function asHeld(family: FamilyOf<Recognised["shape"]>, spellings: Map<string, string>, inventory: Inventory) {
  const metrics = new Set<string>();
  function held(selector: string | undefined, suffix = ""): string | undefined {
    const { metric, match } = splitSelector(selector ?? "");
    const name = spellings.get(`${metric}${suffix}`.replaceAll(".", "_"));
    if (name) metrics.add(name);
    return name && (match ? `${name}{${match}}` : name);
  }
  const given: Selectors = family;
  const roles = SELECTORS.flatMap((role) => (given[role] ? [[role, held(given[role])] as const] : []));
  if (family.shape !== "requests") {
    const isWhole = roles.every(([, selector]) => selector);
    return isWhole ? { ...family, ...Object.fromEntries(roles), metrics: [...metrics] } : undefined;
  }

  const { duration, failures = [] } = family;
  const isNative = inventory.get(spellings.get(splitSelector(duration ?? "").metric.replaceAll(".", "_")) ?? "");
  const timed = isNative?.isNativeHistogram ? held(duration) : held(duration, "_sum") && held(duration, "_count");
  const present = { ...family, ...Object.fromEntries(roles), duration: timed };
  // A relabelling may have dropped all of a histogram but its count.
  if (duration && !timed) present.count ??= held(duration, "_count");
  if (!present.count && !timed && (family.count || !present.successes)) return undefined;
  const samples = [...metrics].flatMap((name) => inventory.get(name)?.samples ?? []);
  const outcome = family.outcome ?? samples.flatMap(({ labels }) => Object.keys(labels).filter(isOutcomeLabel));
  return {
    ...present,
    outcome: [...new Set(outcome)],
    // A counter of failures is often born with the first of them, so it is asked for though it is not there yet.
    failures: failures.map((selector) => held(selector) ?? selector),
    metrics: [...metrics],
  };
}
