import { ENOUGH, isGerund, type Word } from "./clues.ts";
import type { Worded } from "./merge.ts";
import { namesThing } from "./vocabulary.ts";

/** The words that proved to be values in some message. A user or host is as likely to be one in the next. */
export class KnownValues {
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
