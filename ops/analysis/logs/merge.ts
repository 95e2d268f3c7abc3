import { groupBy } from "../../../core/util/collections.ts";
import { joinValues, mayBeValue, type Word } from "./clues.ts";
import { constantsOf, type Filling, isLoose, judge, textOf } from "./places.ts";

export interface Worded {
  words: Word[];
}

/** Makes one of several, with the given words. */
export type Join<T> = (members: T[], words: Word[]) => T;

/** A line cut into places, so that it lines up with others. */
interface Row<T> {
  item: T;
  places: Filling[];
}

/** The words that are unlikely to be values. */
export const frameOf = (words: Word[]): string => textOf(words.filter((word) => !mayBeValue(word)));

/** Lines up lines by their frames, so that what lies between two words of the frame may have any length. */
export function mergeByFrames<T extends Worded>(items: T[], join: Join<T>): T[] {
  const cut = (words: Word[]) => {
    const places: Filling[] = [[]];
    for (const word of words) mayBeValue(word) ? places.at(-1)?.push(word) : places.push([word], []);
    return places;
  };
  return groupBy(items, ({ words }) => frameOf(words)).flatMap((alike) => mergeRows(alike, cut, join));
}

/** Lines up lines of one length word by word, which finds values that are ordinary words. */
export function mergeByColumns<T extends Worded>(items: T[], join: Join<T>): T[] {
  const cut = (words: Word[]) => words.map((word) => [word]);
  return groupBy(items, ({ words }) => words.length).flatMap((alike) => mergeRows(alike, cut, join));
}

/** Splits lines on the place with the fewest different fillings, again and again, until all that differs is values. */
function mergeRows<T extends Worded>(items: T[], cut: (words: Word[]) => Filling[], join: Join<T>): T[] {
  if (items.length === 1) return items;
  const merged: T[] = [];
  const groups = [items.map((item) => ({ item, places: cut(item.words) }))];
  for (let rows = groups.pop(); rows; rows = groups.pop()) {
    const members = rows.map(({ item }) => item);
    const outcome = rows.length > 1 ? partOrBlank(rows) : undefined;
    if (!outcome) merged.push(...members);
    else if ("parts" in outcome) groups.push(...outcome.parts);
    else merged.push(join(members, outcome.words));
  }
  return merged;
}

function partOrBlank<T>(rows: Row<T>[]): { parts: Row<T>[][] } | { words: Word[] } {
  const places = (rows[0]?.places ?? []).map((_, at) => compare(rows, at));
  const context = places.reduce((total, { head, tail }) => total + constantsOf([...head, ...tail]).length, 0);
  const varying = places.filter(({ seen }) => seen.size > 1).sort((a, b) => a.seen.size - b.seen.size);
  const blanks = new Map<number, Filling>();
  for (const { at, seen, own } of varying) {
    const { values, variable } = judge([...seen.values()], context);
    if (values.size < seen.size)
      return { parts: groupBy(rows, (row) => (values.has(textOf(own(row))) ? undefined : firstOf(own(row)))) };
    blanks.set(at, variable);
  }
  const loose = varying.filter(({ seen }) => [...seen.values()].flat().some(isLoose));
  // Neighbouring words that both differ are another phrase, not two values.
  const phrase = loose.length >= context || loose.some(({ at }) => loose.some((other) => other.at === at + 1));
  const [fewest] = loose;
  if (phrase && fewest) return { parts: groupBy(rows, (row) => textOf(fewest.own(row))) };
  return { words: joinValues(places.flatMap(({ at, head, tail }) => [head, blanks.get(at) ?? [], tail].flat())) };
}

const firstOf = (filling: Filling) => {
  const at = filling.findIndex(({ kind }) => kind !== "value");
  return `${at} ${filling[at]?.text}`;
};

/** The words that all rows have at the head and the tail of a place, and the different fillings between them. */
function compare<T>(rows: Row<T>[], at: number) {
  const fillings = rows.map(({ places }) => places[at] ?? []);
  const [first = []] = fillings;
  const shortest = fillings.reduce((least, { length }) => Math.min(least, length), first.length);
  const shared = (n: number) => fillings.every((filling) => filling.at(n)?.text === first.at(n)?.text);
  let [start, end] = [0, 0];
  while (start < shortest && shared(start)) start++;
  if (fillings.every(({ length }) => length === start))
    return { at, head: first, tail: [], seen: new Map<string, Filling>(), own: () => [] };
  while (start + end < shortest && shared(-1 - end)) end++;
  // A value beside the difference may have swallowed its counterpart.
  if (first[start - 1]?.kind === "value") start--;
  if (end > 0 && first.at(-end)?.kind === "value") end--;
  const own = ({ places }: Row<T>) => places[at]?.slice(start, -end || undefined) ?? [];
  const seen = new Map(rows.map(own).map((filling) => [textOf(filling), filling]));
  return { at, head: first.slice(0, start), tail: first.slice(first.length - end), seen, own };
}
