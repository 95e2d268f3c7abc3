import { cleanText } from "../util/text.ts";
import { findKnown, formsOf } from "./known.ts";
import { normalise } from "./normalise.ts";
import { findPairs, findVariables, isSecretField, isSecretName } from "./pairs.ts";
import { findPrivateKeys } from "./private-keys.ts";
import { findShapes } from "./shapes.ts";
import { MASK, maskSpans, type Span } from "./spans.ts";

export interface Redactor {
  /** A copy with secrets masked in every string and key, which Postgres can store. */
  redact: <T>(value: T) => T;
  /** For tokens obtained while running. Only the most recent are remembered, unless added `forGood`. */
  addSecret: (value: string, options?: { forGood: boolean }) => void;
}

const ADDED_SECRETS_KEPT = 128;
/** A mask can uncover a neighbour's word boundary, so masked text is read again. */
const MOST_PASSES = 4;
const LONGEST_REMEMBERED = 256;
const MOST_REMEMBERED = 4096;

function isContainer(value: unknown): value is object {
  if (typeof value !== "object" || value === null) return false;
  return Array.isArray(value) || [Object.prototype, null].includes(Object.getPrototypeOf(value));
}

/** Works from a list, not by recursion, since a sender chooses how deep its JSON goes. */
function redactDeep(root: unknown, redactText: (text: string) => string): unknown {
  const copies = new Map<object, object>();
  function copyOf(value: unknown, key: string): unknown {
    if (isSecretField(key, value)) return MASK;
    if (typeof value === "string") return redactText(value);
    if (!isContainer(value)) return value;
    if (Array.isArray(value) && isSecretName(key)) {
      return value.map((item) => (isSecretField(key, item) ? MASK : copyOf(item, "")));
    }
    if (!copies.has(value)) copies.set(value, Array.isArray(value) ? [] : {});
    return copies.get(value);
  }
  const result = copyOf(root, "");
  for (const [original, copy] of copies) {
    if (Array.isArray(original) && Array.isArray(copy)) {
      for (const item of original) copy.push(copyOf(item, ""));
      continue;
    }
    for (const [name, item] of Object.entries(original)) {
      const safeName = redactText(name);
      const value = copyOf(item, safeName);
      // Assignment would take a "__proto__" key as the prototype.
      if (safeName !== "__proto__") (copy as Record<string, unknown>)[safeName] = value;
      else Object.defineProperty(copy, safeName, { value, enumerable: true, writable: true, configurable: true });
    }
  }
  return result;
}

export function createRedactor(secrets: string[]): Redactor {
  const configured = secrets.flatMap(formsOf);
  const added = new Map<string, string[]>();
  const harmless = new Set<string>();
  let forms = configured;

  function secretsIn(text: string): Span[] {
    const spans: Span[] = [];
    findKnown(text, forms, spans);
    findShapes(text, spans);
    findPrivateKeys(text, spans);
    findPairs(text, spans);
    findVariables(text, spans);
    return spans;
  }

  /** Reads the text as it is written and as it is seen, and changes nothing but the secrets. */
  function redactText(original: string): string {
    let text = cleanText(original);
    for (let pass = 0; pass < MOST_PASSES; pass++) {
      const seen = normalise(text);
      const spans = seen ? secretsIn(text).concat(secretsIn(seen.text).map(seen.original)) : secretsIn(text);
      const masked = maskSpans(text, spans);
      if (masked === text) break;
      text = masked;
    }
    return text;
  }

  /** Keys, ids and short messages come again and again, as a message goes to the inbox, the mirror and the log. */
  function redactOnce(text: string): string {
    if (text.length > LONGEST_REMEMBERED) return redactText(text);
    if (harmless.has(text)) return text;
    const redacted = redactText(text);
    if (harmless.size === MOST_REMEMBERED) harmless.clear();
    // A copy, since a slice of a string keeps the whole of it in memory.
    if (redacted === text) harmless.add(Buffer.from(text).toString());
    return redacted;
  }

  return {
    redact: <T>(value: T) => redactDeep(value, redactOnce) as T,
    addSecret(value, options) {
      harmless.clear();
      if (options?.forGood) configured.push(...formsOf(value));
      added.delete(value);
      added.set(value, formsOf(value));
      for (const stale of [...added.keys()].slice(0, -ADDED_SECRETS_KEPT)) added.delete(stale);
      forms = configured.concat(...added.values());
    },
  };
}
