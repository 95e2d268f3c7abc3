import { MINUTE_MS, SECOND_MS } from "../../../../../core/util/clock.ts";
import { chunked, grouped } from "../../../../../core/util/collections.ts";
import { sum } from "../../../../analysis/stats.ts";
import { Setback } from "../../../../clients/rest-api.ts";
import type { Recognised } from "../../../../diagnosis/topology/family.ts";
import { RESOURCE_METRICS } from "../../../../diagnosis/topology/known-resources.ts";
import {
  BACKGROUND,
  isBackground,
  namesSought,
  recognise,
  selectorsOf,
} from "../../../../diagnosis/topology/recognise.ts";
import { type Inventory, OF_TIME } from "../../../../diagnosis/topology/shapes.ts";
import { escapeRegex, fill, LONGEST_QUERY, quote, select } from "../toolkit/labels.ts";
import type { Reader, Sample } from "../toolkit/reader.ts";

/** What one Prometheus holds, and what that means. */
export interface Topology {
  inventory: Inventory;
  families: Recognised[];
  /** The seconds between a counter's samples, which for a pushed one need not be those of any target. */
  intervals: Map<string, number>;
  /** Why a team's own families are not read. */
  refused: string[];
}

/** Fewer series are looked through anew for each alert, which takes no time worth saving. */
const WORTH_KEEPING_SERIES = 10_000;
const KEPT_MS = 10 * MINUTE_MS;
const SAMPLES = 3;
/** Each is a few queries for every alert. */
const MOST_BY_SHAPE = 60;
const MOST_NATIVE = 100;

const kept = new WeakMap<Reader["source"], { topology: Topology; jobs: string; at: number }>();

/** A large one is kept between alerts, for ten minutes or until a job comes or goes. */
export async function topologyOf(reader: Reader, readTargets: () => Promise<Sample[]>): Promise<Topology> {
  const jobsNow = async () => [...new Set((await readTargets()).map(({ labels }) => labels.job))].sort().join();
  const last = kept.get(reader.source);
  if (last && Math.abs(reader.now - last.at) * SECOND_MS < KEPT_MS && last.jobs === (await jobsNow()))
    return last.topology;

  const [inventory, { sound, refused }] = await Promise.all([takeInventory(reader), tryFamilies(reader)]);
  const families = withinReason(recognise(inventory, sound));
  const topology = { inventory, families, refused, intervals: await measureIntervals(reader, families, inventory) };
  const size = sum([...inventory.values()].map(({ series }) => series));
  if (size >= WORTH_KEEPING_SERIES && !reader.isIncomplete)
    kept.set(reader.source, { topology, jobs: await jobsNow(), at: reader.now });
  else kept.delete(reader.source);
  return topology;
}

/** A mistake in one of a team's families must not fail the queries of all the others. */
async function tryFamilies(reader: Reader) {
  const { id, families } = reader.source;
  const tried = await Promise.all(
    Object.entries(families).map(async ([name, family]) => {
      const when = family.shape === "health" && family.when ? [family.when] : [];
      const queries = [...selectorsOf(family).map((selector) => fill(select(selector), {})), ...when];
      try {
        await Promise.all(queries.map((query) => reader.instant(`count(${query})`)));
        return { name, family };
      } catch (error) {
        if (!isBadQuery(error)) throw error;
        return { name, refusal: `Correct [sources.${id}.families.${name}], which is left out. ${error.message}` };
      }
    }),
  );
  return {
    sound: Object.fromEntries(tried.flatMap(({ name, family }) => (family ? [[name, family]] : []))),
    refused: tried.flatMap(({ refusal }) => refusal ?? []),
  };
}

/** A name may be written with dots in place of any of its underscores. */
const anyOf = (names: string[]) =>
  `{__name__=~${quote(names.map((name) => escapeRegex(name).replace(/_|\\\./g, "[._]")).join("|"))}}`;

