import { decodeText } from "../util/decode.ts";

const IMAGE_SIGNATURES: [mediaType: string, start: RegExp][] = [
  ["image/png", /^\x89PNG\r\n/],
  ["image/jpeg", /^\xff\xd8\xff/],
  ["image/gif", /^GIF8[79]a/],
  ["image/webp", /^RIFF.{4}WEBP/s],
];

export type Content = { mediaType: string; image: Buffer } | { text: string };

/** Goes by the bytes, since names and declared types are often wrong. Undefined for neither an image nor text. */
export function readContent(bytes: Buffer): Content | undefined {
  const start = bytes.toString("latin1", 0, 12);
  const [mediaType] = IMAGE_SIGNATURES.find(([, signature]) => signature.test(start)) ?? [];
  if (mediaType) return { mediaType, image: bytes };
  const text = start.startsWith("%PDF-") ? undefined : decodeText(bytes);
  return text !== undefined && readsAsText(text) ? { text } : undefined;
}

const count = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;

/** Colour codes are the only control characters, beside white space, that a log has many of. */
export function readsAsText(text: string): boolean {
  const sample = text.slice(0, 8192).replaceAll("\u001b", "");
  return count(sample, /[^\P{Cc}\s]|\uFFFD/gu) <= 2 + sample.length / 50;
}
