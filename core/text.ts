// biome-ignore lint/suspicious/noControlCharactersInRegex: NUL is what this removes
const NUL = /\u0000/g;
const HALF_CHARACTER = /\p{Surrogate}/gu;

/** Postgres refuses NUL and half a surrogate pair, so neither gets past the edge. */
export const cleanText = (text: string): string => text.replace(NUL, "").replace(HALF_CHARACTER, "\uFFFD");

/** At most `length` UTF-16 units, with an ellipsis where it was cut, and never half a character. */
export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, Math.max(0, length - 1)).replace(/\p{Surrogate}$/u, "")}…`;
}

export const oneLine = (text: string): string => text.replace(/\s+/g, " ").trim();

/** Keeps both ends of a long text, where a log's cause and effect usually are, and says how much is missing. */
export function clipMiddle(text: string, length: number): string {
  if (text.length <= length) return text;
  const half = Math.floor(length / 2);
  return cleanText(`${text.slice(0, half)}\n[${text.length - 2 * half} characters left out]\n${text.slice(-half)}`);
}
