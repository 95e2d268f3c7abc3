import { Refusal } from "./errors.ts";

/** Real payloads reach about 20. `JSON.stringify`, schemas and Postgres recurse, and give out at some thousands. */
export const MAX_JSON_DEPTH = 100;

export const TOO_DEEP = `The JSON is nested more than ${MAX_JSON_DEPTH} levels deep. Send it flatter.`;

/** Goes by the brackets outside strings and stops at the first too many, so nothing is built for such a text. */
export function nestsTooDeeply(json: string): boolean {
  let depth = 0;
  let inString = false;
  for (let at = 0; at < json.length; at++) {
    const character = json[at];
    if (character === '"') inString = !inString;
    else if (inString) at += character === "\\" ? 1 : 0;
    else if (character === "]" || character === "}") depth--;
    else if ((character === "[" || character === "{") && ++depth > MAX_JSON_DEPTH) return true;
  }
  return false;
}

export const tooDeep = (): Refusal => new Refusal(400, "nested_too_deeply", TOO_DEEP);

/** `JSON.parse` for what others wrote. Too deep a text is a `Refusal`. */
export function parseShallow(...[json, reviver]: Parameters<typeof JSON.parse>): unknown {
  if (nestsTooDeeply(json)) throw tooDeep();
  return JSON.parse(json, reviver);
}

/** Undefined for what is not JSON. */
export function parseJson(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}

/** A replacer or a reviver that gives every object's keys one order. */
export const sortKeys = (_key: string, value: unknown): unknown =>
  value && typeof value === "object" && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;
