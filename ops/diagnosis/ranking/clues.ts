import { type Chart, isOfKind, type Sign, type SignKind, SYMPTOMS } from "../../../core/tools/signs.ts";
import { groupBy } from "../../../core/util/collections.ts";
import type { KnownCause } from "../playbooks/known-causes.ts";

/** A sign, with the numbers of the evidence that shows it. */
export type Clue = Sign & { evidence: number[]; chart?: Chart; known?: KnownCause };

export const isSymptom = ({ kind }: Pick<Sign, "kind">): boolean => (SYMPTOMS as readonly SignKind[]).includes(kind);

/** Traffic and logs also change where nothing is wrong, so only these show that a service suffers. */
export const isHarm = ({ kind }: Pick<Sign, "kind">): boolean => kind === "errors" || kind === "latency";

const CREEPING_FAULTS: SignKind[] = [
  ...(["memory", "gc", "disk", "certificate", "cache_memory", "replication"] as const),
  ...(["backlog", "file_descriptors", "connections", "db_connections", "pool", "threads"] as const),
];

/** It may have been worsening for long before it hurts. */
export const buildsUp = ({ kind }: Pick<Sign, "kind">): boolean => CREEPING_FAULTS.includes(kind);

/** Calls to such a service fail before it can count them. A certificate has a `since` once it has expired. */
export const turnsCallsAway = ({ kind, since }: Sign): boolean =>
  isOfKind(kind, "down") || (kind === "certificate" && since !== undefined);

/** The first of each key stands, and the others fill in what it lacks. */
export function merge<Item extends Clue>(clues: Item[], keyOf: (clue: Item) => unknown[]): Item[] {
  return groupBy(clues, (clue) => JSON.stringify(keyOf(clue))).map((same) => {
    const known = <Key extends keyof Clue>(key: Key) => same.find((clue) => clue[key])?.[key];
    return {
      ...same[0],
      ...{ since: known("since"), chart: known("chart"), remedy: known("remedy"), confinedTo: known("confinedTo") },
      evidence: [...new Set(same.flatMap(({ evidence }) => evidence))],
    };
  });
}
