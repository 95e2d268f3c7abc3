import { groupBy } from "../../../../core/util/collections.ts";
import { LogMiner } from "../../../analysis/logs/miner.ts";
import { VARIABLE, wordsOf } from "../../../analysis/logs/words.ts";

interface Written {
  service: string;
  message: string;
}

/** A statement is known by how it starts. What follows is mostly data, in which any word may turn up. */
const OPENING_WORDS = 8;
const WORDS_BESIDE_SOURCE = 3;
const OPENING_CHARACTERS = 400;
/** A word in nearly all of a service's lines is part of their format. */
const FORMAT_SHARE = 0.95;

/** Such as `Orders.java:12`, `orders/pay.go:12` or `Orders#12`. */
const SOURCE_LINE = /[A-Za-z\]](?:#|\.(?:java|kt|scala|go|py|rb|php|rs|cs|cc|cpp|[cm]?[jt]s):)(\d{1,5})\b/;

/** 0 where the line does not say. */
const sourceLineOf = ({ message }: Written) => Number(SOURCE_LINE.exec(message.slice(0, OPENING_CHARACTERS))?.[1] ?? 0);

/** For each line of each request, a key that is the same for the lines that one statement in the code wrote. */
export function statementsOf<Line extends Written>(requests: Line[][]): Map<Line, string> {
  const patterns = patternsOf(requests.flat());
  const placed = requests.map((lines) =>
    lines.map((line) => ({ line, number: sourceLineOf(line), pattern: patterns.get(line) })),
  );
  // Two statements may have the same words. They are told apart by their order in the source, and not by their lines'
  // numbers, which a deploy moves.
  const above = new Map<string, Set<number>>();
  for (const alike of placed.flatMap((lines) => groupBy(lines, ({ pattern }) => pattern))) {
    const numbers = [...new Set(alike.map(({ number }) => number))];
    for (const number of numbers) {
      const place = `${alike[0]?.pattern}\n${number}`;
      above.set(place, new Set([...(above.get(place) ?? []), ...numbers.filter((other) => other < number)]));
    }
  }
  return new Map(
    placed.flat().map(({ line, number, pattern }) => [line, `${pattern}\n${above.get(`${pattern}\n${number}`)?.size}`]),
  );
}

function patternsOf<Line extends Written>(lines: Line[]): Map<Line, string> {
  const patterns = groupBy(lines, ({ service }) => service).flatMap((own) => {
    const worded = own.map((line) => ({ line, words: wordsOf(line.message.slice(0, OPENING_CHARACTERS)) }));
    const isFormat = formatOf(worded.map(({ words }) => words));
    const miner = new LogMiner();
    // Lines from one line of source that start alike are one statement, whatever words their data has.
    const bySource = new Map<string, string>();
    const shaped = worded.map(({ line, words }) => {
      const [source, own] = [sourceOf(line), openingOf(words, isFormat)];
      const opening = (source && bySource.get(source)) ?? own;
      if (source) bySource.set(source, opening);
      return { line, shape: miner.add(opening) };
    });
    miner.patterns();
    return shaped.map(({ line, shape }) => [line, `${line.service}\n${miner.idOf(shape)}`] as const);
  });
  return new Map(patterns);
}

/** With the words that follow it, since a logger's wrapper gives all statements one line of source. */
function sourceOf({ message }: Written): string | undefined {
  const found = SOURCE_LINE.exec(message.slice(0, OPENING_CHARACTERS));
  if (!found) return undefined;
  const words = wordsOf(message.slice(found.index + found[0].length, OPENING_CHARACTERS));
  const unlabelled = words.filter(
    (word, at) => word !== VARIABLE && !(/id$/i.test(word) && words[at + 1] === VARIABLE),
  );
  return [found[1], ...unlabelled.slice(0, WORDS_BESIDE_SOURCE)].join(" ");
}

function formatOf(lines: string[][]): (word: string) => boolean {
  const counts = new Map<string, number>();
  for (const words of lines) for (const word of new Set(words)) counts.set(word, (counts.get(word) ?? 0) + 1);
  return (word) => word === VARIABLE || (counts.get(word) ?? 0) >= FORMAT_SHARE * lines.length;
}

function openingOf(words: string[], isFormat: (word: string) => boolean): string {
  let left = OPENING_WORDS;
  const end = words.findIndex((word) => !isFormat(word) && left-- === 0);
  // The miner knows a value by its digits.
  return (end < 0 ? words : words.slice(0, end)).map((word) => (word === VARIABLE ? "0" : word)).join(" ");
}
