import { BadPattern, tryPattern } from "../../core/util/pattern.ts";

export type Labels = Record<string, string>;

/** Alertmanager's kind: a missing label is the empty string, and a regular expression must match the whole value. */
export interface Matcher {
  name: string;
  operator: "=" | "!=" | "=~" | "!~";
  value: string;
}

export const isNegation = ({ operator }: Matcher): boolean => operator.startsWith("!");

export const equalTo = (labels: Labels): Matcher[] =>
  Object.entries(labels).map(([name, value]) => ({ name, operator: "=", value }));

/** A label's name that needs no quotes. */
export const BARE_NAME = /[\p{L}\p{N}_][\p{L}\p{N}\p{M}_./:@-]*/u;

/** Alertmanager's three escapes, and a number for what could not be seen. */
function quote(text: string): string {
  const escaped = text.replace(/["\\\n]/g, (character) => JSON.stringify(character).slice(1, -1));
  return `"${escaped.replace(/(?!\0)\p{Cc}/gu, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`)}"`;
}

/** What is printed reads back as the same matcher, wherever matchers are taken. */
export function formatMatcher({ name, operator, value }: Matcher): string {
  const isBare = BARE_NAME.exec(name)?.[0] === name && name === name.normalize("NFKC");
  return `${isBare ? name : quote(name)}${operator}${quote(value)}`;
}

export const formatMatchers = (matchers: Matcher[]): string => matchers.map(formatMatcher).join(", ");

/** A label with several values equals each of them: `=` fits any one, and `!=` must differ from all. */
export type Matchable = Record<string, string | string[]>;

/** `service` is both what the sender wrote, which may be an exporter's name, and what the alert is about. */
export const withService = (labels: Labels, service: string | undefined): Matchable =>
  service ? { ...labels, service: [labels.service ?? "", service] } : labels;

/** Only a matcher that an earlier release stored can have one. */
export function badPatternIn({ operator, value }: Matcher): BadPattern | undefined {
  const pattern = operator.endsWith("~") ? tryPattern(value) : undefined;
  return pattern instanceof BadPattern ? pattern : undefined;
}

function compileMatcher(matcher: Matcher): (labels: Matchable) => boolean {
  const { name, operator, value } = matcher;
  const pattern = operator.endsWith("~") ? tryPattern(value) : { fits: (actual: string) => actual === value };
  // Negated or not, it must mute nothing.
  if (pattern instanceof BadPattern) return () => false;
  const negated = isNegation(matcher);
  return (labels) => {
    const actual = Object.hasOwn(labels, name) ? (labels[name] ?? "") : "";
    return (Array.isArray(actual) ? actual.some(pattern.fits) : pattern.fits(actual)) !== negated;
  };
}

/** Cheap: a pattern is compiled once in a process. */
export function compileMatchers(matchers: Matcher[]): (labels: Matchable) => boolean {
  const tests = matchers.map(compileMatcher);
  return (labels) => tests.every((test) => test(labels));
}

/** Whether the matcher lets its label have this value. */
export const admits = (matcher: Matcher, value: string): boolean => compileMatcher(matcher)({ [matcher.name]: value });
