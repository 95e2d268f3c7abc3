import { setImmediate as nextTurn } from "node:timers/promises";

/** The items under each key, in their order. */
export function grouped<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, [Item, ...Item[]]> {
  const groups = new Map<Key, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** The same groups, where their keys are of no further use. */
export const groupBy = <Item>(items: Iterable<Item>, keyOf: (item: Item) => unknown): [Item, ...Item[]][] => [
  ...grouped(items, keyOf).values(),
];

/** The first item of each key. */
export const distinctBy = <Item>(items: Item[], keyOf: (item: Item) => unknown): Item[] =>
  groupBy(items, keyOf).map(([first]) => first);

const LONGEST_TURN_MS = 10;

/** `map` for a list of a sender's choosing: other work gets its turn meanwhile. */
export async function mapGently<Item, Result>(
  items: Item[],
  change: (item: Item) => Result | Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  let turnBegan = performance.now();
  for (const item of items) {
    results.push(await change(item));
    if (performance.now() - turnBegan < LONGEST_TURN_MS) continue;
    await nextTurn();
    turnBegan = performance.now();
  }
  return results;
}

/** Asks each in turn, until one has something to say. */
export async function firstAnswer<Item, Answer>(
  items: readonly Item[],
  ask: (item: Item) => Promise<Answer | undefined> | Answer | undefined,
): Promise<Answer | undefined> {
  for (const item of items) {
    const asked = ask(item);
    const answer = asked === undefined ? undefined : await asked;
    if (answer !== undefined) return answer;
  }
  return undefined;
}

export const chunked = <Item>(items: Item[], size: number): Item[][] =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));

/** Makes a value the first time that an object is asked about, and keeps it for as long as the object lives. */
export function oncePer<Key extends object, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const made = new WeakMap<Key, Value>();
  return (key) => {
    const known = made.get(key);
    const value = known ?? make(key);
    if (known === undefined) made.set(key, value);
    return value;
  };
}
