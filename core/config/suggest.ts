import { distance } from "fastest-levenshtein";

const fold = (word: string): string => word.toLowerCase().replace(/[-_ ]/g, "");
const sortLetters = (word: string): string => [...word].sort().join("");

/** The candidate that `word` is most likely a slip for. Case, dashes and underscores do not count. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const typed = fold(word);
  let best: string | undefined;
  let fewestEdits = Math.max(1, Math.floor(typed.length / 3)) + 1;
  for (const candidate of candidates) {
    const known = fold(candidate);
    const edits = distance(typed, known);
    // Two swapped letters are one slip, and so is stopping early: "model" for "model_id".
    const oneSlip =
      (edits === 2 && sortLetters(typed) === sortLetters(known)) || (typed.length > 3 && known.startsWith(typed));
    const cost = oneSlip ? Math.min(edits, 1.5) : edits;
    if (cost < fewestEdits && edits < known.length) [best, fewestEdits] = [candidate, cost];
  }
  return best;
}

/** A sentence to append to a refusal, with its leading space; empty when nothing is close. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  const match = nearest(word, candidates);
  return match === undefined ? "" : ` Did you mean "${match}"?`;
}
