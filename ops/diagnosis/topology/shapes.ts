import type { SignKind } from "../../../core/tools/signs.ts";
import { grouped } from "../../../core/util/collections.ts";
import { isOfCloud } from "../../labels/cloud.ts";
import type { Labels } from "../../labels/subject.ts";
import { cloudFamily } from "./cloud.ts";
import type { Family } from "./family.ts";
import { CALLEE_LABELS } from "./known-requests.ts";
import { isOutcomeLabel } from "./outcomes.ts";

/** What a Prometheus holds under one name. */
interface Metric {
  series: number;
  /** A few of its series, the highest first. */
  samples: { labels: Labels; value: number }[];
  isNativeHistogram?: boolean;
}

export type Inventory = Map<string, Metric>;

const anyOf = (words: string) => new RegExp(`(^|[_.:])(${words})($|[_.:])`, "i");

export const OF_TIME = anyOf("(milli|micro|nano)?seconds|ms|millis|duration|latency|time|rt");
const COUNTER = /[_.](total|count)$/;
const CUMULATIVE = /[_.](total|count|sum|bucket|created|info)$/;
const FAILURE = "errors?|fail(?:ed|ures?|s)|timeouts?|exceptions|rejected|rejections|dropped|refused";
const SUCCESS = "success(?:es|ful)?|succeeded";
const SAYS_OUTCOME = new RegExp(`^(${SUCCESS}|ok|failed|failure)$`, "i");
const OUTGOING = anyOf(
  "client|driver|db|outbound|outgoing|egress|upstream|downstream|external|dependency|backend|remote|proxy",
);
/** These name a callee whatever the metric is called. The others may as well be the service's own host or a supplier. */
const SURELY_CALLEE = /_service$|^(callee|dependency|upstream|downstream|destination|peer)$/;
export const QUEUE_LABELS = ["queue", "queue_name", "topic", "stream", "stream_name", "subscription", "channel"];
const CONSUMER_LABELS = ["consumer", "consumer_name", "group"];

const WAITING = anyOf(
  "backlog|lag|pending|queued|enqueued|waiting|waiters|unacked|unprocessed|outstanding|behind|oldest|depth|queues?_(length|len|size|count|messages|latency|jobs)",
);
const WELL = /[_.](up|healthy|health|health_status|ready|available|alive|connected|reachable|online|ok)$/;
const BAD_STATES = "failed|error|down|dead|unhealthy|critical|offline|faulted";

const ROLES = {
  used: /^(used|usage|use|active|busy|inuse|current|open|allocated|acquired|borrowed|connected|running|inflight|out)$/,
  limit: /^(max|maximum|limit|capacity|size|total|quota)$/,
  free: /^(free|available|remaining)$/,
  filler: /^(in|checked|flight|config|configured|count|num|number|of)$/,
};

/** The first that fits a name says what it runs out of. */
const KINDS: [SignKind, RegExp][] = [
  ["replication", anyOf("replication|replica|replset|slave")],
  ["threads", anyOf("threads?|threadpool|workers?|executors?|goroutines|processes")],
  ["pool", anyOf("pools?")],
  ["file_descriptors", anyOf("fds?|files?|descriptors?|handles")],
  ["connections", anyOf("connections?|conns?|sessions?|sockets?|clients")],
  ["memory", anyOf("memory|mem|heap")],
  ["disk", anyOf("disks?|storage|volume|filesystem")],
];

const kindOf = (name: string) => KINDS.find(([, words]) => words.test(name))?.[0];
const labelsOf = (metric?: Metric) => [...new Set(metric?.samples.flatMap(({ labels }) => Object.keys(labels)))];
const isOfFlags = ({ samples }: Metric) => samples.every(({ value }) => value === 0 || value === 1);
const outcomeLabelsOf = (metric?: Metric) =>
  labelsOf(metric).filter(
    (name) => isOutcomeLabel(name) || metric?.samples.some(({ labels }) => SAYS_OUTCOME.test(labels[name] ?? "")),
  );
