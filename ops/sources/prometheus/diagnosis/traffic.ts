import type { Series } from "../../../analysis/series.ts";
import { sum } from "../../../analysis/stats.ts";
import {
  BY_INSTANCE,
  BY_SERVICE,
  firstLabel,
  instanceOf,
  type Labels,
  ofService,
  serviceOf,
} from "../toolkit/labels.ts";
import type { LabelledSeries } from "../toolkit/reader.ts";
import type { Window } from "../toolkit/window.ts";
import { CALLEE_LABELS, FAILURES, REQUESTS, type RequestConvention } from "./conventions.ts";
import { added, divided, groupBy, type Scope, type Subject } from "./scope.ts";
import type { Tally } from "./significance.ts";

/** Requests per second, and what they amount to per second: failures, or seconds spent. */
export interface Load {
  requests: Series;
  amount: Series;
}

export interface Flow extends Load, Subject {
  version?: string;
  /** Only for requests that the service sent. */
  callee?: string;
}

export type Call = Flow & { callee: string };

export interface Traffic {
  served: Flow[];
  sent: Call[];
}

export type Amount = "failures" | "seconds";

/** With a service, that is what it served, what it sent, and what was sent to it. */
export async function readTraffic(scope: Scope, amount: Amount): Promise<Traffic> {
  const [served, sent, others] = await Promise.all([
    readSide(scope, "served", amount),
    readSide(scope, "sent", amount),
    scope.service ? servingServices(scope) : [],
  ]);
  const known = new Set([scope.service, ...others, ...[...served, ...sent].map(({ service }) => service)]);
  const calls = sent.flatMap((flow) => (flow.callee ? [{ ...flow, callee: serviceAt(flow.callee, known) }] : []));
  const concerns = ({ service, callee }: Call) => !scope.service || [service, callee].includes(scope.service);
  return { served, sent: calls.filter(concerns) };
}

export const counterOf = ({ counter, duration }: RequestConvention): string => counter ?? `${duration}_count`;

async function servingServices({ reader }: Scope): Promise<string[]> {
  const counters = REQUESTS.filter(({ side }) => side === "served").map(counterOf);
  const found = await reader.aside().instant(`count by (${BY_SERVICE}) ({__name__=~"${counters.join("|")}"})`);
  return found.map(({ labels }) => serviceOf(labels));
}

export async function readSide(scope: Scope, side: RequestConvention["side"], amount: Amount): Promise<Flow[]> {
  const conventions = REQUESTS.filter((convention) => convention.side === side);
  const flows: Flow[] = [];
  for (const found of await Promise.all(conventions.map((convention) => read(scope, convention, amount)))) {
    // A mesh counts the same requests again, whereas a service's HTTP and gRPC requests are different ones.
    const counted = new Set(flows.map(({ service, callee }) => `${service} ${callee}`));
    flows.push(...found.flows.filter(({ service, callee }) => !found.mesh || !counted.has(`${service} ${callee}`)));
  }
  return flows;
}

/** The per-second rate of one of a convention's counters, under our labels. */
export function rateOf({ matcher, aliases = {} }: RequestConvention, counter: string, seconds: number): string {
  return Object.entries(aliases).reduce(
    (inner, [ours, theirs]) => `label_replace(${inner}, "${ours}", "$1", "${theirs}", "(.+)")`,
    `rate(${counter}${matcher ? `{${matcher}}` : ""}[${seconds}s])`,
  );
}

async function read({ reader, window, service }: Scope, convention: RequestConvention, amount: Amount) {
  const { side, duration, unitsPerSecond = 1, mesh } = convention;
  const calleeLabels = side === "sent" ? CALLEE_LABELS : [];
  const ask = (metric: string, more: string[] = []) => {
    const by = [BY_INSTANCE, "version", ...calleeLabels, ...more].join(", ");
    const query = `sum by (${by}) (${rateOf(convention, metric, window.rateSeconds)})`;
    return reader.range(side === "served" ? ofService(query, service) : query, window);
  };
  const subjectOf = (labels: Labels) => ({
    service: serviceOf(labels),
    instance: instanceOf(labels),
    version: labels.version,
    callee: firstLabel(labels, calleeLabels),
  });
  const keyOf = ({ labels }: LabelledSeries) => JSON.stringify(subjectOf(labels));

  let requests: LabelledSeries[];
  let amounts: LabelledSeries[];
  if (amount === "failures") {
    requests = await ask(counterOf(convention), Object.keys(FAILURES));
    amounts = requests.map((one) => scaled(one, isFailure(one.labels) ? 1 : 0));
  } else {
    [requests, amounts] = await Promise.all([ask(`${duration}_count`), ask(`${duration}_sum`)]);
    amounts = amounts.map((one) => scaled(one, 1 / unitsPerSecond));
  }
  const amountsByKey = groupBy(amounts, keyOf);
  const flows = [...groupBy(requests, keyOf)].map(
    ([key, parts]): Flow => ({
      ...subjectOf(parts[0]?.labels ?? {}),
      requests: added(parts),
      amount: added(amountsByKey.get(key) ?? []),
    }),
  );
  return { flows, mesh };
}

export const isFailure = (labels: Labels) =>
  Object.entries(FAILURES).some(([name, bad]) => bad.test(labels[name] ?? ""));

const scaled = (one: LabelledSeries, factor: number) => ({ ...one, values: one.values.map((value) => value * factor) });

/** "orders.shop.svc:8080" is the service "orders", if there is one. */
function serviceAt(address: string, known: Set<string | undefined>): string {
  const [first = address] = address.split(/[.:]/);
  return !known.has(address) && known.has(first) ? first : address;
}

export const together = (loads: Load[]): Load => ({
  requests: added(loads.map(({ requests }) => requests)),
  amount: added(loads.map(({ amount }) => amount)),
});

/** The share that failed, or the mean duration. */
export const perRequest = ({ amount, requests }: Load): Series => divided(amount, requests);

/** What a per-second rate adds up to from one time to another, both included. */
export function totalOf({ times, values }: Series, from: number, to: number): number {
  const step = (times[1] ?? 0) - (times[0] ?? 0);
  return step * sum(times.map((time, at) => (time >= from && time <= to && values[at]) || 0));
}

export const tallyOf = ({ requests, amount }: Load, from: number, to: number): Tally => ({
  requests: totalOf(requests, from, to),
  amount: totalOf(amount, from, to),
});

/** A rate spreads each request over its whole range, so a plain sum misses part of the newest ones. */
export function recentTallyOf(load: Load, from: number, to: number, window: Window): Tally {
  const [counted, last] = [tallyOf(load, from, to), tallyOf(load, window.to, to)];
  const unspread = (window.rateSeconds / window.step - 1) / 2;
  return { requests: counted.requests + unspread * last.requests, amount: counted.amount + unspread * last.amount };
}

export const byService = <One extends Flow>(flows: One[]) => [...groupBy(flows, ({ service }) => service)];

/** Each pair that had a request in the window, with all its instances together. */
export function edgesOf(sent: Call[]): (Load & { caller: string; callee: string })[] {
  return byService(sent)
    .flatMap(([caller, calls]) =>
      [...groupBy(calls, ({ callee }) => callee)].map(([callee, own]) => ({ caller, callee, ...together(own) })),
    )
    .filter(({ requests }) => requests.values.some((value) => value > 0));
}

export const callsOf = (sent: Call[]): [string, string][] =>
  edgesOf(sent).map(({ caller, callee }) => [caller, callee]);
