import { groupBy } from "../../../core/util/collections.ts";
import { ENOUGH, isGerund, isValue, type Word, weighWords } from "./clues.ts";
import { mergeByColumns, mergeByFrames, type Worded } from "./merge.ts";
import { blankOptionalParts } from "./optional.ts";
import { mergePaths } from "./paths.ts";
import { textOf } from "./places.ts";
import { mergeSiblings } from "./siblings.ts";
import { namesThing } from "./vocabulary.ts";

interface Statement<T> {
  members: T[];
  words: Word[];
}

/** Groups kinds of line by the statement that printed them. The most frequent member of a group comes first. */
export function groupByStatement<T extends { count: number; example: string; words: string[] }>(
  kinds: T[],
): { members: T[]; words: string[] }[] {
  const known = new KnownValues();
  const join = (alike: Statement<T>[], words: Word[]): Statement<T> => {
    known.learn(alike, words);
    return { members: commonestFirst(alike).flatMap(({ members }) => members), words };
  };
  let statements = kinds.map((kind) => ({ members: [kind], words: weighWords(kind.example, kind.words) }));
  statements = mergeByColumns(mergeByFrames(statements, join), join);
  // Each merge may prove a word a value, or show a line without its optional part.
  for (let before = Number.POSITIVE_INFINITY; statements.length < before; ) {
    before = statements.length;
    statements = mergeSiblings(statements, join);
    known.reweigh(statements);
    blankOptionalParts(statements);
    statements = groupBy(mergeByFrames(statements, join), ({ words }) => gistOf(words))
      .map(commonestFirst)
      .map((equal) => ({ members: equal.flatMap(({ members }) => members), words: equal[0]?.words ?? [] }));
  }
  statements = mergePaths(commonestFirst(statements), join);
  return statements.map(({ members, words }) => ({ members, words: words.map(({ text }) => text) }));
}

const commonestFirst = <T extends { count: number }>(statements: Statement<T>[]) =>
  statements.toSorted((a, b) => (b.members[0]?.count ?? 0) - (a.members[0]?.count ?? 0));

/** Leaves out values, which may be empty, and the plural that follows a number. */
function gistOf(words: Word[]): string {
  const singular = (text: string) => text.replace(/ies$/, "y").replace(/s$/, "");
  const gist = words.flatMap((word, at) =>
    isValue(word) ? [] : isValue(words[at - 1]) ? singular(word.text) : word.text,
  );
  return gist.join(" ") || textOf(words);
}

/** The words that proved to be values in some message. A user or host is as likely to be one in the next. */
class KnownValues {
  readonly #texts = new Set<string>();

  /** Notes the words that lines lose in being merged into `words`, apart from those of free text. */
  learn(members: Worded[], words: Word[]): void {
    const kept = new Set(words.map(({ text }) => text));
    for (const member of members) {
      const lost = member.words.map(({ kind, text }) => kind !== "value" && !kept.has(text));
      const inText = (at: number) => lost[at] || member.words[at]?.setOut;
      for (const [at, { text }] of member.words.entries())
        if (lost[at] && !inText(at - 1) && !inText(at + 1) && !namesThing(text)) this.#texts.add(text);
    }
  }

  reweigh(items: Worded[]): void {
    for (const word of items.flatMap(({ words }) => words)) {
      if ((word.weight === 0 && !isGerund(word)) || !this.#texts.has(word.text)) continue;
      word.weight = Math.max(word.weight, ENOUGH / 2);
      if (word.kind !== "name") word.kind = "unknown";
    }
  }
}