const among = (wanted: string[], has: string[]) =>
  wanted.flatMap((name) => has.filter((label) => label.replaceAll(".", "_") === name));

/** What metrics that no known family claims look like, under the name of each one's chief metric. */
export function familiesByShape(unclaimed: Inventory): [string, Family][] {
  const relayed = [...unclaimed].flatMap(([metric, held]): [string, Family][] => {
    const family = isOfCloud(metric) ? cloudFamily(metric, labelsOf(held)) : undefined;
    return family ? [[metric, family]] : [];
  });
  const left = new Map([...unclaimed].filter(([metric]) => !isOfCloud(metric)));
  const take = (finder: (left: Inventory) => Found[]) =>
    finder(left).map(({ family, metrics }): [string, Family] => {
      for (const metric of metrics) left.delete(metric);
      return [metrics[0] ?? "", family];
    });
  return [
    ...[timings, outcomes, limits, backlogs, healthGauges, stateGauges, failureCounters].flatMap(take),
    ...relayed,
  ];
}

interface Found {
  family: Family;
  metrics: string[];
}

function sideOf(name: string, labels: string[]) {
  const callee = among(CALLEE_LABELS, labels);
  const isSent = callee.some((label) => OUTGOING.test(name) || SURELY_CALLEE.test(label));
  return isSent ? { side: "sent" as const, service: callee } : {};
}

/** A sum and count pair, or a native histogram. */
function timings(left: Inventory): Found[] {
  return [...left].flatMap(([name, metric]) => {
    const duration = metric.isNativeHistogram ? name : /^(.*)[_.]count$/.exec(name)?.[1];
    const sum = name.replace(/count$/, "sum");
    if (!duration || !OF_TIME.test(duration) || !left.has(sum)) return [];
    const labels = labelsOf(metric);
    const outcome = outcomeLabelsOf(metric);
    return { family: { shape: "requests", duration, outcome, ...sideOf(name, labels) }, metrics: [name, sum] };
  });
}

/** A counter with an outcome label, or with a counter of its failures or of its time beside it. */
function outcomes(left: Inventory): Found[] {
  const stemOf = (name: string) =>
    name.replace(
      new RegExp(
        `[_.](${FAILURE}|${SUCCESS}|requests?|calls?|total|count|processed|received|attempts|time|seconds)(?=$|[_.])`,
        "g",
      ),
      "",
    );
  const isOfSummary = (name: string) => name.endsWith("count") && left.has(name.replace(/count$/, "sum"));
  const counters = [...left.keys()].filter(
    (name) => (COUNTER.test(name) && !isOfSummary(name)) || /[_.](requests|responses|calls)$/.test(name),
  );
  const failing = grouped(
    [...left.keys()].filter((name) => anyOf(FAILURE).test(name)),
    stemOf,
  );
  const timing = grouped(
    [...left.keys()].filter((name) => /time_seconds(_total)?$|seconds_total$/.test(name)),
    stemOf,
  );
  const isOfSuccesses = (name: string) => Number(anyOf(SUCCESS).test(name));
  const claimed = new Set<string>();
  return counters
    .sort((a, b) => isOfSuccesses(a) - isOfSuccesses(b))
    .flatMap((count) => {
      if (anyOf(`${FAILURE}|bytes`).test(count) || OF_TIME.test(count)) return [];
      const labels = labelsOf(left.get(count));
      const outcome = outcomeLabelsOf(left.get(count));
      const unclaimed = (alike: typeof failing) =>
        (alike.get(stemOf(count)) ?? []).filter((name) => !claimed.has(name));
      const [failures, [time]] = [outcome.length > 0 ? [] : unclaimed(failing), unclaimed(timing)];
      if (outcome.length + failures.length === 0 && !time) return [];
      const metrics = [count, ...failures, ...(time ? [time] : [])];
      for (const metric of metrics) claimed.add(metric);
      const counted = isOfSuccesses(count) && failures.length > 0 ? { successes: count } : { count };
      return { family: { shape: "requests", ...counted, outcome, failures, time, ...sideOf(count, labels) }, metrics };
    });
}

