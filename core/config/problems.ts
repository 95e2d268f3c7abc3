import type { z } from "zod";
import { type Layer, layerSetting } from "./layers.ts";
import { didYouMean } from "./suggest.ts";
import { dotted, isTable, type KeyPath, valueAt } from "./table.ts";
import { lineOf } from "./toml.ts";

export interface Problem {
  path: KeyPath;
  /** Reads on from the key: "must be a number. Remove the quotes." */
  message: string;
}

type Issue = z.core.$ZodRawIssue;

const MISSING = "is required. Add it.";

const TYPE_NAMES: Record<string, string> = {
  string: "text in quotes",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a table",
  record: "a table",
};

const keyPath = (path: PropertyKey[] = []): KeyPath => path.map((key) => (typeof key === "number" ? key : String(key)));

function wrongType(expected: string, value: unknown, path: KeyPath): string {
  const wanted = TYPE_NAMES[expected] ?? expected;
  const header = dotted(path.filter((key) => typeof key === "string"));
  if (expected === "array") {
    return `must be a list. ${isTable(value) ? `Write [[${header}]] in place of [${header}].` : 'Put it in square brackets, as in ["a", "b"].'}`;
  }
  if (wanted === "a table") {
    if (Array.isArray(value)) return `must be a table, not a list. Write [${header}] in place of [[${header}]].`;
    return `must be a table. Put its keys under a heading such as [${header}], where the last part is its name.`;
  }
  if (expected === "number" && typeof value === "bigint") return "is too large. Use a smaller number.";
  if (Array.isArray(value)) return `must be ${wanted}, not a list. Give one value, without square brackets.`;
  const quoted = typeof value === "string" && (expected === "boolean" ? /^(true|false)$/ : /^-?[\d_.]+$/).test(value);
  return `must be ${wanted}.${quoted ? " Remove the quotes." : ""}`;
}

function oneOf(allowed: unknown[], value: unknown): string {
  const choices = allowed.filter((choice) => choice !== undefined);
  const list = choices.map((choice) => JSON.stringify(choice)).join(", ");
  if (value === undefined) return `is required. Set it to one of ${list}.`;
  return `must be one of ${list}.${didYouMean(String(isTable(value) ? "" : value), choices.map(String))}`;
}

function outOfRange(side: string, limit: number | bigint, origin: string): string {
  const unit = { string: "characters", array: "items" }[origin];
  return unit ? `must have ${side} ${limit} ${limit === 1 ? unit.slice(0, -1) : unit}.` : `must be ${side} ${limit}.`;
}

/** Plain words for what zod found, where the schema brings none of its own. A value is never repeated: it may be secret. */
export function explain(issue: Issue): string | undefined {
  switch (issue.code) {
    case "invalid_type":
      return wrongType(issue.expected, issue.input, keyPath(issue.path));
    case "invalid_value":
      return oneOf(issue.values, issue.input);
    case "invalid_union":
      if (typeof issue.discriminator !== "string" || !Array.isArray(issue.options)) return undefined;
      return oneOf(issue.options, valueAt(issue.input, [issue.discriminator]));
    case "too_small":
      return outOfRange(issue.inclusive === false ? "more than" : "at least", issue.minimum, issue.origin);
    case "too_big":
      return outOfRange(issue.inclusive === false ? "less than" : "at most", issue.maximum, issue.origin);
    default:
      return undefined;
  }
}

export function problemsOf(issues: z.core.$ZodIssue[], input: unknown, parent: KeyPath = []): Problem[] {
  return issues.flatMap((issue) => {
    const path = [...parent, ...keyPath(issue.path)];
    if (issue.code === "invalid_key") return issue.issues.map(({ message }) => ({ path, message }));
    const isUntagged = issue.code === "invalid_union" && issue.errors.length > 0;
    if (valueAt(input, path) === undefined && (issue.code === "invalid_type" || isUntagged)) {
      return [{ path, message: MISSING }];
    }
    if (isUntagged && issue.message === "Invalid input") {
      const closest = issue.errors.find((option) => option.every((inner) => inner.path.length > 0));
      return problemsOf(closest ?? issue.errors[0] ?? [], input, path);
    }
    return [{ path, message: issue.message }];
  });
}

/** "FILE:LINE", for the file that set the key or, when the key is missing, the table around it. */
function locate(path: KeyPath, layers: Layer[]): string | undefined {
  if (path.length === 0) return undefined;
  const twin = [...path.slice(0, -1), `${path.at(-1)}_env`];
  const written = layerSetting(layers, path) ? path : twin;
  const layer = layerSetting(layers, written);
  if (!layer) return locate(path.slice(0, -1), layers);
  return [layer.file, lineOf(layer.text, written)].filter(Boolean).join(":");
}

export const formatProblem = ({ path, message }: Problem, layers: Layer[]): string =>
  [locate(path, layers) ?? layers.at(-1)?.file, dotted(path), message].filter(Boolean).join(": ");
