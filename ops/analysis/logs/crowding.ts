import { groupBy } from "../../../core/util/collections.ts";
import { kindOf } from "./vocabulary.ts";
import { VARIABLE } from "./words.ts";

/** Fewer different words than this in a column are left for the careful merging at the end. */
const MANY = 6;
/** Among this many, even a word that tells what happened is a value. Counting stops here. */
const VERY_MANY = 60;

/**
 * A rough merge for a log with more kinds of line than can be kept, which runs again and again and so weighs no word.
 * Splits lines of one length on the column with the fewest different words, until only columns with many are left.
 */
export function mergeCrowd<T extends { words: string[] }>(items: T[], join: (members: T[], words: string[]) => T): T[] {
  const merged: T[] = [];
  const groups = groupBy(items, ({ words }) => words.length);
  for (let group = groups.pop(); group; group = groups.pop()) {
    const columns = group.length > 1 ? varyingColumns(group) : [];
    const varies = (at: number) => columns.some((column) => column.at === at);
    const words = (group[0]?.words ?? []).map((word, at) => (varies(at) ? VARIABLE : word));
    const allValues =
      columns.every(({ at, count }) => count >= MANY && !varies(at + 1)) &&
      words.filter((word) => word !== VARIABLE).length > columns.length;
    const doubtful = columns.filter(({ count }) => count < VERY_MANY);
    const parts = allValues
      ? groupBy(group, (item) => doubtful.map(({ at }) => outcomeOf(item.words[at])).join(" "))
      : groupBy(group, (item) => item.words[columns[0]?.at ?? 0]);
    if (parts.length === 1) merged.push(join(group, words));
    else groups.push(...parts);
  }
  return merged;
}

const outcomeOf = (word = "") => (["outcome", "grammar"].includes(kindOf(word)) ? word : "");

function varyingColumns(group: { words: string[] }[]): { at: number; count: number }[] {
  const columns = (group[0]?.words ?? []).map((_, at) => {
    const seen = new Set<string | undefined>();
    for (const { words } of group) if (seen.add(words[at]).size === VERY_MANY) break;
    return { at, count: seen.size };
  });
  return columns.filter(({ count }) => count > 1).sort((a, b) => a.count - b.count);
}
