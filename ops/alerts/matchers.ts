import { z } from "zod";
import type { Labels } from "./alert.ts";

/** Alertmanager's kind: a missing label is the empty string, and a regular expression must match the whole value. */
export interface Matcher {
  name: string;
  operator: "=" | "!=" | "=~" | "!~";
  value: string;
}

const WRITTEN = /^([^\s=!~"]+)\s*(=~|!~|!=|=)\s*(?!\s)(?:"((?:[^"\\]|\\.)*)"|([^"]*))$/s;

/** `env="prod"`, `team=~pay.*`; the quotes are optional. */
export const matcherSchema = z.string().transform((written, context): Matcher => {
  const [, name, operator, quoted, bare = ""] = WRITTEN.exec(written.trim()) ?? [];
  const value = quoted?.replace(/\\["\\nrt]/g, (escaped) => JSON.parse(`"${escaped}"`)) ?? bare;
  const matcher = { name, operator, value } as Matcher;
  if (!name) context.addIssue(`must be a matcher such as 'env="prod"' or 'team=~"pay.*"'`);
  try {
    if (operator?.endsWith("~")) new RegExp(value);
  } catch (error) {
    context.addIssue(`has a wrong regular expression (${(error as Error).message})`);
  }
  return matcher;
});

/** Escapes only what `matcherSchema` reads back: any other backslash there belongs to a regular expression. */
export function formatMatcher({ name, operator, value }: Matcher): string {
  const escaped = value.replace(/["\\\n\r\t]/g, (character) => JSON.stringify(character).slice(1, -1));
  return `${name}${operator}"${escaped}"`;
}

export function compileMatchers(matchers: Matcher[]): (labels: Labels) => boolean {
  const tests = matchers.map(({ name, operator, value }) => {
    const pattern = operator.endsWith("~") ? new RegExp(`^(?:${value})$`, "s") : undefined;
    return (labels: Labels) => {
      const actual = Object.hasOwn(labels, name) ? (labels[name] ?? "") : "";
      return (pattern ? pattern.test(actual) : actual === value) !== operator.startsWith("!");
    };
  });
  return (labels) => tests.every((test) => test(labels));
}
