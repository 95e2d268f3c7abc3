import { groupBy } from "../../../core/util/collections.ts";
import { isValue, type Word } from "./clues.ts";
import type { Join, Worded } from "./merge.ts";
import { constantsOf, judge, textOf } from "./places.ts";

/** One word of a line, with the values beside it: from `start` up to, but not including, `end`. */
interface Hole<T> {
  item: T;
  start: number;
  end: number;
}

const fillingOf = ({ item, start, end }: Hole<Worded>) => item.words.slice(start, end);
const sidesOf = ({ item, start, end }: Hole<Worded>): [Word[], Word[]] => [
  item.words.slice(0, start),
  item.words.slice(end),
];

/** Joins lines that differ in a single word, which splitting can part too early. The largest families go first. */
export function mergeSiblings<T extends Worded>(items: T[], join: Join<T>): T[] {
  const taken = new Set<T>();
  const merged: T[] = [];
  for (const family of familiesOf(items).sort((a, b) => b.length - a.length)) {
    const free = family.filter(({ item }) => !taken.has(item));
    if (!free[0] || free.length < 2) continue;
    const [head, tail] = sidesOf(free[0]);
    const fillings = new Map(free.map(fillingOf).map((filling) => [textOf(filling), filling]));
    const { values, variable } = judge([...fillings.values()], constantsOf([...head, ...tail]).length);
    const members = free.filter((hole) => values.has(textOf(fillingOf(hole)))).map(({ item }) => item);
    if (members.length < 2) continue;
    for (const member of members) taken.add(member);
    merged.push(join(members, [...head, ...variable, ...tail]));
  }
  return [...merged, ...items.filter((item) => !taken.has(item))];
}

/** The holes that have the same words on both sides. */
function familiesOf<T extends Worded>(items: T[]): Hole<T>[][] {
  const heads = sharedRuns(items.map(({ words }) => words));
  const tails = sharedRuns(items.map(({ words }) => words.toReversed()));
  const holes = items.flatMap((item, n) =>
    spansOf(item.words).flatMap(([first, last]) => {
      const start = isValue(item.words[first - 1]) ? first - 1 : first;
      const end = isValue(item.words[last + 1]) ? last + 2 : last + 1;
      const [head, tail] = [heads[n]?.[start], tails[n]?.[item.words.length - end]];
      return head === undefined || tail === undefined ? [] : { item, start, end, sides: `${head} ${tail}` };
    }),
  );
  return groupBy(holes, ({ sides }) => sides).filter(({ length }) => length > 1);
}

/** Each word, and each pair written as one, such as `locales:all`. */
const spansOf = (words: Word[]) =>
  words.flatMap((word, at): [number, number][] =>
    word.before === ":" && at > 0 && !word.keyed && !isValue(word) && !isValue(words[at - 1])
      ? [
          [at - 1, at],
          [at, at],
        ]
      : [[at, at]],
  );

/** For each line, a number for its first 0, 1, 2… words, as far as another line starts with them too. */
function sharedRuns(lines: Word[][]): number[][] {
  const numbered = lines.map((words) => ({ words, runs: [] as number[] }));
  const groups = [numbered];
  for (let [number, group] = [0, groups.pop()]; group; [number, group] = [number + 1, groups.pop()]) {
    for (const { runs } of group) runs.push(number);
    const longer = group.filter(({ words, runs }) => words.length >= runs.length);
    for (const next of groupBy(longer, ({ words, runs }) => words[runs.length - 1]?.text))
      if (next.length > 1) groups.push(next);
  }
  return numbered.map(({ runs }) => runs);
}
