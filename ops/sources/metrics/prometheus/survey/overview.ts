import type { Reading } from "../../../../../core/tools/signs.ts";
import { sum } from "../../../../analysis/stats.ts";
import { RESOURCE_METRICS } from "../../../../diagnosis/topology/known-resources.ts";
import { isBackground, selectorsOf } from "../../../../diagnosis/topology/recognise.ts";
import { fill, isPlainName, select } from "../toolkit/labels.ts";
import type { MetricsCall } from "../toolkit/tool.ts";
import { readConsumers } from "./consumers.ts";
import { type Scope, withScope } from "./scope.ts";
import { readCalls } from "./streams.ts";
import { askOfEach } from "./topology.ts";

const MOST_UNREAD = 20;
const MOST_COUNTERS_MEASURED = 200;

/** What a diagnosis makes of one Prometheus. */
export const overviewOf = (call: MetricsCall) => withScope({}, call, describe);

async function describe(scope: Scope) {
  const { inventory, families, refused } = scope.topology;
  const seriesIn = (metrics: string[]) => sum(metrics.map((metric) => inventory.get(metric)?.series ?? 0));
  const resources = RESOURCE_METRICS.filter((metric) => inventory.has(metric));
  const recognised = [
    ...families.map(({ name, shape, by, metrics }) => ({ name, shape, by, metrics })),
    ...(resources.length > 0 ? [{ name: "resources", shape: "usage", by: "name", metrics: resources } as const] : []),
  ];
  const [calls, consumes, unread] = await Promise.all([
    readCalls(scope),
    readConsumers(scope),
    busiestBut(new Set(recognised.flatMap(({ metrics }) => metrics)), scope),
  ]);
  // Where a store did not answer, a metric that is not seen is no mistake in the config.
  const mistakes = scope.reader.isIncomplete
    ? ["It answered only in part, so some of what it holds is missing here. Check its storage nodes."]
    : await mistakesIn(scope);
  const problem = [...refused, ...mistakes].join("\n") || undefined;
  const reading: Reading = { calls, consumes, runsOn: scope.names.runsOn, zones: scope.names.zones };
  return {
    families: recognised.map((family) => ({ ...family, series: seriesIn(family.metrics) })),
    unread,
    reading,
    problem,
  };
}

/** Prometheus takes these without complaint, and a diagnosis would only see less. */
async function mistakesIn({ reader, topology: { inventory, families, refused } }: Scope): Promise<string[]> {
  const { id, families: configured } = reader.source;
  if (inventory.size === 0) return ["It answers, but holds no metric that could be read. Check its targets."];
  const found = Object.entries(configured).map(async ([name, { shape }]) => {
    const table = `[sources.${id}.families.${name}]`;
    const family = families.find((one) => one.name === name);
    if (shape === "ignored" || refused.some((why) => why.includes(table))) return [];
    if (!family) return [`Prometheus lacks a metric of ${table}. Check their names.`];
    const outcomes = family.shape === "requests" ? (family.outcome ?? []).filter(isPlainName) : [];
    const needed = [
      ...selectorsOf(family)
        .filter((one) => one.includes("{"))
        .map((one) => fill(select(one), {})),
      ...outcomes.map((label) => fill(select(family.metrics[0] ?? ""), { match: `${label}!=""` })),
    ];
    const counts = await Promise.all(needed.map((selector) => reader.instant(`count(${selector})`)));
    return needed
      .filter((_, at) => counts[at]?.length === 0)
      .map((selector) => `Nothing fits ${selector} of ${table}. Check its labels.`);
  });
  return (await Promise.all(found)).flat();
}

/** Counters by their rates, and then gauges by their numbers of series. */
async function busiestBut(read: Set<string>, { reader, topology }: Scope) {
  const unread = [...topology.inventory]
    .filter(([metric]) => !read.has(metric) && !isBackground(metric) && !/[._](sum|created|info|max)$/.test(metric))
    .map(([metric, { series }]) => ({ metric, series }))
    .sort((a, b) => b.series - a.series);
  const counters = unread.flatMap(({ metric }) =>
    /[._](total|count)$/.test(metric) && !/bytes/.test(metric) ? metric : [],
  );
  const rates = await askOfEach(reader, counters.slice(0, MOST_COUNTERS_MEASURED), (one) => `sum(rate(${one}[10m]))`);
  return unread
    .map((one) => ({ ...one, perSecond: rates.get(one.metric)?.[0]?.value }))
    .sort((a, b) => (b.perSecond ?? 0) - (a.perSecond ?? 0))
    .slice(0, MOST_UNREAD);
}
