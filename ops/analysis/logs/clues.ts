import { isPreposition, type Kind, kindOf, namesThing, pathKindOf } from "./vocabulary.ts";
import { matcherOf, scan, VARIABLE } from "./words.ts";

export interface Word {
  text: string;
  kind: Kind | "value";
  /** What it adds to the case that its place holds values. See `ENOUGH`. */
  weight: number;
  /** Its punctuation sets it out as data, as in `user=bob` or `table "orders"`. */
  setOut: boolean;
  /** The punctuation and spaces on either side of it. */
  before: string;
  after: string;
  /** It is the value of a field, whose key is the word before. */
  keyed: boolean;
  /** It is the name of a file or a folder, or a piece of one that has spaces. */
  path?: "absolute" | "relative";
  /** How many words of the line it stands for. */
  length: number;
}

/** A place holds values once the weights of the different words seen in it add up to this. */
export const ENOUGH = 12;

/** So two names are enough, or three unknown words, or a number and an unknown word. */
export const WEIGHTS = { outcome: 0, grammar: 0, prose: 2, code: 3, unknown: 4, name: 6, value: 8 };
const PROVEN = 3 * ENOUGH;
const LIKELIER = 1.5;
const MUCH_LIKELIER = 2;
const LESS_LIKELY = 1 / 2;
const UNLIKELY = 1 / 3;

const MESSAGE = /^(?:msg|message)$/i;
/** What these keys hold is the message itself, or what tells it from others. */
const TELLING_KEY =
  /(?:^|[._@-])(?:msg|message|log|text|event|action|op|operation|method|level|lvl|severity|err|error|exception|reason|cause|result|outcome|state|status)$/i;
/** What these keys hold is free text, in which any word may turn up. */
const TEXT_KEY = /^(?:cmd|command|cmdline|args|argv|query|sql|statement|request|subject|title)$/i;
/** It names a state or a kind of message, of which a program has few and each means something else. */
const CONSTANT = /^[A-Z_]{3,}$/;
const CLASS_NAME = /^[a-z]+\.[\w.]+\.[A-Z][a-z][\w$]*\.?$/;
const SQL = /^(?:select|insert|update|delete|create|alter|drop)$/i;

export const isTellingKey = (word: Word): boolean => TELLING_KEY.test(word.text);
export const hasMessageField = (words: Word[]): boolean =>
  words.some(({ text }, at) => MESSAGE.test(text) && words[at + 1]?.keyed);
export const isValue = (word?: Word): boolean => word?.kind === "value";
/** Of the words that tell what happened, only these also serve as names, as "billing" and "shipping" do. */
export const isGerund = ({ kind, text }: Word): boolean => kind === "outcome" && /^[a-z]+ing$/.test(text);
export const mayBeValue = ({ kind, setOut, weight }: Word): boolean =>
  setOut || weight >= WEIGHTS.unknown || kind === "value" || (weight > 0 && (kind === "unknown" || kind === "name"));

/** A value in the place of `word`. */
export const variableFor = (word: Word, weight = WEIGHTS.value, length = 1): Word => ({
  ...word,
  text: VARIABLE,
  kind: "value",
  weight,
  setOut: false,
  length,
});

/**
 * The words of a line, each weighed by its spelling and its surroundings. A run of values counts as one. What is not
 * among `kept` has proved to be a value already.
 */
export function weighWords(line: string, kept: string[]): Word[] {
  const words: Word[] = [];
  let copied = 0;
  scan(line, (text, start, end) => {
    const kind = text === VARIABLE ? "value" : kindOf(text);
    const before = line.slice(copied, start);
    const weight = kind === "code" && CONSTANT.test(text) ? WEIGHTS.code * LESS_LIKELY : WEIGHTS[kind];
    const path = pathKindOf(line.slice(start, end));
    words.push({ text, kind, weight, path, setOut: false, before, after: "", keyed: false, length: 1 });
    copied = end;
  });
  for (const [at, word] of words.entries()) word.after = words[at + 1]?.before ?? line.slice(copied);
  markFields(words);
  for (const [at, word] of words.entries()) if (!isValue(word)) weighInPlace(word, words[at - 1], words[at + 1]);
  for (let at = 1; at < words.length; at++) at += setOutObject(words, at) || setOutSpan(words, at);
  const isKept = matcherOf(kept);
  return joinValues(words.map((word) => (isValue(word) || isKept(word.text) ? word : variableFor(word, PROVEN))));
}

export function joinValues(words: Word[]): Word[] {
  const joined: Word[] = [];
  for (const word of words) {
    const last = joined.at(-1);
    if (!last || !isValue(last) || !isValue(word)) joined.push(word);
    else joined[joined.length - 1] = variableFor(last, Math.max(last.weight, word.weight), last.length + word.length);
  }
  return joined;
}