/** Names that differ only in a word for use and a word for the limit. */
function limits(left: Inventory): Found[] {
  const gauges = [...left.keys()].flatMap((name) => {
    const words = name.toLowerCase().split(/[_.:]/);
    const has = (role: RegExp) => words.some((word) => role.test(word));
    const stem = words.filter((word) => !Object.values(ROLES).some((role) => role.test(word)));
    // "pool_max_open" is a limit and "pool_active_size" is not.
    const isLimit = has(/^(max|maximum|limit|capacity)$/) || (has(ROLES.limit) && !has(ROLES.used) && !has(ROLES.free));
    const role = isLimit ? "limit" : has(ROLES.free) ? "free" : has(ROLES.used) ? "used" : "plain";
    const isCounter = CUMULATIVE.test(name) && !/[_.](total|count)$/.test(name);
    const key = [...new Set(stem.map((word) => word.replace(/s$/, "")))].sort().join();
    return OF_TIME.test(name) || isCounter ? [] : [{ name, role, key, isSure: !/(size|total)$/.test(name) }];
  });
  return [...grouped(gauges, ({ key }) => key).values()].flatMap((alike): Found[] => {
    const first = (role: string) =>
      alike.find((one) => one.role === role && one.isSure) ?? alike.find((one) => one.role === role);
    const [limit, free] = [first("limit"), first("free")];
    const used =
      first("used") ??
      (limit?.isSure ? (first("plain") ?? alike.find((one) => /size$/.test(one.name) && one !== limit)) : undefined);
    const pair =
      used && limit
        ? { used: used.name, limit: limit.name }
        : { used: used?.name, limit: limit?.name, free: free?.name };
    const metrics = Object.values(pair).flatMap((name) => name ?? []);
    const [one, other] = metrics.map((name) => labelsOf(left.get(name)));
    if (!one || !other) return [];
    const each = one.filter((label) => other.includes(label));
    return [{ family: { shape: "usage", ...pair, each, kind: kindOf(metrics.join("_")) }, metrics }];
  });
}

function backlogs(left: Inventory): Found[] {
  return [...left].flatMap(([metric, held]) => {
    if (!WAITING.test(metric) || /[_.](total|sum|created|info|max|limit|capacity)$/.test(metric)) return [];
    const labels = labelsOf(held);
    const [queue, service] = [among(QUEUE_LABELS, labels), among(CONSUMER_LABELS, labels)];
    const kind = queue.length > 0 ? undefined : kindOf(metric);
    return { family: { shape: "backlog", metric, kind, queue, service }, metrics: [metric] };
  });
}

function healthGauges(left: Inventory): Found[] {
  return [...left].flatMap(([metric, held]) => {
    if (!WELL.test(metric) || !isOfFlags(held)) return [];
    const labels = labelsOf(held);
    const service = among([...CALLEE_LABELS, "component"], labels).filter((label) => label !== "host");
    return { family: { shape: "health", metric, service, each: labels }, metrics: [metric] };
  });
}

/** A gauge with a series for each state, of which the present one is 1. */
function stateGauges(left: Inventory): Found[] {
  return [...left].flatMap(([name, held]) => {
    const labels = labelsOf(held);
    const [state] = among(["state", "status", "phase"], labels);
    if (!state || !/[_.](state|status|phase)$/.test(name) || !isOfFlags(held)) return [];
    const metric = `${name}{${state}=~"(?i)${BAD_STATES}"}`;
    return { family: { shape: "health", metric, when: `${metric} > 0`, each: labels }, metrics: [name] };
  });
}

const failureCounters = (left: Inventory): Found[] =>
  [...left.keys()]
    .filter((metric) => COUNTER.test(metric) && anyOf(FAILURE).test(metric))
    .map((metric) => ({ family: { shape: "events", metric, kind: kindOf(metric) }, metrics: [metric] }));
