import type { Sign } from "../../../../core/tools/signs.ts";
import { MINUTE_MS, SECOND_MS } from "../../../../core/util/clock.ts";
import { groupBy } from "../../../../core/util/collections.ts";
import { sum } from "../../../analysis/stats.ts";

export interface Observed {
  timeMs: number;
  /** How many requests it stands for. Default: 1. */
  weight?: number;
}

/** Something that has become more common, and the moment that best divides its history. */
export interface Rise<Item> {
  before: Item[];
  after: Item[];
  /** Those of `after` that have it. */
  hits: Item[];
  shareBefore: number;
  shareAfter: number;
  /** Chance alone would give this at a moment chosen beforehand once in 10 to this power. */
  surprise: number;
}

/** A sign before its foreign text has been redacted, which only the main thread can do. */
export interface Finding extends Sign {
  /** An operation, an error or a log line, to follow `says`. */
  quote: string;
  /** The id of a request that shows it. */
  example?: string;
}

const LEAST_BEFORE = 3;
/** The very start of a sample may be one lucky minute, which does not show what is usual. */
const LEAST_SHARE_BEFORE = 0.25;
/** Neighbouring moments give nearly the same test, so trying them all is worth about this many tries. */
const TRIES_A_SERIES = 5;
/** Requests that overlap share their luck: one pause of a collector slows them all. */
const LEAST_LASTING_MS = 5 * SECOND_MS;
const DATED_WITHIN_MS = 2 * MINUTE_MS;

const weightOf = (items: Observed[]) => sum(items.map(({ weight = 1 }) => weight));

/** The likeliest moment from which more of the `items`, the oldest first, are hits. */
export function findRise<Item extends Observed>(items: Item[], isHit: (item: Item) => boolean): Rise<Item> | undefined {
  const marks = items.map(isHit);
  const [allHits, all] = [marks.filter(Boolean).length, weightOf(items)];
  let best = { fit: Number.NEGATIVE_INFINITY, at: 0, hits: 0, weight: 0 };
  let [hits, weight] = [0, 0];
  for (let at = items.length - 1; at >= Math.max(LEAST_BEFORE, LEAST_SHARE_BEFORE * items.length); at--) {
    weight += items[at]?.weight ?? 1;
    if (!marks[at] || ++hits / weight <= allHits / all) continue;
    const fit = likelihood(hits, weight) + likelihood(allHits - hits, all - weight);
    if (fit > best.fit) best = { fit, at, hits, weight };
  }
  if (best.hits === 0) return undefined;
  const after = items.slice(best.at);
  return {
    before: items.slice(0, best.at),
    after,
    hits: after.filter((_, at) => marks[best.at + at]),
    shareBefore: (allHits - best.hits) / (all - best.weight),
    shareAfter: best.hits / best.weight,
    surprise: fisherSurprise(best.hits, best.weight, allHits, all),
  };
}

function likelihood(hits: number, all: number): number {
  const part = (count: number) => (count > 0 ? count * Math.log(count / all) : 0);
  return part(hits) + part(all - hits);
}

/** Fisher's exact test: -log10 of the chance that `drawn` of `all` hold at least `hits` of `allHits`. */
function fisherSurprise(hits: number, drawn: number, allHits: number, all: number): number {
  const rest = all - drawn;
  let exactly = 0;
  for (let at = 0; at < hits; at++) exactly += Math.log10((((allHits - at) / (at + 1)) * (drawn - at)) / (all - at));
  for (let at = 0; at < allHits - hits; at++) exactly += Math.log10((rest - at) / (all - hits - at));
  let [term, tail] = [1, 1];
  for (let more = hits; more < Math.min(allHits, drawn); more++) {
    term *= ((allHits - more) * (drawn - more)) / ((more + 1) * (rest - allHits + more + 1));
    tail += term;
  }
  return Math.max(0, -exactly - Math.log10(tail));
}

/** Rises from 0 towards 1, and is one half at `half`. */
export const saturating = (value: number, half: number): number => (value > 0 ? 1 / (1 + half / value) : 0);

/**
 * A sign is as strong as the lesser of its `size` and its certainty. That is 0.6 where chance would give such a rise,
 * in any of `tries` series, once in 300 looks, and 0.8 for once in five million.
 */
export function judge(rise: Rise<Observed>, size: number, tries: number): Pick<Sign, "strength" | "since" | "over"> {
  const { before, after, hits, shareAfter, surprise } = rise;
  const certainty = saturating(surprise - Math.log10(TRIES_A_SERIES * tries), 5 / 3);
  const [firstMs = 0, lastMs = 0] = [hits[0]?.timeMs, hits.at(-1)?.timeMs];
  // So many have passed since the last hit that, were it going on, eight of them would be hits.
  const over = shareAfter * weightOf(after.filter(({ timeMs }) => timeMs > lastMs)) > 8;
  const isPassing = lastMs - firstMs < LEAST_LASTING_MS;
  const isDated = firstMs - (before.at(-1)?.timeMs ?? 0) <= DATED_WITHIN_MS;
  return {
    strength: Math.min(size, certainty, isPassing ? DOUBTFUL : 1),
    since: isDated ? new Date(firstMs).toISOString() : undefined,
    over: over || undefined,
  };
}

/** The most for a change that is real, but may well not be the cause. */
export const DOUBTFUL = 0.5;
/** Trouble elsewhere spills over, so a service with less of it than this is more likely a bystander. */
const LEAST_SHARE = 0.2;

/** The strongest first, with those of bystanders held to `DOUBTFUL`. */
export function inOrder(findings: Finding[]): Finding[] {
  const shareOf = (service: string) => sum(findings.map((one) => (one.service === service && one.explains) || 0));
  return findings
    .map((one) => (shareOf(one.service) < LEAST_SHARE ? { ...one, strength: Math.min(DOUBTFUL, one.strength) } : one))
    .sort((a, b) => b.strength - a.strength);
}

export const percent = (share: number): string => `${+(100 * share).toPrecision(2)}%`;

/** With this many on each side, trouble in every request would be certain enough for a sign. */
const ENOUGH_REQUESTS = 10;
/** Requests this much older than the alert still show what it is about. */
const RECENT_MS = 2 * MINUTE_MS;

/** The services that enough requests reached, both before the alert and about it, for no finding to mean something. */
export function wellSampled(requests: { timeMs: number; services: string[] }[], sinceMs: number): string[] {
  const seen = requests.flatMap(({ timeMs, services }) =>
    [...new Set(services)].map((service) => ({ service, isRecent: timeMs >= sinceMs - RECENT_MS })),
  );
  return groupBy(seen, ({ service }) => service).flatMap((own) => {
    const recent = own.filter(({ isRecent }) => isRecent).length;
    return Math.min(recent, own.length - recent) >= ENOUGH_REQUESTS ? (own[0]?.service ?? []) : [];
  });
}
