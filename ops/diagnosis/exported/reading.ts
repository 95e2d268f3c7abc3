import type { Flow, Reading, Sign, SignKind } from "../../../core/tools/signs.ts";
import { grouped } from "../../../core/util/collections.ts";
import { maxBy, mean, sum } from "../../analysis/stats.ts";
import { FAILING_SHARE } from "../signals/quantity.ts";
import { CONVINCING } from "../signals/shift.ts";
import { CallGraph, type Edge } from "../topology/graph.ts";
import { type Column, describeColumn } from "./columns.ts";

const PERCENTILE = /p\d\d|quantile|percentile|median|max/i;
const RESOURCES: [SignKind, RegExp][] = [
  ["cpu", /cpu|throttl/i],
  ["gc", /gc/i],
  ["memory", /mem|rss|heap|oom|swap/i],
  ["disk", /disk|fs|inode/i],
  ["crashing", /restart/i],
  ["backlog", /queue|backlog|lag/i],
];
/** What a signal is worth when it could as well be a consequence or a neighbour's doing. */
const CIRCUMSTANTIAL = 0.15;

/** A move has to be both unusual and large: memory that creeps up by 3% is the first but not the second. */
const strengthOf = ({ certainty, size }: Column) => certainty * size;

function signOf(column: Column, kind: SignKind, more: Partial<Sign> = {}): Sign {
  const says = describeColumn(column);
  return { kind, service: column.service, strength: strengthOf(column), says: { en: says, zh: says }, ...more };
}

/** What the checks of a Prometheus would have found in these columns. */
export function readingOf(columns: Column[], calls: Edge[]): Reading {
  const byService = grouped(columns, ({ service }) => service);
  const of = (service: string, ...kinds: Column["kind"][]) =>
    (byService.get(service) ?? []).filter(({ kind }) => kinds.includes(kind));
  const harms = (["latency", "errors"] as const).flatMap((measure) => {
    const all = [...byService.keys()].flatMap(
      (service) =>
        (measure === "latency"
          ? slownessIn(of(service, "latency"))
          : maxBy(of(service, "errors", "success"), strengthOf)) ?? [],
    );
    // Metrics with different names may have different units, and then only their strengths can be compared.
    const byMetric = grouped(all, ({ metric }) => metric);
    const [usual] = maxBy(byMetric, ([, same]) => same.length) ?? [];
    return all.map((column) => ({ measure, column, isComparable: column.metric === usual }));
  });
  const flowOf = (measure: Flow["measure"], { service, before, level, whole, certainty }: Column): Flow => ({
    ...{ service, measure, certainty, before: before / whole, now: level / whole },
    perSecond: of(service, "requests")[0]?.level,
  });
  const flows = [
    // An exporter that cannot tell how requests end may well write that none succeeds.
    ...harms.flatMap(({ measure, column, isComparable }) =>
      isComparable && (measure === "latency" || column.certainty > 0 || column.level < FAILING_SHARE * column.whole)
        ? flowOf(measure, column)
        : [],
    ),
    ...columns.flatMap((column) => (column.kind === "requests" ? flowOf("traffic", column) : [])),
  ];
  const signs = [
    ...harms.map(({ measure, column }) =>
      signOf(column, /^(up|healthy|ready)$/i.test(column.metric) ? "down" : measure),
    ),
    ...columns.flatMap((column) => sideSignOf(column, byService.get(column.service) ?? [])),
    ...slowLinks(new CallGraph(calls), columns, of),
  ];
  return { calls, flows, signs: signs.filter(({ strength }) => strength > 0) };
}

/** Averages add up along a chain of calls and percentiles do not. All are views of one thing, and have to agree. */
function slownessIn(columns: Column[]): Column | undefined {
  const chosen = columns.find(({ metric }) => !PERCENTILE.test(metric)) ?? maxBy(columns, ({ before }) => -before);
  return chosen && { ...chosen, certainty: (chosen.certainty + mean(columns.map(({ certainty }) => certainty))) / 2 };
}

function sideSignOf(column: Column, own: Column[]): Sign[] {
  const { kind, metric } = column;
  // With its limit unknown, only a manifold rise says that a resource is short.
  const strength = strengthOf(column) * column.size;
  if (kind === "resource")
    return [signOf(column, RESOURCES.find(([, words]) => words.test(metric))?.[0] ?? "saturation", { strength })];
  if (!["host", "activity", "other"].includes(kind)) return [];
  // A panel of one metric heads its columns with services alone, and then that metric is all there is to go by.
  const isAll = own.every((other) => other.kind === "other");
  return [signOf(column, "saturation", { strength: strengthOf(column) * (isAll ? 1 : CIRCUMSTANTIAL) })];
}

/** Time that callers wait and no callee spends is lost on the way, likeliest to the callee whose callers all wait. */
function slowLinks(
  graph: CallGraph,
  columns: Column[],
  of: (service: string, ...kinds: Column["kind"][]) => Column[],
): Sign[] {
  const worst = (service: string, kind: Column["kind"]) => {
    const column = kind === "resource" ? maxBy(of(service, kind), strengthOf) : slownessIn(of(service, kind));
    return column ? strengthOf(column) : 0;
  };
  const services = [...new Set(columns.map(({ service }) => service))];
  const rateOf = (service: string) => of(service, "requests")[0]?.before ?? 0;
  const waits = (callers: string[]) => callers.map((caller) => Math.min(1, worst(caller, "waiting") / CONVINCING));
  return services.flatMap((caller) => {
    const [waiting, callees] = [slownessIn(of(caller, "waiting")), graph.calleesOf(caller)];
    if (!waiting || waiting.certainty < CONVINCING / 2) return [];
    const lost = 1 - Math.max(worst(caller, "resource"), ...callees.map((callee) => worst(callee, "latency")));
    return callees.map((service) => {
      const agreement = mean(waits(graph.callersOf(service)));
      const explains = sum(waits(graph.callersOf(service))) / sum(waits(services));
      const says = `at ${caller}, ${describeColumn(waiting)}, though no callee is as slow inside`;
      // Of callees that fit alike, the busier has more say in its caller's percentiles.
      const busy = rateOf(service) / Math.max(...callees.map(rateOf)) || 0;
      const strength = Math.sqrt(strengthOf(waiting)) * lost * agreement * (0.9 + busy / 10);
      return { kind: "network", service, strength, explains: explains * 0.6, says: { en: says, zh: says } };
    });
  });
}