/** Fields are written `a=b`, `"a": b`, `, a: b,` or, where a line has several, `a:b`. */
function markFields(words: Word[]): void {
  const glued = words.filter((word, at) => word.before === ":" && !isValue(words[at - 1]));
  for (const [at, word] of words.entries()) {
    const key = words[at - 1];
    if (!key) continue;
    word.keyed =
      /^(?: = |=>?)["'[({<]*$/.test(word.before) ||
      (/^["']: ?["'[{]*$/.test(word.before) && /[{,]\s*["']$/.test(key.before)) ||
      (/^: ?["'[]*$/.test(word.before) && /[,;] ?$/.test(key.before) && /^["'\]]*(?:[,;]|$)/.test(word.after)) ||
      (glued.length > 2 && glued.includes(word));
  }
}

function setOut(word: Word, weight: number): void {
  if (isValue(word)) return;
  word.setOut = true;
  word.weight = Math.max(word.weight, weight);
}

function weighInPlace(word: Word, previous?: Word, next?: Word): void {
  const { before, after } = word;
  const isCall = word.kind === "code" && after.startsWith("(");
  if (isCall || after.startsWith("=") || (next?.keyed && !word.keyed)) {
    word.weight = 0;
    return;
  }
  // A class named in a sentence is data, but one ahead of the message is its logger.
  if (previous && word.kind === "code" && CLASS_NAME.test(word.text) && !/^\]?(?:\s*:|\s+-|\s\s)/.test(after))
    [word.kind, word.weight] = ["name", WEIGHTS.name];
  const opensQuote = /["'“‘]$/.test(before);
  const quoted = opensQuote && /^["'”’]/.test(after);
  const named = previous !== undefined && namesThing(previous.text) && /^[ :="'[(<：]+$/.test(before);
  if (quoted || (word.keyed && !opensQuote)) {
    const least = isGerund(word) ? WEIGHTS.prose : 0;
    if (!previous || !isTellingKey(previous)) setOut(word, named || word.weight > 0 ? WEIGHTS.name : least);
  } else if (named) word.weight *= word.kind === "code" ? LIKELIER : MUCH_LIKELIER;
  else if (previous && isPreposition(previous.text)) word.weight *= LIKELIER;
  else if (/[[(<]$/.test(before) && /^[\])>]/.test(after)) word.weight *= LIKELIER;
  // The word that opens a clause is usually its subject.
  else if (!previous || /[:\]-]\s|[|\t]/.test(before))
    word.weight *= !mayBeValue(word) ? UNLIKELY : /^:? $/.test(after) ? LESS_LIKELY : 1;
}

/** Sets out the object in braces that starts at `at`, behind a line's message. Returns how many more words it has. */
function setOutObject(words: Word[], at: number): number {
  if (!words[at]?.before.includes("{")) return 0;
  const lead = words.slice(0, at);
  if (!holdsSentence(lead) && !hasMessageField(lead)) return 0;
  const opened = (marks = "") => marks.split("{").length - marks.split("}").length;
  let [end, depth] = [at, opened(words[at]?.before.replace(/.*\}/, ""))];
  // It ends where its braces do, even if another object opens at once.
  for (; end < words.length && depth > 0; end++) depth += opened(words[end]?.after.replace(/\}[^}]*\{.*/, "}"));
  const span = words.slice(at, end);
  if (span.some((word) => isTellingKey(word) || word.kind === "outcome")) return 0;
  for (const word of span) setOut(word, WEIGHTS.name);
  return Math.max(0, span.length - 1);
}

const CLOSERS: Record<string, string> = { '"': '"', "'": "'", "[": "]", "(": ")", "{": "}" };

/** Sets out the quoted text, list or free text that starts at `at`, if any does. Returns how many more words it has. */
function setOutSpan(words: Word[], at: number): number {
  const [label, first] = [words[at - 1], words[at]];
  if (!label || !first) return 0;
  const closer = CLOSERS[first.before.slice(-1)];
  const free =
    TEXT_KEY.test(label.text) &&
    (/^"?(?:=|: ?["']| \()/.test(first.before) || (first.before === ": " && SQL.test(first.text)));
  if ((!closer && !free) || isTellingKey(label)) return 0;
  const ends = (word: Word, n: number) => (closer ? word.after.includes(closer) : first.keyed && words[n + 2]?.keyed);
  const span = words.slice(at, words.findIndex((word, n) => n >= at && ends(word, n)) + 1 || undefined);
  const isQuote = closer === '"' || closer === "'";
  const isList = span.length > 1 && span.slice(1).every(({ before }) => /^["']?, ?["']?$/.test(before));
  // A quote with no sentence beside it may be the message itself.
  const isData = () =>
    (first.keyed && hasMessageField(words)) ||
    holdsSentence(words.slice(0, at)) ||
    holdsSentence(words.slice(at + span.length));
  // Brackets ahead of the message name a thread or the like.
  const isTag = () =>
    closer === "]" && holdsSentence(words.slice(words.findLastIndex(({ after }) => after.includes("]")) + 1));
  if (free && (!isQuote || isData())) for (const word of span) setOut(word, WEIGHTS.name);
  else if (isList || (span.length > 1 && (isQuote ? isData() : isTag()))) {
    const weight = isList || first.keyed ? WEIGHTS.name : WEIGHTS.unknown;
    for (const word of span) if (word.kind !== "outcome" || isPreposition(word.text)) setOut(word, weight);
  } else return 0;
  return span.length - 1;
}

const holdsSentence = (words: Word[]) =>
  words.some(({ before, text }, at) => at > 0 && before === " " && /^[a-z]+$/.test(text) && !isValue(words[at - 1]));
