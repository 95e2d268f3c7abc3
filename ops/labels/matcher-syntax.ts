import { z } from "zod";
import { halfWidth } from "../../core/chat/keyboard.ts";
import { english } from "../../core/util/language.ts";
import {
  notAMatcher,
  type Slip,
  severalValues,
  slipAmong,
  slipInBareValue,
  slipInJoinedValue,
  slipInReason,
} from "./matcher-slips.ts";
import { BARE_NAME, isNegation, type Matcher } from "./matchers.ts";

// The one reader of matchers, for configs, playbooks, chat, the API and tools.

/** A keyboard that curls quotes often curls them the wrong way, so any of a kind closes. */
const QUOTES = [
  ['"', '"'],
  ["“”„＂", '“”＂"'],
  ["«»", "«»"],
  ["'", "'"],
  ["‘’＇", "‘’＇'"],
  ["「『", "」』"],
  ["`", "`"],
];
const QUOTED = QUOTES.map(([open, close]) => String.raw`[${open}](?:[^${close}\\]|\\.)*[${close}]`).join("|");
const COMMAS = ",，、;；。";
const BARE = String.raw`(?:\\\S|\{[^{}\s]*\}|[^\s${COMMAS}}｝\x60])*`;

const MATCHER = new RegExp(
  String.raw`(?:(?<name>${BARE_NAME.source})|(?<quotedName>${QUOTED}))(?<before>\s*)` +
    String.raw`(?<operator>[!！~～]{0,2}[=＝≠][=＝!！~～]*|[!！][~～])(?<after>\s*)(?:(?<quoted>${QUOTED})|(?<bare>${BARE}))`,
  "suy",
);
const OPERATORS: Record<string, Matcher["operator"]> = {
  ...{ "=": "=", "==": "=", "!=": "!=", "!==": "!=", "≠": "!=" },
  ...{ "=~": "=~", "!~": "!~" },
};
const GAP = new RegExp(String.raw`[\s${COMMAS}]*`, "y");
/** Braces as in PromQL, and the backticks that come along when printed matchers are copied. */
const OPENING = /(?:[{｛`]\s*){0,2}/y;
const CLOSING = /[}｝`]/y;
const HAN = /\p{Script=Han}/u;

/** As in Alertmanager, any other backslash stays, for a Windows path or a pattern. */
const unescaped = (text: string): string =>
  text.replace(/\\(?:["\\n]|u00(?!00)[0189][\da-f]|u007f)/g, (escaped) => JSON.parse(`"${escaped}"`));

/** Full-width forms were typed by accident, unless they stand in a text that is not ASCII anyway. */
function bareText(written: string, isPattern = false): string {
  const visible = written.replace(/\p{Cf}/gu, "");
  return isPattern || /^\p{ASCII}*$/u.test(halfWidth(visible)) ? halfWidth(visible) : visible;
}

/** `inSentence`: more words may follow, so only quotes can make a space part of a matcher. */
function matcherOf({ 0: written, groups = {} }: RegExpExecArray, inSentence: boolean): Matcher | Slip {
  const { name: bareName, quotedName = "", before, after, quoted, bare = "" } = groups;
  const operator = OPERATORS[halfWidth(groups.operator ?? "")];
  if (!operator) return notAMatcher(written);
  const name = bareName ? bareText(bareName) : unescaped(quotedName.slice(1, -1));
  if (quoted) return { name, operator, value: unescaped(quoted.slice(1, -1)) };

  const isPattern = operator.endsWith("~");
  const value = unescaped(bareText(bare, isPattern));
  const matcher = { name, operator, value: inSentence && !isPattern ? value.replace(/[.!?]{1,3}$/, "") : value };
  if (inSentence && (before || after || !matcher.value)) return notAMatcher(written);
  const slip = slipInBareValue(written, { ...matcher, value: halfWidth(value) });
  return slip ?? (inSentence ? slipInJoinedValue(written, matcher) : undefined) ?? matcher;
}

/** The matchers that the text opens with, and what is left of it. */
function scan(text: string, inSentence: boolean): { matchers: Matcher[]; rest: string } | Slip {
  const matchers: Matcher[] = [];
  let [at, unclosed, gap] = [0, 0, ""];
  function take(pattern: RegExp) {
    pattern.lastIndex = at;
    const found = pattern.exec(text);
    at += found?.[0].length ?? 0;
    return found;
  }
  for (;;) {
    const start = at;
    const opened = take(OPENING)?.[0].replace(/\s/g, "").length ?? 0;
    const found = take(MATCHER);
    const last = matchers.at(-1);
    if (found && (gap || !last)) {
      const matcher = matcherOf(found, inSentence);
      if (typeof matcher === "function") return matcher;
      matchers.push(matcher);
      unclosed += opened;
      gap = take(GAP)?.[0] ?? "";
      for (; unclosed > 0 && take(CLOSING); unclosed--) gap = take(GAP)?.[0] ?? "";
      continue;
    }
    const rest = text.slice(start);
    if (unclosed > 0 || found) return notAMatcher(text);
    // Chinese puts no space before a reason.
    const isApart = /\s/.test(gap) || (HAN.test(rest.charAt(0)) && !HAN.test(last?.value.slice(-1) ?? ""));
    if (last && rest && !isApart) return gap ? severalValues(last) : notAMatcher(text);
    // In `team!=db, web`, web was to be spared too.
    if (last && isNegation(last) && /^[a-z\d]/i.test(rest) && gap.trim()) return severalValues(last);
    return { matchers, rest };
  }
}

/** Alertmanager reads `summary=disk full` as one value. Beside other matchers, or negated, it is more likely a slip. */
const WORDS_AS_VALUE = /^([\w.]+) *= *([\p{L}\p{N}_.-]+(?: +[\p{L}\p{N}_.()/%-]+){1,20})$/u;

function parseEntry(entry: string): Matcher[] | Slip {
  const [, name, value] = WORDS_AS_VALUE.exec(entry) ?? [];
  if (name && value && !/ (?:or|and) /i.test(value)) return [{ name, operator: "=", value }];
  const read = scan(entry, false);
  if (typeof read === "function") return read;
  return read.rest || read.matchers.length === 0 ? notAMatcher(entry) : read.matchers;
}

/** Each entry holds one matcher or more. */
export function parseMatchers(entries: string[]): { matchers: Matcher[] } | { slip: Slip } {
  const read = entries.map((entry) => parseEntry(entry.trim()));
  const matchers = read.flatMap((one) => (typeof one === "function" ? [] : one));
  const slip = read.find((one) => typeof one === "function") ?? slipAmong(matchers);
  return slip ? { slip } : { matchers };
}

/** `MATCHER… [reason]`, as typed in a chat. The reason stays as it was written. */
export function parseMatchersAndReason(text: string): { matchers: Matcher[]; reason: string } | { slip: Slip } {
  const read = scan(text.trim(), true);
  if (typeof read === "function") return { slip: read };
  const slip = slipAmong(read.matchers) ?? slipInReason(read.rest);
  return slip ? { slip } : { matchers: read.matchers, reason: read.rest };
}

export const matcherList = z.array(z.string()).transform((entries, context): Matcher[] => {
  const read = parseMatchers(entries);
  if ("matchers" in read) return read.matchers;
  context.addIssue(read.slip(english));
  return z.NEVER;
});

/** Checks without converting, so that checked arguments can be checked again. */
export const writtenMatchers = z.array(z.string()).superRefine((entries, context) => {
  for (const { message } of matcherList.safeParse(entries).error?.issues ?? []) context.addIssue(message);
});
