import { hasMessageField, isTellingKey, joinValues, mayBeValue, variableFor, type Word } from "./clues.ts";
import { frameOf, type Worded } from "./merge.ts";

/** From `start` up to, but not including, `end`. */
type Part = [start: number, end: number];

/**
 * Turns into a value each part that a statement prints only at times: a remark in brackets, a last `, label: value`,
 * or a field of a structured line. A part counts as optional only if the log has the line without it too.
 */
export function blankOptionalParts(items: Worded[]): void {
  for (const item of items) item.words = withoutRepeats(item.words);
  const frames = new Set(items.map(({ words }) => frameOf(words)));
  for (const item of items) {
    for (let shorter: Word[] | undefined = item.words; shorter; shorter = withoutPart(shorter, frames))
      item.words = shorter;
  }
}

const LONGEST_RECORD = 30;

/** A list of records, such as `[Peer(id=1), Peer(id=2)]`, is known by its first. */
function withoutRepeats(words: Word[]): Word[] {
  const frame = words.filter((word) => !mayBeValue(word));
  const repeats = new Set<Word>();
  for (const [at, { text, before }] of frame.entries()) {
    if (!before.includes(",")) continue;
    const back = frame.slice(Math.max(0, at - LONGEST_RECORD), at);
    const start = back.findLastIndex((word) => word.text === text);
    if (start < 0) continue;
    const earlier = back.slice(start);
    const record = frame.slice(at, at + earlier.length);
    if (record.every((word, n) => word.text === earlier[n]?.text)) for (const word of record) repeats.add(word);
  }
  return joinValues(words.map((word) => (repeats.has(word) ? variableFor(word) : word)));
}

function withoutPart(words: Word[], frames: Set<string>): Word[] | undefined {
  for (const [start, end] of [...remarksOf(words), ...lastLabelOf(words), ...fieldsOf(words)]) {
    const part = words.slice(start, end);
    if (part.every(mayBeValue) || !part.some(mayBeValue)) continue;
    if (part.some((word) => (word.kind === "outcome" && word.weight === 0) || isTellingKey(word))) continue;
    const rest = words.toSpliced(start, end - start, ...part.slice(0, 1).map((word) => variableFor(word)));
    if (frameOf(rest).includes(" ") && frames.has(frameOf(rest))) return joinValues(rest);
  }
  return undefined;
}

function remarksOf(words: Word[]): Part[] {
  return words.flatMap(({ before }, start): Part[] => {
    if (start === 0 || !/\s[([]$/.test(before)) return [];
    const end = words.findIndex((word, at) => at > start && /[)\]]/.test(word.before));
    return [[start, end < 0 ? words.length : end]];
  });
}

function lastLabelOf(words: Word[]): Part[] {
  const start = words.findLastIndex((word) => !mayBeValue(word));
  const labelled = /[,;]/.test(words[start]?.before ?? "") && /[:=]/.test(words[start + 1]?.before ?? "");
  return labelled ? [[start, words.length]] : [];
}

/** Each field of a line that has a message, and each together with all that follow it. */
function fieldsOf(words: Word[]): Part[] {
  if (!hasMessageField(words)) return [];
  const keys = words.flatMap((_, at) => (words[at + 1]?.keyed ? [at] : []));
  return keys.flatMap((start, n): Part[] => [
    [start, keys[n + 1] ?? words.length],
    [start, words.length],
  ]);
}
