import { english } from "../../../core/util/language.ts";
import { clip } from "../../../core/util/text.ts";
import { slipAmong } from "../../../ops/labels/matcher-slips.ts";
import { formatMatcher, type Matcher } from "../../../ops/labels/matchers.ts";

// Our own reader forgives curly quotes and refuses likely slips. Here each character means what it does to Alertmanager.

/** Up to the next comma outside double quotes. */
const PIECE = /(?:"(?:\\.|[^"\\])*"?|\\[^,]?|[^,"\\])+/gs;
const MATCHER = /^\s*(?:"((?:\\.|[^"\\])+)"|([^\s{}!=~,\\"'`]+))\s*(=~|!~|!=|=)[ \t\r\n]*(.*?)[ \t\r\n]*$/s;
const VALUE = /^(?:"((?:\\.|[^"\\])*)"|((?:\\.|[^"\\])*\\?))$/s;

const unescaped = (text: string) => text.replace(/\\(["\\n])/g, (_, escaped) => (escaped === "n" ? "\n" : escaped));

function readPiece(piece: string): Matcher | string {
  const [, quotedName, name = unescaped(quotedName ?? ""), operator, written = ""] = MATCHER.exec(piece) ?? [];
  const [, quoted, value = quoted] = VALUE.exec(written) ?? [];
  if (!operator || value === undefined) return `${JSON.stringify(clip(piece.trim(), 60))} is not a matcher.`;
  return { name, operator: operator as Matcher["operator"], value: unescaped(value) };
}

const piecesOf = (line: string) => (line.replace(/^\{|\}$/g, "").match(PIECE) ?? []).filter((piece) => piece.trim());

type Pairs = [name: string, value: string][];

export interface Carried {
  /** In our syntax. */
  matchers: string[];
  /** Why some could not be carried. The rest then fit more than they all did. */
  problem?: string;
  /** They ask for two values of one label. */
  fitsNothing: boolean;
}

export function carryMatchers(match: Pairs, matchRe: Pairs, lines: string[]): Carried {
  const read = [
    ...match.map(([name, value]): Matcher => ({ name, operator: "=", value })),
    ...matchRe.map(([name, value]): Matcher => ({ name, operator: "=~", value })),
    ...lines.flatMap(piecesOf).map(readPiece),
  ].map((one) => (typeof one === "string" ? one : (slipAmong([one])?.(english) ?? one)));
  const matchers = read.filter((one) => typeof one !== "string");
  const values = new Map(matchers.flatMap(({ name, operator, value }) => (operator === "=" ? [[name, value]] : [])));
  const slip = slipAmong(matchers)?.(english);
  return {
    matchers: slip ? [] : [...new Set(matchers.map(formatMatcher))],
    problem: read.find((one) => typeof one === "string") ?? slip,
    fitsNothing: matchers.some(({ name, operator, value }) => operator === "=" && values.get(name) !== value),
  };
}
