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
  const text = start.startsWith("%PDF-") ? undefined : decode(bytes, start);
  return text !== undefined && readsAsText(text) ? { text } : undefined;
}

function decode(bytes: Buffer, start: string): string {
  if (start.startsWith("\xff\xfe")) return new TextDecoder("utf-16le").decode(bytes);
  if (start.startsWith("\xfe\xff")) return new TextDecoder("utf-16be").decode(bytes);
  const utf8 = new TextDecoder().decode(bytes);
  // A log cut mid-character has a few bad bytes among good ones. One from Chinese Windows has mostly bad ones.
  const broken = count(utf8, /\uFFFD/g);
  if (broken <= count(utf8, /[\u0080-\uFFFC]/g)) return utf8;
  const chinese = new TextDecoder("gb18030").decode(bytes);
  return count(chinese, /\uFFFD/g) < broken ? chinese : utf8;
}

const count = (text: string, pattern: RegExp) => text.slice(0, 64 * 1024).match(pattern)?.length ?? 0;

/** Colour codes are the only control characters, beside white space, that a log has many of. */
function readsAsText(text: string): boolean {
  const sample = text.slice(0, 8192).replaceAll("\u001b", "");
  return count(sample, /[^\P{Cc}\s]|\uFFFD/gu) <= 2 + sample.length / 50;
}
