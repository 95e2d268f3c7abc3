import type { Flow } from "../../../core/tools/signs.ts";
import { grouped } from "../../../core/util/collections.ts";
import { maxBy, sum } from "../../analysis/stats.ts";
import { averageOf, type Tally } from "./chance.ts";

/** Those of a service's requests that have the same labels, over two stretches of one length. */
export interface Slice {
  labels: Record<string, string | undefined>;
  before: Tally;
  during: Tally;
}

export interface Confinement {
  label: string;
  value: string;
  /** The share that fails, the mean duration or the number of requests, under that value. */
  level: number;
}

/** Of the extra harm, at least this keeps to the value; of the requests, at most this does. */
const [MOST_OF_HARM, PART_OF_REQUESTS] = [0.8, 0.75];
/** The other values' requests are at most this much as badly off. */
const SPARED = 0.2;
const ALWAYS = 0.9;
const LEAST_SPARED_REQUESTS = 10;

const total = (tallies: Tally[]): Tally => ({
  requests: sum(tallies.map(({ requests }) => requests)),
  amount: sum(tallies.map(({ amount }) => amount)),
});

/** Each label under one value of which the trouble lies, while the others are well. The narrowest comes first. */
export function findConfinements(slices: Slice[], measure: Flow["measure"]): Confinement[] {
  const isOfTraffic = measure === "traffic";
  const usual = averageOf(total(slices.map(({ before }) => before))) || 0;
  // Traffic may as well have fallen.
  const direction = Math.sign(sum(slices.map(({ before, during }) => during.requests - before.requests)));
  const judged = (some: Slice[]) => {
    const [before, during] = [total(some.map((one) => one.before)), total(some.map((one) => one.during))];
    if (isOfTraffic)
      return {
        requests: before.requests,
        level: during.requests,
        excess: direction * (during.requests - before.requests),
      };
    const expected = during.requests * (before.requests > 0 ? averageOf(before) : usual);
    return { requests: during.requests, level: averageOf(during), excess: during.amount - expected };
  };
  const whole = judged(slices);
  const labels = new Set(slices.flatMap((slice) => Object.keys(slice.labels)));
  const found = [...labels].flatMap((label) => {
    const parts = [...grouped(slices, (slice) => slice.labels[label] ?? "")].map(([value, own]) => ({
      value,
      ...judged(own),
    }));
    const worst = maxBy(parts, ({ excess }) => excess);
    if (!worst?.value) return [];
    // A label under which everything has always failed only says that a request failed.
    const past = total(slices.flatMap(({ labels, before }) => (labels[label] === worst.value ? before : [])));
    if (measure === "errors" && averageOf(past) > ALWAYS) return [];
    const spared = whole.requests - worst.requests;
    const elsewhere = sum(parts.map(({ excess }) => excess)) - worst.excess;
    const isConfined =
      worst.excess >= MOST_OF_HARM * (worst.excess + elsewhere) &&
      worst.requests <= PART_OF_REQUESTS * whole.requests &&
      spared >= LEAST_SPARED_REQUESTS &&
      (elsewhere / spared) * worst.requests < SPARED * worst.excess;
    return isConfined ? [{ label, ...worst }] : [];
  });
  return found.sort((a, b) => a.requests - b.requests).map(({ label, value, level }) => ({ label, value, level }));
}
