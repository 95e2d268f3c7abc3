import type { Span } from "./spans.ts";

/** Part of the first and the last line of every private key. */
export const KEY_MARK = "PRIVATE KEY";

const BEGIN = /-----BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----/g;
const END = /-----END [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----/g;
const CUT_OFF_BODY = /(?:(?:\s|\\[rn]){1,32}(?:[A-Za-z0-9+/=]{16,8192}|(?:Proc-Type|DEK-Info): [\w,-]{1,80})){0,500}/y;

const EDGE = /-----(?:BEGIN|END) [A-Z0-9 ]{1,48}-----/;
/** A diff puts `-` before a line. Its `+` is base64 too. */
const WORD_START = /(?<=^|[\s"':|>\]=]|\\[nt]|(?:^|\n)-)/;
const LINE_END = /[ \t]{0,8}(?:$|[\r\n"']|\\{1,4}[rn"])/;
/** Base64 amid whatever a logger puts around it. A short word counts only at the end of a line or a quoted field. */
const WORD = new RegExp(
  `${WORD_START.source}[A-Za-z0-9+/]{2,128}={0,2}(?:(?=${LINE_END.source})|(?<=[A-Za-z0-9+/=]{16})(?=[\\s,;]))`,
  "g",
);
const EDGE_OR_WORD = new RegExp(`${EDGE.source}|${WORD.source}`, "g");
const FULL_LINE = 64;
const IS_BASE64 = Array.from({ length: 128 }, (_, code) => /[A-Za-z0-9+/]/.test(String.fromCharCode(code)));
/** The most that lies between two lines of one key: a stamp, a JSON envelope, or a few lines of another thread. */
const LONGEST_GAP = 600;

const CAMEL_CASE = /^[a-z]*(?:[A-Z]{1,4}[a-z]{2,32}){1,16}$/;

/** It could be any line of a key, the short last one too. Words, names, numbers and hexadecimal ids are not. */
function looksEncoded(word: string): boolean {
  if (word.endsWith("=")) return word.length % 4 === 0 || word.startsWith("+");
  if (!/[A-Z]/.test(word) || CAMEL_CASE.test(word)) return false;
  return word.length >= 16 || (word.length % 4 === 0 && /[a-z]/.test(word));
}

/** As wide as PEM or OpenSSH wraps a key, and with more capitals than a path or a class's name has. */
function isFullLine(word: string): boolean {
  const isAsWide = [FULL_LINE, 70].some(
    (width) => word.length === width || (word.length === width + 1 && word[0] === "+"),
  );
  return isAsWide && /[a-z]/.test(word) && word.replace(/[^A-Z]/g, "").length >= 12;
}

/** Whether a full line could be in it. Reading each stretch from its end skips most of an ordinary text. */
export function hasLongWord(text: string): boolean {
  for (let start = 0; start + FULL_LINE <= text.length; ) {
    let at = start + FULL_LINE - 1;
    while (at >= start && IS_BASE64[text.charCodeAt(at)]) at--;
    if (at < start) return true;
    start = at + 1;
  }
  return false;
}

function findWholeKeys(text: string, spans: Span[]): void {
  let done = 0;
  let endsRemain = true;
  for (const begin of text.matchAll(BEGIN)) {
    if (begin.index < done) continue;
    END.lastIndex = CUT_OFF_BODY.lastIndex = begin.index + begin[0].length;
    endsRemain &&= END.test(text);
    if (!endsRemain) CUT_OFF_BODY.test(text);
    done = (endsRemain ? END : CUT_OFF_BODY).lastIndex;
    spans.push([begin.index, done]);
  }
}

/** Runs of encoded lines that follow a key's first line, lead to its last, or are full and in no certificate. */
function findPartsOfKeys(text: string, spans: Span[]): void {
  let run: Span[] = [];
  let fullLines = 0;
  let opening = "";
  let reached = 0;
  function endRun(closing = ""): void {
    const edges = opening + closing;
    if (edges ? edges.includes(KEY_MARK) : fullLines > 1) for (const span of run) spans.push(span);
    [run, fullLines, opening] = [[], 0, ""];
  }
  for (const { 0: found, index } of text.matchAll(EDGE_OR_WORD)) {
    const isEdge = found.startsWith("-");
    if (!isEdge && !looksEncoded(found)) continue;
    if (index - reached > LONGEST_GAP) endRun();
    reached = index + found.length;
    if (!isEdge) {
      run.push([index, reached]);
      if (isFullLine(found)) fullLines++;
    } else if (found.startsWith("-----END")) {
      endRun(found);
    } else {
      endRun();
      opening = found;
    }
  }
  endRun();
}

export function findPrivateKeys(text: string, spans: Span[]): void {
  const isMarked = text.includes(KEY_MARK);
  if (isMarked) findWholeKeys(text, spans);
  if (isMarked || hasLongWord(text)) findPartsOfKeys(text, spans);
}

export const hasKeyEdge = (text: string): boolean => text.includes(KEY_MARK) && EDGE.test(text);

/**
 * For a line that is read without its neighbours, as a log's entry is: the words that are a key's by their look, and
 * those that are if a key was written at about that time.
 */
export function keyWordsIn(line: string): { sure: Span[]; possible: Span[] } {
  const [sure, possible]: [Span[], Span[]] = [[], []];
  for (const { 0: word, index } of line.matchAll(WORD)) {
    if (looksEncoded(word)) (isFullLine(word) ? sure : possible).push([index, index + word.length]);
  }
  return { sure, possible };
}
