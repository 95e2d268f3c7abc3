import { type FamilyOf, type Recognised, splitSelector } from "../../../../diagnosis/topology/family.ts";
import { CALLEE_LABELS } from "../../../../diagnosis/topology/known-requests.ts";
import type { Names } from "../../../../diagnosis/topology/names.ts";
import { boundsOf, SERVED_LABELS } from "../../../../labels/subject.ts";
import { type Labels, select, without } from "../toolkit/labels.ts";

type Requests = Recognised<"requests">;

/** Who answers some requests, and who sends them where the labels say. */
export interface Ends {
  service: string;
  namespace?: string;
  caller?: string;
}

const UNITS_PER_SECOND = { s: 1, ms: 1e3, us: 1e6, ns: 1e9 };
const UNITS_IN_NAMES = { ms: /milli|[._]ms($|[._])/, us: /micro|[._]us($|[._])/, ns: /nano|[._]ns($|[._])/ };
/** What meshes and service graphs write for an end that they cannot see. */
const NOBODY = /^(unknown|user|PassthroughCluster|InboundPassthroughCluster.*|BlackHoleCluster|stats|admin)$/;
const CALLEE_NAMESPACE_LABELS = ["destination_service_namespace", "destination_workload_namespace", "dst_namespace"];

export const counterOf = ({ count, duration, successes = "" }: FamilyOf<"requests">): string =>
  count ?? duration ?? successes;

const calleeLabelsOf = ({ side, service }: Requests) => service ?? (side === "sent" ? CALLEE_LABELS : []);

/** Besides those of a subject. */
export const labelsNaming = (family: Requests): string[] => [
  ...calleeLabelsOf(family),
  ...(family.caller ?? []),
  ...(family.caller || family.side === "sent" ? CALLEE_NAMESPACE_LABELS : []),
];

const firstOf = (labels: Labels, names: string[] = []) =>
  names.find((name) => labels[name] && !NOBODY.test(labels[name]));

/** Undefined for a series outside the alert's bounds, or one that does not say whom it is about. */
export function endsOf(family: Requests, labels: Labels, names: Names): Ends | undefined {
  const isSent = family.side === "sent";
  const [calleeLabel, callerLabel] = [firstOf(labels, calleeLabelsOf(family)), firstOf(labels, family.caller)];
  const ofCallee = [calleeLabel, ...SERVED_LABELS, isSent && calleeLabel && "exported_namespace"];
  const counting = names.of(without(labels, ofCallee));
  const own = counting.service === "unknown" ? family.name : counting.service;
  if (!calleeLabel && (isSent || family.caller)) return undefined;

  const service = calleeLabel ? names.resolve(labels[calleeLabel] ?? "") : own;
  const caller = callerLabel
    ? names.resolve(labels[callerLabel] ?? "")
    : isSent && !family.caller?.some((name) => labels[name])
      ? own
      : undefined;
  const stated = labels[firstOf(labels, [...CALLEE_NAMESPACE_LABELS, "exported_namespace"]) ?? ""];
  const namespace = stated ?? (isSent ? names.namespaceOf(service, counting.namespace) : counting.namespace);
  const isAdmitted =
    names.admits(service, { ...boundsOf(counting), namespace }) && (!isSent || names.admits(caller ?? "", counting));
  if (!isAdmitted || (isSent && (!caller || caller === service))) return undefined;
  return { service, namespace, caller: caller === service ? undefined : caller };
}

const summed = (expression: string) => `sum(${expression}) $by`;
const rateOf = (selector: string) => summed(`rate(${select(selector)}[$rate])`);

/** A histogram's `count` or `sum`. A classic one's `duration` is its count, and a native one's is itself. */
function histogramRate(duration: string, part: "count" | "sum"): string {
  const { metric } = splitSelector(duration);
  if (/[._]count$/.test(metric)) return rateOf(duration.replace(metric, metric.replace(/count$/, part)));
  return summed(`histogram_${part}(rate(${select(duration)}[$rate]))`);
}

const requestRate = (family: Requests) =>
  family.duration && !family.count ? histogramRate(family.duration, "count") : rateOf(counterOf(family));

/** The rate of requests, and then that of each counter of failures, or else that of successes. */
export function failureQueries(family: Requests): { queries: string[]; countsSuccesses: boolean } {
  const { failures = [], successes, metrics } = family;
  const countsSuccesses = Boolean(successes) && !failures.some((one) => metrics.includes(splitSelector(one).metric));
  const others = successes && countsSuccesses ? [successes] : failures;
  return { queries: [requestRate(family), ...others.map(rateOf)], countsSuccesses };
}

/** The rate of requests, and then the time that they take: in all, or on average. None if they are not timed. */
export function timeQueries(family: Requests): { queries: string[]; isMean: boolean; unitsPerSecond: number } {
  const { duration, time, mean, in_flight, unit } = family;
  const { metric } = splitSelector(duration ?? time ?? mean ?? "");
  const named = (["ms", "us", "ns"] as const).find((one) => UNITS_IN_NAMES[one].test(metric));
  const unitsPerSecond = UNITS_PER_SECOND[unit ?? named ?? "s"];
  const timed = (...queries: string[]) => ({ queries, isMean: !duration && !time && !in_flight, unitsPerSecond });
  if (duration) return timed(histogramRate(duration, "count"), histogramRate(duration, "sum"));
  if (time) return timed(requestRate(family), rateOf(time));
  // Each request under way spends a second every second.
  if (in_flight) return timed(requestRate(family), summed(`avg_over_time(${select(in_flight)}[$rate])`));
  return mean ? timed(requestRate(family), `avg(${select(mean)}) $by`) : timed();
}

/** Only for a histogram. */
export function tailQuery({ duration }: Requests): string | undefined {
  if (!duration) return undefined;
  const { metric } = splitSelector(duration);
  const isClassic = /[._]count$/.test(metric);
  const buckets = select(duration.replace(metric, metric.replace(/count$/, "bucket")));
  return `histogram_quantile(0.99, sum(rate(${buckets}[$rate]))${isClassic ? " by (le)" : ""})`;
}
