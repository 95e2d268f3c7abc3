import { ENOUGH, isValue, mayBeValue, variableFor, WEIGHTS, type Word } from "./clues.ts";

/** What one line has in a place: any number of words. */
export type Filling = Word[];

/** With this much evidence any word is a value, even one that tells what happened: a user may be called "info". */
const SURELY = 10 * ENOUGH;
/** A message of one word is known by little, so it takes more to call the rest values. */
const THIN_CONTEXT = 3;

export const textOf = (words: Word[]): string => words.map(({ text }) => text).join(" ");
export const constantsOf = (words: Word[]): Word[] => words.filter(({ kind }) => kind !== "value");
/** In words of the line, of which a pair such as `locales:all` is one. */
const lengthOf = (filling: Filling) =>
  filling.reduce((total, word, at) => total + (at > 0 && word.before === ":" && !isValue(word) ? 0 : word.length), 0);
const longestOf = (fillings: Filling[]) => fillings.reduce((most, filling) => Math.max(most, lengthOf(filling)), 0);
const isBare = (filling: Filling) => filling.every(({ kind }) => kind === "value");
const isCode = ({ kind, setOut }: Word) => kind === "code" && !setOut;
/** Neither its spelling nor its punctuation says that it is data. */
export const isLoose = ({ kind, setOut }: Word) => kind !== "value" && kind !== "name" && !setOut;

/** Several loose words in a row are a phrase, perhaps in another language. */
const isPhrase = (filling: Filling) =>
  filling
    .filter(isLoose)
    .slice(1)
    .some(({ before }) => /\s/.test(before));

function ownWeightOf(filling: Filling): number {
  if (isBare(filling)) return filling[0]?.weight ?? ENOUGH / 2;
  return isPhrase(filling) ? 0 : Math.min(...constantsOf(filling).map(({ weight }) => weight));
}

export interface Verdict {
  /** The texts of the fillings that are values. */
  values: Set<string>;
  /** Stands for them from now on, and keeps the evidence. */
  variable: Filling;
}

/** Which of the different fillings of one place are values, in lines that have `context` constant words besides. */
export function judge(fillings: Filling[], context: number): Verdict {
  const bare = fillings.filter(isBare);
  // A field that holds a number in other lines holds a value in this one, be it "off" or "unknown".
  const numeric = bare.some(([word]) => word?.weight === WEIGHTS.value);
  const weightOf = (filling: Filling) =>
    ownWeightOf(filling) || (numeric && filling.every(mayBeValue) && !isPhrase(filling) ? WEIGHTS.unknown : 0);
  const likely = fillings.filter((filling) => weightOf(filling) > 0 && (context > 1 || !filling.some(isCode)));
  const evidence = likely.reduce((total, filling) => total + weightOf(filling), 0);
  const needed = context > 1 ? ENOUGH : context > 0 ? THIN_CONTEXT * ENOUGH : Number.POSITIVE_INFINITY;
  const worded = likely.filter((filling) => !isBare(filling));
  // A word that some lines add, and that takes the place of no value, has never been seen to vary.
  const added = worded.length === 1 && longestOf(worded) > longestOf(bare) && worded.flat().some(isLoose);
  const proven = evidence >= needed && !added;

  const room = longestOf(fillings.filter((filling) => filling.every(mayBeValue))) || Number.POSITIVE_INFINITY;
  const fits = (filling: Filling) => filling.every(mayBeValue) || lengthOf(filling) <= room;
  // The less a word looks like a value, the more the others have to prove.
  const admitted = (filling: Filling) =>
    evidence >= SURELY ? !isPhrase(filling) : weightOf(filling) * evidence >= WEIGHTS.code * needed;
  const values = proven ? fillings.filter((filling) => isBare(filling) || (admitted(filling) && fits(filling))) : bare;
  const first = values.flat().find(({ path }) => path) ?? values.flat()[0];
  const variable = first ? [variableFor(first, proven ? evidence : first.weight, longestOf(values))] : [];
  return { values: new Set(values.map(textOf)), variable };
}
