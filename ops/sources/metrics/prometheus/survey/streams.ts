import { distinctBy, grouped } from "../../../../../core/util/collections.ts";
import { added, type Series, scaled } from "../../../../analysis/series.ts";
import type { Recognised } from "../../../../diagnosis/topology/family.ts";
import { CallGraph, type Edge } from "../../../../diagnosis/topology/graph.ts";
import { failureTest, OUTCOME_LABELS } from "../../../../diagnosis/topology/outcomes.ts";
import type { Labels } from "../toolkit/labels.ts";
import type { LabelledSeries } from "../toolkit/reader.ts";
import { type Answer, glance, type Item, read } from "./focus.ts";
import { groupingOf } from "./grouping.ts";
import { type Ends, endsOf, failureQueries, labelsNaming, timeQueries } from "./request-queries.ts";
import type { Scope } from "./scope.ts";

export type Requests = Recognised<"requests">;
export type Amount = "failures" | "seconds";

/** Requests per second, and what they amount to per second: failures, or seconds spent. */
export interface Load {
  requests: Series;
  amount: Series;
}

/** One family's requests to a service: all of them, or one caller's. */
export interface Stream extends Load, Ends, Item {
  /** False where nothing tells a failure from a success. */
  isJudged: boolean;
}

export type Streams = Answer<Stream> & { family: Requests; amount: Amount };

/** A glance stirs at a change of this factor, or at twice the failures. */
const STIRRING_FACTOR = 1.2;
/** More than of other metrics, since they are summed by service, and a glance can miss what matters most. */
const FEW_SERIES = 400;

export const requestFamilies = ({ topology }: Scope): Requests[] =>
  topology.families.filter((family) => family.shape === "requests");

/** How to ask for a family's load, and how to add the answers up by any key. */
export function loadQuestion(family: Requests, amount: Amount) {
  const [failing, timed] = [failureQueries(family), timeQueries(family)];
  const outcomes = [...OUTCOME_LABELS, ...(family.outcome ?? [])];
  const isFailure = failureTest(family);

  function amountOf(requests: Series, counted: LabelledSeries[], others: LabelledSeries[]): Series {
    const nothing = scaled(requests, 0);
    if (amount === "seconds") {
      const time = scaled(added(others), 1 / timed.unitsPerSecond / (timed.isMean ? others.length : 1));
      return timed.isMean ? scaled(time, requests.values) : time;
    }
    if (failing.countsSuccesses) return added([requests, scaled(added(others), -1)]);
    return added([nothing, ...others, ...counted.filter(({ labels }) => isFailure(labels))]);
  }

  /** A series may count under several keys. */
  function loadsBy(answers: LabelledSeries[][], keysOf: (labels: Labels) => string[]) {
    const [counts = [], ...others] = answers;
    const byKey = (rows: LabelledSeries[]) =>
      grouped(
        rows.flatMap((row) => keysOf(row.labels).map((key) => ({ key, row }))),
        ({ key }) => key,
      );
    const rest = byKey(others.flat());
    return [...byKey(counts)].map(([key, own]) => {
      const [counted = [], more = []] = [own, rest.get(key) ?? []].map((some) => some.map(({ row }) => row));
      const isOfSuccesses = amount === "failures" && !family.count && !family.duration;
      const requests = added(isOfSuccesses ? [...counted, ...more] : counted);
      const tellsFailures = others.length > 0 || counted.some(({ labels }) => outcomes.some((name) => labels[name]));
      const rows = counted.map(({ labels }) => labels);
      const isJudged = amount === "seconds" ? more.length > 0 : tellsFailures;
      return { key, rows, requests, amount: amountOf(requests, counted, more), isJudged };
    });
  }
  const queries = (amount === "seconds" ? timed : failing).queries;
  return { queries, outcomes: amount === "failures" ? outcomes : [], loadsBy };
}

/** What a service counts of its callers' requests is both its own whole and each caller's part. */
export function keysOf(family: Requests, ends: Ends | undefined): string[] {
  if (!ends) return [];
  const { service, namespace, caller } = ends;
  const parts = [
    ...(family.side === "sent" ? [] : [{ service, namespace }]),
    ...(caller ? [{ service, namespace, caller }] : []),
  ];
  return parts.map((part) => JSON.stringify(part));
}

function questionFor(scope: Scope, family: Requests, amount: Amount) {
  const { queries, outcomes, loadsBy } = loadQuestion(family, amount);
  const naming = labelsNaming(family);
  const endsIn = (labels: Labels) => endsOf(family, labels, scope.names);
  return {
    ...{ queries, naming, metrics: family.metrics, stir, few: FEW_SERIES },
    by: groupingOf(scope.topology, family.metrics, [...naming, ...outcomes], endsIn),
    itemsOf: (answers: LabelledSeries[][]) =>
      loadsBy(answers, (labels) => keysOf(family, endsIn(labels)))
        .filter(({ requests }) => requests.values.some((rate) => rate > 0) || family.side !== "sent")
        .map((load): Stream => ({ ...load, ...(JSON.parse(load.key) as Ends) })),
  };
}

/** Of each family that has such figures. With a service, that is what it served, what it sent, and what was sent to it. */
export function readStreams(scope: Scope, amount: Amount): Promise<Streams[]> {
  const asked = requestFamilies(scope).map((family) => ({ family, question: questionFor(scope, family, amount) }));
  return Promise.all(
    asked
      .filter(({ question }) => question.queries.length > 0)
      .map(async ({ family, question }) => ({
        family,
        amount,
        ...(await read(scope, question, () => relatedTo(scope))),
      })),
  );
}

function stir({ requests, amount }: Stream): number {
  const [[then = 0, now = 0], [spentThen = 0, spentNow = 0]] = [requests.values, amount.values];
  const swing = Math.abs(Math.log((now || 0.001) / (then || 0.001)));
  const worsening = Math.log(spentNow / now / (spentThen / then || 0.001));
  const stirs = [worsening, swing / 2].filter((change) => change >= Math.log(STIRRING_FACTOR));
  return Math.max(0, ...stirs) * Math.log1p(Math.max(then || 0, now || 0));
}

/** Who was calling whom, now or in normal times. */
export async function readCalls(scope: Scope): Promise<Edge[]> {
  const calling = requestFamilies(scope).filter(({ side, caller }) => side === "sent" || caller);
  const streams = await Promise.all(calling.map((family) => glance(scope, questionFor(scope, family, "failures"))));
  return callsIn(streams.flat());
}

export const callsIn = (streams: Stream[]): Edge[] =>
  distinctBy(streams, ({ caller, service }) => `${caller}\n${service}`).flatMap((first) =>
    first.caller ? [[first.caller, first.service] satisfies Edge] : [],
  );

/** What the alerting service needs, and who else calls those. Undefined where no graph has it. */
export async function relatedTo(scope: Scope): Promise<Set<string> | undefined> {
  const graph = scope.alerting ? new CallGraph(await readCalls(scope)) : undefined;
  if (!scope.alerting || !graph?.has(scope.alerting)) return undefined;
  const needed = graph.neededBy(scope.alerting);
  return new Set([...needed].flatMap((service) => [service, ...graph.callersOf(service)]));
}
