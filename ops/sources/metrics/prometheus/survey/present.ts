import type { Flow } from "../../../../../core/tools/signs.ts";
import { grouped } from "../../../../../core/util/collections.ts";
import { type Series, valuesWithin } from "../../../../analysis/series.ts";
import { mean } from "../../../../analysis/stats.ts";
import type { Quantity } from "../../../../diagnosis/signals/quantity.ts";
import { namesAService, subjectOf } from "../../../../labels/subject.ts";
import type { Labels } from "../toolkit/labels.ts";
import type { Answer } from "./focus.ts";
import type { Place } from "./levels.ts";
import type { Scope } from "./scope.ts";
import type { Stream, Streams } from "./streams.ts";

/** A series' key, and where it stands now. NaN where that is unknown. */
export type Present = [series: string, level: number];

/** A fault that lets up for a minute is not over. */
const PRESENT_SECONDS = 600;
/** With fewer requests than this, a calm figure clears nothing. */
export const ENOUGH_REQUESTS = 30;

export const everyOneIn = <One>(answers: Pick<Answer<One>, "close" | "calm" | "leftOut">[]): One[] =>
  answers.flatMap(({ close, calm, leftOut }) => [...close, ...calm, ...leftOut]);

/** The same on any day. A pod is replaced by its like, so it has no part in it, whereas a machine is not. */
export function seriesKey(what: string, { service, instance, namespace, labels = {} }: Place & { labels?: Labels }) {
  const own = subjectOf(labels).pod ? (labels.exported_container ?? labels.container) : instance;
  return [what, namespace, service, own, labels.mountpoint].filter(Boolean).join(" ");
}

export const streamKey = (measure: Flow["measure"], { family }: Streams, { key }: Stream): string =>
  `${measure} ${family.name} ${key}`;

const meanOver = (seconds: number, series: Series, { window }: Scope) =>
  mean(valuesWithin(series, window.to - seconds, window.to));

export const presentLevels = <One extends Place & Series>(
  scope: Scope,
  quantity: Quantity | ((one: One) => Quantity),
  answers: Answer<One>[],
): Present[] =>
  everyOneIn(answers).map((one) => [
    seriesKey(("title" in quantity ? quantity : quantity(one)).title.en, one),
    meanOver(PRESENT_SECONDS, one, scope),
  ]);

/** A quiet service is measured by its latest requests, and no earlier ones, which may be from before its fault. */
export function presentOf(scope: Scope, { requests, amount, isJudged }: Stream, measure: Flow["measure"]): number {
  const perSecond = meanOver(PRESENT_SECONDS, requests, scope);
  if (measure === "traffic" || Number.isNaN(perSecond)) return perSecond;
  if (!isJudged) return Number.NaN;
  const isBusy = PRESENT_SECONDS * perSecond >= ENOUGH_REQUESTS;
  const seconds = isBusy ? PRESENT_SECONDS : scope.window.to - startOfEnough(requests);
  return meanOver(seconds, amount, scope) / meanOver(seconds, requests, scope);
}

/** The time of the latest point from which there were enough requests, or NaN. */
function startOfEnough({ times, values }: Series): number {
  const step = (times[1] ?? 0) - (times[0] ?? 0);
  let count = 0;
  for (let at = times.length - 1; at >= 0; at--) {
    count += step * (values[at] || 0);
    if (count >= ENOUGH_REQUESTS) return times[at] ?? Number.NaN;
  }
  return Number.NaN;
}

export const presentFlows = (scope: Scope, answers: Streams[], measure: Flow["measure"]): Present[] =>
  answers.flatMap((streams) =>
    everyOneIn([streams]).map((one): Present => [streamKey(measure, streams, one), presentOf(scope, one, measure)]),
  );

/** The worst of the pods that share a key speaks for them. */
export function levelsOf(all: Present[]): Record<string, number> {
  const known = all.filter(([, level]) => Number.isFinite(level));
  return Object.fromEntries(
    [...grouped(known, ([key]) => key)].map(([key, same]) => [
      key,
      Number(Math.max(...same.map(([, level]) => level)).toPrecision(4)),
    ]),
  );
}

/** The names that stand only for a machine or a scrape job. What has no labels is a stream of requests to a service. */
export function notServicesAmong({ names }: Scope, all: (Place & { labels?: Labels; host?: boolean })[]): string[] {
  const isOfService = ({ service, seenBy, labels, host }: (typeof all)[number]) =>
    names.servers.has(service) || (!host && (!labels || seenBy !== undefined || namesAService(labels)));
  return [...grouped(all, ({ service }) => service)].flatMap(([name, own]) => (own.some(isOfService) ? [] : name));
}
