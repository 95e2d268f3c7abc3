import type { ToolArgs } from "../../../core/tools/tool.ts";

/** By placeholder: `service`, `since`, `query` and `labels.NAME`. */
export type Facts = Map<string, string | undefined>;

const PLACEHOLDER = /\{([a-z]+(?:\.[\w./-]+)?)\}/g;
const KNOWN = /^(service|since|query|labels\..+)$/;
const PLAIN = /^\w[\w.:-]*$/;

const textsIn = (args: ToolArgs): string[] =>
  Object.values(args)
    .flat()
    .filter((value) => typeof value === "string");

const placeholdersIn = (args: ToolArgs): string[] =>
  textsIn(args).flatMap((text) => [...text.matchAll(PLACEHOLDER)].map(([, name = ""]) => name));

export const unknownPlaceholder = (args: ToolArgs): string | undefined =>
  placeholdersIn(args).find((name) => !KNOWN.test(name));

/**
 * Undefined when the alert lacks a fact. A value that is a whole argument goes as it is. Within a longer text it is
 * escaped if it stands in double quotes, and must otherwise be one plain word, or else it is named as `unsafe`.
 */
export function fillIn(template: ToolArgs, facts: Facts): { args: ToolArgs; unsafe?: string } | undefined {
  if (placeholdersIn(template).some((name) => !facts.get(name))) return undefined;
  let unsafe: string | undefined;
  function fill(value: unknown): unknown {
    if (Array.isArray(value)) return value.map(fill);
    if (typeof value !== "string") return value;
    return value.replace(PLACEHOLDER, (placeholder, name: string, at: number) => {
      const fact = facts.get(name) ?? "";
      if (placeholder === value) return fact;
      const quotesBefore = value.slice(0, at).replace(/\\./gs, "").split('"').length - 1;
      if (quotesBefore % 2 === 1) return JSON.stringify(fact).slice(1, -1);
      if (!PLAIN.test(fact)) unsafe = placeholder;
      return fact;
    });
  }
  const args = Object.fromEntries(Object.entries(template).map(([key, value]) => [key, fill(value)]));
  return { args, unsafe };
}
