import { grouped } from "../../../../../core/util/collections.ts";
import { added, type Series } from "../../../../analysis/series.ts";
import type { Recognised } from "../../../../diagnosis/topology/family.ts";
import { isOfSharedServer, SUBJECT_LABELS } from "../../../../labels/subject.ts";
import { firstLabel, type Labels } from "../toolkit/labels.ts";
import type { LabelledSeries } from "../toolkit/reader.ts";
import { read } from "./focus.ts";
import { groupingOf } from "./grouping.ts";
import { type Level, placeOf } from "./levels.ts";
import type { Scope } from "./scope.ts";
import { relatedTo } from "./streams.ts";

export type Gauged = Recognised<"usage" | "backlog" | "events" | "health">;

/** One instance's figure in a family, or that of one of its pools, queues or the like. */
export interface Part extends Level {
  /** The values of the family's `each` labels. */
  part?: string;
  queue?: string;
  shared?: boolean;
  /** The answer to the second query. */
  other?: Series;
}

const queueLabelsOf = (family: Gauged) => (family.shape === "backlog" && family.queue) || [];

export const groupingFor = ({ topology }: Scope, family: Gauged): string =>
  groupingOf(topology, family.metrics, [...(family.service ?? []), ...(family.each ?? []), ...queueLabelsOf(family)]);

export function partsIn(scope: Scope, family: Gauged, [rows = [], others = []]: LabelledSeries[][]): Part[] {
  const { metrics, service: naming = [], each = [] } = family;
  const [metric = ""] = metrics;
  const telling = each.filter(
    (label) => !naming.includes(label) && !SUBJECT_LABELS.includes(label) && label !== "endpoint",
  );
  function identify(labels: Labels) {
    // A broker's backlog is its queue's, and not its own.
    const named = isOfSharedServer(metric, labels) ? [...naming, ...queueLabelsOf(family)] : naming;
    const place = placeOf(scope, { ...labels, __name__: metric }, named);
    if (!place || (scope.service && place.service !== scope.service)) return undefined;
    const part = telling.flatMap((label) => labels[label] ?? []).join(" ") || undefined;
    const queue = firstLabel(labels, queueLabelsOf(family));
    return {
      ...place,
      part,
      queue,
      key: JSON.stringify([place.service, place.instance ?? labels.instance, part, queue]),
    };
  }
  const byKey = (series: LabelledSeries[]) =>
    grouped(
      series.flatMap((one) => {
        const identity = identify(one.labels);
        return identity ? [{ ...one, identity }] : [];
      }),
      ({ identity }) => identity.key,
    );
  const second = byKey(others);
  return [...byKey(rows)].map(([key, own]) => {
    const [{ identity, labels }] = own;
    return {
      ...{ ...identity, ...added(own), labels, rows: own.map((one) => one.labels), host: metric.startsWith("node_") },
      shared: isOfSharedServer(metric, labels) || undefined,
      other: second.has(key) ? added(second.get(key) ?? []) : undefined,
    };
  });
}

/** `shown` turns what was asked for into the series that is judged. */
export function readFamily<One extends Part>(
  scope: Scope,
  family: Gauged,
  way: { queries: string[]; shown(part: Part): One[]; stir(one: One): number },
) {
  const itemsOf = (answers: LabelledSeries[][]) => partsIn(scope, family, answers).flatMap(way.shown);
  const question = { ...way, metrics: family.metrics, by: groupingFor(scope, family), naming: family.service, itemsOf };
  return read(scope, question, () => relatedTo(scope));
}
