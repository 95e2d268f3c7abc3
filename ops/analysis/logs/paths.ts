import { groupBy } from "../../../core/util/collections.ts";
import { isValue, type Word } from "./clues.ts";
import type { Join, Worded } from "./merge.ts";
import { constantsOf, textOf } from "./places.ts";

const MOST_WORDS = 6;

const isCapitalised = (word?: Word) => /^[A-Z][a-z]/.test(word?.text ?? "") || word?.path === "relative";

/** In a name such as "Shared Notes", a verb tells nothing. */
const tellsSomething = (word: Word, next?: Word) =>
  !word.path && (word.kind === "grammar" || (word.kind === "outcome" && !(isCapitalised(word) && isCapitalised(next))));

/** Words with only spaces between them, none of which tells what happened or begins a path of its own. */
const mayBePath = (words: Word[]) =>
  !words.some((word, at) => tellsSomething(word, words[at + 1])) &&
  words.slice(1).every(({ before, path }) => before === " " && path !== "absolute") &&
  (words.some(({ path }) => path) || !words.some(isValue));

/** The statements that print a path, by the words before it and then by those after it. */
type Printers<T> = Map<string, Map<string, T>>;

function printerOf<T>({ words }: Worded, printers: Printers<T>): T | undefined {
  for (let start = 0; start < words.length; start++) {
    const byTail = printers.get(textOf(words.slice(0, start)));
    for (let end = start + 1; byTail && end <= Math.min(words.length, start + MOST_WORDS); end++) {
      const place = words.slice(start, end);
      // "Loading modules" is not a case of "Loading /etc/app.conf".
      const isKnownByEnough = place.some(({ path }) => path) || words.length - place.length > 1;
      const printer = isKnownByEnough && mayBePath(place) && byTail.get(textOf(words.slice(end)));
      if (printer) return printer;
    }
  }
  return undefined;
}

/** Where a statement mostly prints a path, a few words in that place are a path with spaces, or a bare folder. */
export function mergePaths<T extends Worded>(commonestFirst: T[], join: Join<T>): T[] {
  const printers: Printers<T> = new Map();
  const statementOf = (item: T) => {
    const printer = printerOf(item, printers);
    if (printer || constantsOf(item.words).length === 0) return printer ?? item;
    for (const [at, word] of item.words.entries()) {
      if (!isValue(word) || !word.path) continue;
      const head = textOf(item.words.slice(0, at));
      printers.set(head, (printers.get(head) ?? new Map<string, T>()).set(textOf(item.words.slice(at + 1)), item));
    }
    return item;
  };
  return groupBy(commonestFirst, statementOf).map((same) => join(same, same[0].words));
}
