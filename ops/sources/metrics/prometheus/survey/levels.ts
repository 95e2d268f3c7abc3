import { grouped } from "../../../../../core/util/collections.ts";
import { pointsOf, type Series, valuesOf } from "../../../../analysis/series.ts";
import { median } from "../../../../analysis/stats.ts";
import { KNOWN_RESOURCES, type ResourceQuery } from "../../../../diagnosis/topology/known-resources.ts";
import { SERVED_LABELS } from "../../../../labels/subject.ts";
import { fill, firstLabel, type Labels, without } from "../toolkit/labels.ts";
import type { LabelledSeries } from "../toolkit/reader.ts";
import { type Answer, type Item, read } from "./focus.ts";
import { groupingOf } from "./grouping.ts";
import type { Scope } from "./scope.ts";
import { relatedTo } from "./streams.ts";

/** Whose a series is, and where that runs. */
export interface Place {
  service: string;
  instance?: string;
  namespace?: string;
  node?: string;
  zone?: string;
  /** The service whose metrics speak of it, if not itself. */
  seenBy?: string;
}

/** A gauge or a rate of one instance, or of one part of it. */
export interface Level extends Series, Item, Place {
  labels: Labels;
  /** Describes a machine. */
  host: boolean;
}

export type Resource = keyof typeof KNOWN_RESOURCES;

/** `naming` are the labels that name the service, if not its subject. Undefined outside the alert's bounds. */
export function placeOf({ names }: Scope, labels: Labels, naming: string[] = []): Place | undefined {
  const named = firstLabel(labels, naming);
  // Where a broker's series has a queue, that is its subject. Where a service's has one, it is only a part of its work.
  const subject = names.of(named ? without(labels, SERVED_LABELS) : labels);
  const service = named && named !== subject.node ? names.resolve(named) : (named ?? subject.service);
  // An agent on a node writes "shop/stock", and itself lives in another namespace.
  const stated = /^([\w-]+)\/[\w-]+$/.exec(named ?? "")?.[1];
  if (!names.admits(service, stated ? { ...subject, namespace: stated } : subject)) return undefined;
  const { instance, namespace, node, zone } = subject;
  return service === subject.service
    ? { service, instance, namespace, node, zone }
    : { service, seenBy: subject.workload && subject.service };
}

const containerOf = (labels: Labels) => labels.exported_container ?? labels.container;
const partOf = ({ service, instance }: Place, labels: Labels) => `${service} ${instance} ${labels.mountpoint}`;

export const sameInstance = (one: Level) => (other: Level) =>
  one.service === other.service && one.instance === other.instance && one.host === other.host;

/** From two points: by how many times it grew. */
export const growthOf = ({ values: [then = 0, now = 0] }: Series, leastFactor = 1.2): number =>
  now > leastFactor * (then || 0) ? Math.log1p(Math.min(100, now / (then || 0))) : 0;

const heldOf = ({ topology }: Scope, resource: Resource): ResourceQuery[] =>
  KNOWN_RESOURCES[resource].filter(({ metrics }) => metrics.every((metric) => topology.inventory.has(metric)));

function levelsIn(scope: Scope, rows: LabelledSeries[], host: boolean): Level[] {
  return rows.flatMap(({ labels, times, values }) => {
    // A function has dropped the metric's name, by which a machine's series is known.
    const place = placeOf(scope, host ? { ...labels, __name__: "node_" } : labels);
    if (!place) return [];
    const key = `${partOf(place, labels)} ${containerOf(labels)}`;
    return Object.assign(place, { key, labels, rows: [labels], times, values, host });
  });
}

/** One series for each container, process, machine or file system. Each instance is measured in one way only. */
export async function readResource(scope: Scope, resource: Resource, stir: (level: Level) => number = growthOf) {
  const answers: Answer<Level>[] = await Promise.all(
    heldOf(scope, resource).map(({ query, metrics, host = false }) => {
      const by = groupingOf(scope.topology, metrics, ["mountpoint"]);
      const itemsOf = ([rows = []]: LabelledSeries[][]) => levelsIn(scope, rows, host);
      return read(scope, { metrics, queries: [query], by, itemsOf, stir }, () => relatedTo(scope));
    }),
  );
  const measured = new Set<string>();
  return answers.map((answer) => {
    const isNew = (one: Level) => !measured.has(`${partOf(one, one.labels)} ${one.host}`);
    const [close, calm] = [answer.close.filter(isNew), answer.calm.filter(isNew)];
    for (const one of [...close, ...calm]) measured.add(`${partOf(one, one.labels)} ${one.host}`);
    return { ...answer, close, calm };
  });
}

export const allIn = <One>(answers: { close: One[]; calm: One[] }[]): One[] =>
  answers.flatMap(({ close, calm }) => [...close, ...calm]);

/** Gives each level's present limit, if it has one. */
export async function readLimits(scope: Scope, resource: Resource): Promise<(level: Level) => number | undefined> {
  const found = await Promise.all(
    heldOf(scope, resource).map(async ({ query, metrics, host = false }) => {
      const samples = await scope.reader.instant(fill(query, { by: groupingOf(scope.topology, metrics, []) }));
      const rows = samples.map(({ labels, value }) => ({ labels, times: [], values: [value] }));
      return levelsIn(scope, rows, host);
    }),
  );
  const limits = grouped(found.flat(), ({ service, instance, host }) => `${service} ${instance} ${host}`);
  return ({ service, instance, host, labels }) =>
    limits
      .get(`${service} ${instance} ${host}`)
      ?.find((limit) => !containerOf(labels) || containerOf(limit.labels) === containerOf(labels))?.values[0];
}

/** The normal level of a service's instances, to hold a new one against. NaN if none has a past. */
export function usualAmong(all: Level[], { service, host, labels }: Level, { window }: Scope): number {
  const isSibling = (other: Level) =>
    other.service === service && other.host === host && containerOf(other.labels) === containerOf(labels);
  const points = all.filter(isSibling).flatMap(pointsOf);
  return median(valuesOf(points.filter(({ time }) => time < window.normalUntil)));
}
