import { createHash } from "node:crypto";

const CJK = String.raw`\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}ー`;
const RUN = new RegExp(String.raw`([${CJK}]+)|(?:(?![${CJK}])[\p{L}\p{N}\p{M}])+`, "gu");
const HUMP = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
const LONGEST_WORD = 64;
const MOST_TERMS = 12;

/** Tokens that must follow one another. With `open`, the last may be the start of a longer one. */
export interface Term {
  tokens: string[];
  open: boolean;
  /** How it reads, for finding it in a text. */
  shown: string;
}

const runsOf = (text: string) => text.normalize("NFKC").matchAll(RUN);
const wordOf = (run: string) => [...run.toLowerCase()].slice(0, LONGEST_WORD).join("");

/** Overlapping pairs and the last character, which needs no dictionary and lets any substring be found. */
const pairsOf = (run: string) => [...run].map((character, at, all) => character + (all[at + 1] ?? ""));

/** The tokens at each position. `OutOfMemoryError` is also found by its parts. */
function positionsOf(text: string): string[][] {
  return [...runsOf(text)].flatMap(([run, cjk]) =>
    cjk ? pairsOf(run).map((pair) => [pair]) : [[...new Set([run, ...run.split(HUMP)])].map(wordOf)],
  );
}

/** A tag is any text, so its digest stands for it. No word has an `@`. */
const tagToken = (tag: string) => `@${createHash("sha256").update(tag).digest("base64url").slice(0, 16)}`;

/** Tokens hold no quote or backslash, so they need no escaping. */
const lexeme = (shelf: string, token: string) => `'${shelf}:${token}'`;

/** A `tsvector`, in which the title weighs most. */
export function vectorOf(shelf: string, title: string, text: string, tags: string[]): string {
  const [heading, body] = [positionsOf(title), positionsOf(text)];
  const words = [...heading, [], ...body].flatMap((tokens, at) =>
    tokens.map((token) => `${lexeme(shelf, token)}:${at + 1}${at < heading.length ? "A" : "C"}`),
  );
  return [...words, ...tags.map((tag) => lexeme(shelf, tagToken(tag)))].join(" ");
}

/** Words that are quoted, or joined as in `10.0.0.7` and `pay-api`, make one term, and so does a run of Chinese. */
export function termsOf(query: string): Term[] {
  const terms: Term[] = [];
  for (const [piece] of query.matchAll(/["“][^"“”]*["”]|\S+/g)) {
    let phrase: Term | undefined;
    for (const [run, cjk] of runsOf(piece)) {
      if (cjk) {
        const pairs = pairsOf(run);
        terms.push({ tokens: pairs.length > 1 ? pairs.slice(0, -1) : pairs, open: pairs.length === 1, shown: run });
        phrase = undefined;
      } else if (phrase) {
        phrase.tokens.push(wordOf(run));
        phrase.open = /\D./.test(run);
      } else {
        // One letter starts too many words, and host 12 is not host 120.
        phrase = { tokens: [wordOf(run)], open: /\D./.test(run), shown: wordOf(run) };
        terms.push(phrase);
      }
    }
  }
  return terms.slice(0, MOST_TERMS);
}

/** Chinese has no spaces, so 连接池耗尽 should find 连接池已经耗尽 when nothing has it letter for letter. */
export function withWordsApart(query: string): string {
  const segmenter = new Intl.Segmenter("zh", { granularity: "word" });
  return query.replace(/\p{Script=Han}{4,}/gu, (run) =>
    Array.from(segmenter.segment(run), ({ segment }) => segment).join(" "),
  );
}

/** As `tsquery`s: an entry must match `all` and `visible`, and scores by `exact` and `any`. */
export function queriesOf(shelf: string, terms: Term[], tags: string[]) {
  const phrase = ({ tokens, open }: Term) =>
    tokens.map((token) => lexeme(shelf, token)).join("<->") + (open ? ":*" : "");
  return {
    all: terms.map(phrase).join("&"),
    any: terms.map(phrase).join("|"),
    exact: terms.map((term) => phrase({ ...term, open: false })).join("|"),
    visible: tags.map((tag) => lexeme(shelf, tagToken(tag))).join("|"),
  };
}