/** Leaves out buckets and the background, which are most of any Prometheus, but for the names that are known. */
async function takeInventory(reader: Reader): Promise<Inventory> {
  const known = [...namesSought(reader.source.families), ...RESOURCE_METRICS];
  const selectors = [
    anyOf(known.filter(isBackground)),
    `{__name__=~".+", __name__!~${quote(`.+[._]bucket|.+:.+|${BACKGROUND}`)}}`,
  ];
  const ask = async (aggregate: (selector: string) => string) =>
    (await Promise.all(selectors.map((selector) => reader.instant(aggregate(selector))))).flat();
  const [counts, highest] = await Promise.all([
    ask((selector) => `count by (__name__) (${selector})`),
    ask((selector) => `topk by (__name__) (${SAMPLES}, ${selector})`),
  ]);
  const samples = byName(highest, "__name__");
  const inventory: Inventory = new Map(
    counts.map(({ labels: { __name__: name = "" }, value }) => [
      name,
      { series: value, samples: samples.get(name) ?? [] },
    ]),
  );
  for (const [name, own] of await findNativeHistograms(reader, inventory)) {
    inventory.set(name, { series: inventory.get(name)?.series ?? 0, samples: own, isNativeHistogram: true });
  }
  return inventory;
}

/** Takes the name out of the labels. */
const byName = (samples: Sample[], label: string) =>
  new Map(
    [...grouped(samples, ({ labels }) => labels[label] ?? "")].map(([name, own]) => [
      name,
      own.map(({ labels: { [label]: _name, ...labels }, value }) => ({ labels, value })),
    ]),
  );

/** A few queries for many metrics, whose names its functions would otherwise drop. */
export async function askOfEach(reader: Reader, names: string[], query: (selector: string) => string) {
  const parts = names.map(
    (name) => `label_replace(${query(fill(select(name), {}))}, "of_metric", ${quote(name)}, "", "")`,
  );
  const atOnce = Math.max(
    1,
    Math.floor(LONGEST_QUERY / Math.max(...parts.map(({ length }) => length + " or ".length))),
  );
  const answers = await Promise.all(chunked(parts, atOnce).map((batch) => reader.instant(batch.join(" or "))));
  return byName(answers.flat(), "of_metric");
}

async function findNativeHistograms(reader: Reader, inventory: Inventory) {
  const names = [...inventory.keys()].filter((name) => OF_TIME.test(name) && !/[._](total|sum|count|max)$/.test(name));
  try {
    return await askOfEach(reader, names.slice(0, MOST_NATIVE), (one) => `topk(${SAMPLES}, histogram_count(${one}))`);
  } catch (error) {
    // A server that has no such histograms does not know the function either.
    if (isBadQuery(error)) return [];
    throw error;
  }
}

/** Those found by shape come in the order of their worth: requests, limits, backlogs, health, and lone failures. */
const withinReason = (families: Recognised[]): Recognised[] => [
  ...families.filter(({ by }) => by !== "shape"),
  ...[...grouped(families, ({ by, shape }) => (by === "shape" ? shape : ""))].flatMap(([shape, own]) =>
    shape ? own.slice(0, shape === "requests" ? MOST_BY_SHAPE / 2 : MOST_BY_SHAPE / 4) : [],
  ),
];

/** The last step of a counter, over its rate in that step, is the length of the step. The slower series decide. */
async function measureIntervals(reader: Reader, families: Recognised[], inventory: Inventory) {
  const counters = families
    .filter(({ shape }) => shape === "requests" || shape === "events")
    .flatMap(({ metrics }) => metrics.filter((name) => !inventory.get(name)?.isNativeHistogram).slice(0, 1));
  const measured = await askOfEach(
    reader,
    [...new Set(counters)],
    (one) => `quantile(0.9, idelta(${one}[5m]) / irate(${one}[5m]) > 0)`,
  );
  return new Map([...measured].map(([name, [first]]) => [name, Math.max(1, Math.round(first?.value ?? 0))]));
}

const isBadQuery = (error: unknown): error is Setback =>
  error instanceof Setback && error.outcome.status === "failed" && error.outcome.fault === "arguments";
