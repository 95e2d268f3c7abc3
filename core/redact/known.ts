import { cleanText } from "../util/text.ts";
import { occurrences, type Span } from "./spans.ts";

/** Anything shorter is part of every text. It is still masked where a name such as `password=` gives it away. */
const SHORTEST_SECRET = 4;

/** Short or word-like text also occurs by chance, inside words and ids. */
const isCommonplace = (form: string): boolean => form.length < 8 || /^([A-Z]?[a-z]{1,11}|\d{1,11})$/.test(form);

/** Base64 spells the same bytes in three ways, by where they start; the edges also depend on their neighbours. */
function base64Forms(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const whole = bytes.toString("base64");
  const inside = [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString("base64")
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  );
  const forms = [whole, whole.replace(/=+$/, ""), ...inside.filter((form) => form.length >= 10)];
  return forms.flatMap((form) => [form, form.replaceAll("+", "-").replaceAll("/", "_")]);
}

/** The ways a secret is spelled in URLs, JSON and headers. */
export function formsOf(value: string): string[] {
  // The credential of a configured Authorization header also travels without its scheme.
  const secret = cleanText(value)
    .trim()
    .replace(/^(Bearer|Basic|Token) +/i, "");
  if (secret.length < SHORTEST_SECRET) return [];
  const inUrl = encodeURIComponent(secret);
  const inJson = JSON.stringify(secret).slice(1, -1);
  const forms = [
    secret,
    inUrl,
    inUrl.replace(/%../g, (byte) => byte.toLowerCase()),
    new URLSearchParams({ "": secret }).toString().slice(1),
    inJson,
    inJson.replaceAll("/", "\\/"),
    inJson.replace(/[^ -~]|[<>&]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
    ...base64Forms(secret),
  ];
  return [...new Set(forms)];
}

const standsAlone = (text: string, [start, end]: Span): boolean =>
  !/(\w|\w[-.])$/.test(text.slice(Math.max(0, start - 2), start)) && !/^[-.]?\w/.test(text.slice(end, end + 2));

export function findKnown(text: string, forms: Iterable<string>, spans: Span[]): void {
  for (const form of forms) {
    if (form.length > text.length || !text.includes(form)) continue;
    const anywhere = !isCommonplace(form);
    for (const span of occurrences(text, form)) if (anywhere || standsAlone(text, span)) spans.push(span);
  }
}
