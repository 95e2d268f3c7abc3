import type { Span } from "./spans.ts";

/** What follows ESC: a colour or a cursor move, a link or a title, or a choice of character set. */
const SEQUENCE = String.raw`\[[0-?]{0,64}[@-~]|\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)|[()][0-9A-B]`;
const TERMINAL_CODE = String.raw`\x1b(?:${SEQUENCE})|\x9b[0-?]{0,64}[@-~]|\\{1,4}u001[bB](?:\[[0-?]{0,64}[@-~]|\(B)`;
/** ESC as shells, syslog, pagers and HTML spell it, or a colour whose ESC was dropped. `[5m]` is PromQL. */
const SPELLED_CODE = String.raw`(?:\\{1,4}(?:x1[bB]|0?33|e|u\{1[bB]\})|#033|\^\[|ESC|␛|&#27;)\[[\d;:]{0,64}[mK]|\[\d[\d;]{0,32}m(?!\])`;
const UNSEEN = String.raw`[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff]|\udb40[\udc00-\uddef]|\r(?!\n)`;
const LOOKALIKE = String.raw`[\xa0\u2000-\u200a\u202f\u3000＝]`;
/** Gson writes even `=` so, and PHP writes `\/`. */
const JSON_ESCAPE = String.raw`\\{1,4}(?:u(?:00[\da-fA-F]{2}|20[026][\da-fA-F]|[fF][eE][fF]{2})|/)`;

const TERMINAL_CODES = new RegExp(TERMINAL_CODE, "g");
const DISGUISES = new RegExp(`(${TERMINAL_CODE}|${SPELLED_CODE}|${UNSEEN})|${LOOKALIKE}|${JSON_ESCAPE}`, "g");
const LEADING_ESCAPE = new RegExp(`^${JSON_ESCAPE}`);
const IS_UNSEEN = new RegExp(UNSEEN);

/** Without colours and the like, also where JSON has escaped them. */
export const withoutTerminalCodes = (text: string): string => text.replace(TERMINAL_CODES, "");

/** A text as its reader sees it. */
export interface Normalised {
  text: string;
  /** Where a stretch of it lies in the original. */
  original(span: Span): Span;
}

function seenAs(disguise: string): string {
  const code = disguise.split("u")[1];
  const character = code ? String.fromCharCode(Number.parseInt(code, 16)) : disguise.slice(-1);
  return IS_UNSEEN.test(character) ? "" : character.normalize("NFKC").charAt(0);
}

/** Undefined for a text that is as it looks, as nearly all are. */
export function normalise(original: string): Normalised | undefined {
  DISGUISES.lastIndex = 0;
  let found = DISGUISES.exec(original);
  if (!found) return undefined;
  // From `starts[n]` on, the result lies `shifts[n]` further along in the original.
  const [starts, shifts] = [[0], [0]];
  let text = "";
  let done = 0;
  for (; found; found = DISGUISES.exec(original)) {
    text += original.slice(done, found.index) + (found[1] ? "" : seenAs(found[0]));
    done = DISGUISES.lastIndex;
    starts.push(text.length);
    shifts.push(done - text.length);
  }
  function placeOf(at: number): number {
    let [low, high] = [0, starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((starts[middle] ?? 0) <= at) low = middle;
      else high = middle;
    }
    return at + (shifts[low] ?? 0);
  }
  function endOf(at: number): number {
    const last = placeOf(at - 1);
    return last + (LEADING_ESCAPE.exec(original.slice(last, last + 9))?.[0].length ?? 1);
  }
  return { text: text + original.slice(done), original: ([start, end]) => [placeOf(start), endOf(end)] };
}
