// biome-ignore lint/suspicious/noControlCharactersInRegex: NUL is what this removes
const NUL = /\u0000/g;
const HALF_CHARACTER = /\p{Surrogate}/gu;

/** Postgres refuses NUL and half a surrogate pair, so neither gets past the edge. */
export const cleanText = (text: string): string => text.replace(NUL, "").replace(HALF_CHARACTER, "\uFFFD");

/** No character that a reader sees as one is longer, unless it was made to be. */
const LONGEST_CHARACTER = 64;
const FIRST_COMBINING = 0x300;
const characters = new Intl.Segmenter();

/** The places before and after `at` where a cut splits no character, emoji or flag. Both are `at` if it is one. */
function boundariesAround(text: string, at: number): [before: number, after: number] {
  if (at <= 0 || at >= text.length) return [at, at];
  if (Math.max(text.charCodeAt(at - 1), text.charCodeAt(at)) < FIRST_COMBINING) return [at, at];
  // Flags pair up from the start of their row, so the window reaches well back.
  const from = Math.max(0, at - 16 * LONGEST_CHARACTER);
  const { index = 0, segment = "" } =
    characters.segment(text.slice(from, at + LONGEST_CHARACTER)).containing(at - from) ?? {};
  if (from + index === at) return [at, at];
  if (segment.length < LONGEST_CHARACTER) return [from + index, from + index + segment.length];
  return (text.codePointAt(at - 1) ?? 0) > 0xffff ? [at - 1, at + 1] : [at, at];
}

/** The start of the character that `at` lies in. */
export const characterStart = (text: string, at: number): number => boundariesAround(text, at)[0];

/** The whole characters between two offsets, neither of which counts from the end. */
export const sliceWhole = (text: string, start: number, end = text.length): string =>
  text.slice(boundariesAround(text, Math.max(0, start))[1], characterStart(text, Math.max(0, end)));

/** The whole characters that fit in so many bytes of UTF-8. */
export function firstBytes(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  return sliceWhole(text, 0, new TextEncoder().encodeInto(text, new Uint8Array(maxBytes)).read);
}

export function lastBytes(text: string, maxBytes: number): string {
  const excess = Buffer.byteLength(text) - maxBytes;
  if (excess <= 0) return text;
  const { read, written } = new TextEncoder().encodeInto(text, new Uint8Array(excess));
  return sliceWhole(text, written < excess ? read + 1 : read);
}

/** At most `length` UTF-16 units, with an ellipsis where it was cut, and never half a character. */
export const clip = (text: string, length: number): string =>
  text.length <= length ? text : `${sliceWhole(text, 0, length - 1)}…`;

/** As `clip`, in bytes of UTF-8, which follow a model's tokens more closely than characters do. */
export const clipBytes = (text: string, maxBytes: number): string =>
  Buffer.byteLength(text) <= maxBytes ? text : `${firstBytes(text, Math.max(0, Math.floor(maxBytes) - 3))}…`;

export const oneLine = (text: string): string => text.replace(/\s+/g, " ").trim();

/** Keeps both ends of a long text, where a log's cause and effect usually are, and says how much is missing. */
export function clipMiddle(text: string, length: number): string {
  if (text.length <= length) return text;
  const half = Math.floor(length / 2);
  const [start, end] = [sliceWhole(text, 0, half), sliceWhole(text, text.length - half)];
  return `${start}\n[${text.length - start.length - end.length} characters left out]\n${end}`;
}

/** Part of a longer text. */
export interface Excerpt {
  text: string;
  omittedBytes: number;
}

/** Leaves out the parts that are missing or empty. */
export const paragraphs = (...parts: (string | 0 | false | null | undefined)[]): string =>
  parts.filter(Boolean).join("\n\n");
