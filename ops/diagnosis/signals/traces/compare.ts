import type { Reading } from "../../../../core/tools/signs.ts";
import { groupBy } from "../../../../core/util/collections.ts";
import { maxBy } from "../../../analysis/stats.ts";
import { offThread } from "../../../analysis/threads.ts";
import type { Alerted } from "../../topology/alert-argument.ts";
import { callGraph, ownerOf } from "./blame.ts";
import { deviations } from "./deviations.ts";
import { failures, outcomeOf } from "./failures.ts";
import { boundsByService, nearTo } from "./nearby.ts";
import { type Finding, inOrder, wellSampled } from "./rise.ts";
import { slowdowns } from "./times.ts";
import { type PackedTrace, type Span, type Trace, unpack } from "./trace.ts";
import type { Path } from "./turns.ts";
import { isFair, namePeers, operationOf, type Request, type Visit, visitsIn } from "./visits.ts";

const HANDLES_FAILURE = /error|exception|fallback/i;

/** The steps of each visit. A failure cuts a request short and a missing span looks as if it did, so neither counts. */
function pathsOf(requests: Request[]): Path[] {
  const showsFailure = failureTest(requests);
  return requests
    .filter(({ trace }) => trace.roots.length === 1 && !trace.spans.some(showsFailure))
    .flatMap((request) => request.visits.map((visit) => pathOf(request, visit)));
}

/** Not every failure sets a status. A handler that runs in most visits is only middleware, though. */
function failureTest(requests: Request[]): (span: Span) => boolean {
  const keyOf = ({ service, name }: Span) => `${service}\n${name}`;
  const visits = requests.flatMap((request) => request.visits);
  const handlers = groupBy(visits, ({ entry }) => entry.service).flatMap((own) => {
    const named = own.flatMap(({ spans }) => spans.filter(({ name }) => HANDLES_FAILURE.test(name)));
    return groupBy(named, keyOf).filter((same) => 2 * same.length < own.length);
  });
  const failed = new Set(handlers.flat());
  return (span) => span.error !== undefined || failed.has(span);
}

function pathOf(request: Request, visit: Visit): Path {
  const { service } = visit.entry;
  // Requests that were chosen alike can still be compared with one another.
  const among = isFair(request, visit) ? "" : request.soughtFor;
  const within = `${among}\n${service}\n${operationOf(visit.entry)}`;
  const steps = visit.steps.map(({ span, call, order }) => {
    const text = call ? `${call.callee} ${operationOf(call.server ?? span)}` : operationOf(span);
    return { key: `${within}\n${text}`, service, callee: call?.callee, text, order };
  });
  return { request: request.trace.id, timeMs: request.timeMs, steps, endOrder: visit.endOrder };
}

export interface TraceSample {
  /** Taken whatever their duration or outcome, from before the trouble and during it. */
  plain: PackedTrace[];
  /** More traces of the services that few requests reach. */
  rare: (PackedTrace & { soughtFor: string })[];
  /** The traces that a search for failures gave. */
  failed: PackedTrace[];
  /** By id, the plain traces that such a search would pass over, and how many it did pass over for each. */
  weights: Map<string, number>;
  /** The service that every trace goes through, if they were chosen so. */
  around?: string;
  alert?: Alerted;
  sinceMs: number;
}

export interface TraceComparison extends Required<Pick<Reading, "calls" | "consumes" | "runsOn">> {
  /** The strongest first. */
  findings: Finding[];
  /** The services with enough traces, both old and new, for no finding to mean something. */
  examined: string[];
  count: number;
}

/** @offThread */
export function compareTraces(sample: TraceSample): TraceComparison {
  const { plain, rare, failed, weights, around, alert, sinceMs } = sample;
  const traces = nearbyTraces([...plain, ...rare, ...failed], sample);
  const [plainIds, failedIds] = [plain, failed].map((some) => new Set(some.map(({ id }) => id)));
  const soughtFor = new Map(rare.map(({ id, soughtFor }) => [id, soughtFor]));
  const unbiased = traces.filter(({ id }) => plainIds?.has(id) || soughtFor.has(id));
  const requests = unbiased.map((trace): Request => {
    const sought = plainIds?.has(trace.id) ? undefined : soughtFor.get(trace.id);
    return { trace, timeMs: trace.root.startMs, visits: visitsIn(trace), soughtFor: sought };
  });
  const outcomes = traces.map(outcomeOf);
  const searched = outcomes.flatMap((outcome) => {
    const weight = weights.get(outcome.id);
    return failedIds?.has(outcome.id) ? [outcome] : weight ? [{ ...outcome, weight, origin: undefined }] : [];
  });
  const found = [
    ...slowdowns(requests, around),
    ...failures(outcomes.filter(({ id }) => plainIds?.has(id))),
    ...failures(searched),
    ...deviations(pathsOf(requests)),
  ];

  const places = traces.flatMap((trace) => trace.places);
  const [bounds, isNear] = [boundsByService(places), nearTo(alert, places)];
  const findings = groupBy(found, ({ kind, service }) => `${kind} ${service}`)
    .flatMap((same) => maxBy(same, ({ strength }) => strength) ?? [])
    .map((finding) => ({ ...finding, ...bounds.get(finding.service) }))
    .filter(isNear);
  const spans = traces.flatMap((trace) => trace.spans);
  return {
    findings: inOrder(findings),
    count: traces.length,
    examined: wellSampled(
      unbiased.map(({ root, spans }) => ({ timeMs: root.startMs, services: spans.map(ownerOf) })),
      sinceMs,
    ),
    calls: callGraph(traces),
    consumes: pairs(spans.map(({ service, queue }) => [service, queue])),
    runsOn: pairs(places.filter(isNear).map(({ service, node }) => [service, node])),
  };
}

export const compareOffThread = offThread(import.meta.url, compareTraces);

/** The oldest first. A trace belongs where the service that it was sought for is, or else where it began. */
export function nearbyTraces(packed: PackedTrace[], { around, alert }: Pick<TraceSample, "around" | "alert">): Trace[] {
  const everywhere = packed.flatMap(({ places }) => places);
  const isNear = nearTo(alert, everywhere);
  const traces = unpack(packed).filter(({ root, places }) => {
    const sought = places.some(({ service }) => service === around) ? around : root.service;
    return places.some((place) => place.service === sought && isNear(place));
  });
  namePeers(traces);
  return traces.sort((a, b) => a.root.startMs - b.root.startMs);
}

function pairs(all: [string, string | undefined][]): [string, string][] {
  const whole = all.flatMap(([one, other]): [string, string][] => (other ? [[one, other]] : []));
  return [...new Map(whole.map((pair) => [pair.join("\n"), pair])).values()];
}
