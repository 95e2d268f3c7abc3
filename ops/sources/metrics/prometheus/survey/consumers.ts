import { distinctBy } from "../../../../../core/util/collections.ts";
import { QUEUE_LABELS } from "../../../../diagnosis/topology/shapes.ts";
import { SERVED_LABELS } from "../../../../labels/subject.ts";
import { BY_INSTANCE, fill, firstLabel, select, without } from "../toolkit/labels.ts";
import type { Scope } from "./scope.ts";

const CONSUMING = /consum|process(ed|ing)|handled|handler|received|listener|worker|executed|completed|fetch/;
const OF_BROKERS = /^(kafka_(consumergroup|topic|server)|rabbitmq_(queue|channel|global))_/;
const MOST_METRICS = 10;

/** Who takes messages from which queue, going by what services count of their own work. */
export async function readConsumers({ reader, topology, names }: Scope): Promise<[consumer: string, queue: string][]> {
  const isCounter = (name: string) =>
    name.endsWith("_total") || topology.inventory.has(name.replace(/_count$|$/, "_sum"));
  const metrics = [...topology.inventory].flatMap(([name, { samples }]) => {
    const namesQueue = samples.some(({ labels }) => QUEUE_LABELS.some((label) => labels[label]));
    return namesQueue && CONSUMING.test(name) && !OF_BROKERS.test(name) && isCounter(name) ? name : [];
  });
  const by = `by (${BY_INSTANCE}, ${QUEUE_LABELS.join(", ")})`;
  const found = await Promise.all(
    metrics
      .slice(0, MOST_METRICS)
      // A consumer that has died is the very one that matters.
      .map((metric) => reader.aside().instant(fill(`group(last_over_time(${select(metric)}[1h])) $by`, { by }))),
  );
  const pairs = found.flat().flatMap(({ labels }): [string, string][] => {
    const subject = names.of(without(labels, SERVED_LABELS));
    const queue = firstLabel(labels, QUEUE_LABELS);
    return queue && subject.workload && names.admits(subject.service, subject) ? [[subject.service, queue]] : [];
  });
  return distinctBy(pairs, String);
}
