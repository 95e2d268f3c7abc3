import { INSTANCE_LABELS, SUBJECT_LABELS } from "../../../../labels/subject.ts";
import {
  escapeRegex,
  isPlainName,
  type Labels,
  LONGEST_QUERY,
  quote,
  WORKLOAD_LABELS,
  without,
} from "../toolkit/labels.ts";
import type { Topology } from "./topology.ts";

/** A metric of up to this many series is read whole, and in full detail. */
const FEW_SERIES = 80;
const MOST_VALUES = 500;
/** One query may hold them three times. */
const LONGEST_MATCHERS = LONGEST_QUERY / 4;
/** How many times as many series as are wanted may fit, before pods are named. */
const SURPLUS = { exactly: 1, nearly: 3, any_pod: Number.POSITIVE_INFINITY };

export const isLarge = ({ inventory }: Topology, metrics: string[], few = FEW_SERIES): boolean =>
  metrics.some((metric) => (inventory.get(metric)?.series ?? 0) > few);

/**
 * The clause that keeps a series' subject and `more` labels. Given `identify`, a large metric's copies are summed in
 * Prometheus, unless that would change what its samples are taken for.
 */
export function groupingOf(
  topology: Topology,
  metrics: string[],
  more: string[],
  identify?: (labels: Labels) => unknown,
) {
  const samples = metrics.flatMap((metric) => topology.inventory.get(metric)?.samples ?? []);
  const all = samples.map(({ labels }) => labels as Labels);
  const isSameWithout = (labels: Labels) =>
    JSON.stringify(identify?.(labels)) === JSON.stringify(identify?.(without(labels, INSTANCE_LABELS)));
  const isSummed = identify && isLarge(topology, metrics) && all.every(isSameWithout);
  const kept = [...new Set([...(isSummed ? WORKLOAD_LABELS : SUBJECT_LABELS), ...more])];
  const present = [...new Set(all.flatMap(Object.keys))];
  if (present.every(isPlainName)) return `by (${kept.filter(isPlainName).join(", ")})`;
  // Only Prometheus 3 can name a dotted label, but any can keep one by naming the others.
  return `without (${present.filter((label) => isPlainName(label) && !kept.includes(label)).join(", ")})`;
}

/** Matchers that fit the `wanted` series and few of the others. Pods come and go, so they are named only at need. */
export function matchersFor(
  wanted: Labels[],
  all: Labels[],
  naming: string[],
  fit: keyof typeof SURPLUS = "nearly",
): string {
  const valuesOf = (rows: Labels[], label: string) => new Set(rows.map((row) => row[label] ?? ""));
  const used = new Set<string>();
  for (const row of all) for (const label in row) used.add(label);
  const narrowing = (labels: string[]) =>
    [...new Set(labels)]
      .filter((label) => isPlainName(label) && used.has(label))
      .map((label) => ({ label, values: valuesOf(wanted, label) }))
      .filter(({ label, values }) => values.size <= MOST_VALUES && values.size < valuesOf(all, label).size);
  const broad = narrowing([...WORKLOAD_LABELS, ...naming]);
  const fitting = all.filter((row) => broad.every(({ label, values }) => values.has(row[label] ?? "")));
  const chosen = fitting.length > SURPLUS[fit] * wanted.length ? [...broad, ...narrowing(INSTANCE_LABELS)] : broad;
  const matchers = chosen.map(({ label, values }) => `${label}=~${quote([...values].map(escapeRegex).join("|"))}`);
  let length = 0;
  return matchers
    .filter((matcher) => {
      const fits = length + matcher.length <= LONGEST_MATCHERS;
      if (fits) length += matcher.length;
      return fits;
    })
    .join(", ");
}
