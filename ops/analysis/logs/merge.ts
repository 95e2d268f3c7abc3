import { tellsWhatHappened, VARIABLE } from "./words.ts";

export interface Worded {
  words: string[];
}

/** Makes one of several, with the given words. */
type Join<T> = (members: T[], words: string[]) => T;

/** Fewer different words than this in one place are taken for different messages, or for states worth telling apart. */
const MANY_WORDS = 4;
/** The first word is usually the subject of the message, so it takes more to call it a value. */
const MANY_FIRST_WORDS = 12;
/** Among this many, even a word that looks like a verb is a value: "ahmed" and "ming" are users. */
const SURELY_VALUES = 30;

function holdsValues(seen: Set<string>, position: number): boolean {
  if (position === 0) return seen.size >= (seen.has(VARIABLE) ? MANY_WORDS : MANY_FIRST_WORDS);
  return seen.has(VARIABLE) || seen.size >= MANY_WORDS;
}

/** Blanks the positions, unless too little would be left to know the message by. */
function blank(words: string[], positions: number[]): string[] | undefined {
  const blanked = words.map((word, at) => (positions.includes(at) ? VARIABLE : word));
  if (blanked.filter((word) => word !== VARIABLE).length <= positions.length) return undefined;
  return blanked.filter((word, at) => word !== VARIABLE || blanked[at - 1] !== VARIABLE);
}

export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => unknown): T[][] {
  const groups = new Map<unknown, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return [...groups.values()];
}

/**
 * Splits lines of one length on the position with the fewest different words, again and again, until all that still
 * differs in a group looks like values. Finds messages with several values, and is quick on lines with nothing in common.
 */
export function mergeByColumns<T extends Worded>(items: T[], join: Join<T>): T[] {
  const merged: T[] = [];
  const groups = groupBy(items, (item) => item.words.length);
  for (let group = groups.pop(); group; group = groups.pop()) {
    const words = group[0]?.words ?? [];
    if (group.length === 1) {
      merged.push(...group);
      continue;
    }
    const columns = varyingColumns(group);
    const positions = columns.map((column) => column.at);
    // Neighbouring words that both differ are another phrase, not two values.
    const allValues = columns.every(({ seen, at }) => holdsValues(seen, at) && !positions.includes(at + 1));
    const blanked = allValues ? blank(words, positions) : undefined;
    const doubtful = columns.filter(({ seen }) => seen.size < SURELY_VALUES);
    const parts = blanked
      ? groupBy(group, (item) => doubtful.map(({ at }) => tellingWord(item.words[at])).join(" "))
      : groupBy(group, (item) => item.words[positions[0] ?? 0]);
    if (parts.length === 1) merged.push(join(group, blanked ?? words));
    else groups.push(...parts);
  }
  return merged;
}

const tellingWord = (word = "") => (tellsWhatHappened(word) ? word : "");

/** Counting stops here: beyond it a position is no likelier to hold values. */
const ENOUGH_WORDS = 200;

function varyingColumns(group: Worded[]): { at: number; seen: Set<string> }[] {
  const columns = (group[0]?.words ?? []).map((_, at) => {
    const seen = new Set<string>();
    for (const { words } of group) if (seen.add(words[at] ?? "").size === ENOUGH_WORDS) break;
    return { at, seen };
  });
  return columns.filter(({ seen }) => seen.size > 1).sort((a, b) => a.seen.size - b.seen.size);
}

/** Joins lines that differ in a single word, which splitting by columns can part too early. */
export function mergeSiblings<T extends Worded>(items: T[], join: Join<T>): T[] {
  return groupBy(items, (item) => item.words.length).flatMap((sameLength) => {
    const length = sameLength[0]?.words.length ?? 0;
    const remaining = new Set(sameLength);
    for (let at = 0; at < length; at++) {
      const candidates = groupBy(remaining, ({ words }) => `${words[at - 1]} ${words[at + 1]}`)
        .filter((alike) => alike.length > 1 && alike.some(({ words }) => words[at] !== alike[0]?.words[at]))
        .flat()
        // A line that grew shorter by merging waits for the next round.
        .filter(({ words }) => words.length === length && !tellingWord(words[at]));
      for (const siblings of groupBy(candidates, ({ words }) => words.with(at, "").join(" "))) {
        const seen = new Set(siblings.map(({ words }) => words[at] ?? ""));
        const blanked = seen.size > 1 && holdsValues(seen, at) && blank(siblings[0]?.words ?? [], [at]);
        if (!blanked) continue;
        for (const sibling of siblings) remaining.delete(sibling);
        remaining.add(join(siblings, blanked));
      }
    }
    return [...remaining];
  });
}
