import { isUtf8 } from "node:buffer";
import { createRequire } from "node:module";
import { UsageError } from "./errors.ts";

// They take 100 ms and 50 MB to load, which nearly every process can do without.
const require = createRequire(import.meta.url);
const detector = (): typeof import("jschardet").chardet => require("jschardet").chardet;
const iconv = (): typeof import("iconv-lite") => require("iconv-lite");

/** Among more candidates, a few Chinese words or one damaged byte are taken for a rare code page. */
const CANDIDATES = {
  includeEncodings: ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252"],
  noMatchEncoding: "utf-8",
};
/** It reads the same in most of them, and in a log it would drown the few bytes that tell. In pairs, for UTF-16. */
const LONG_ASCII = /(?<=[ -~\t\r\n]{8})(?:[ -~\t\r\n]{2})+/g;

/** The one place where people's bytes become text: UTF-8, UTF-16, GBK or Windows-1252, or the `charset` stated. */
export function decodeText(bytes: Buffer, charset?: string): string {
  const encoding = charset && iconv().encodingExists(charset) ? charset : encodingOf(bytes);
  return encoding === "utf-8" ? new TextDecoder().decode(bytes) : iconv().decode(bytes, encoding);
}

export function encodingOf(bytes: Buffer): string {
  if (isUtf8(bytes) && !bytes.includes(0)) return "utf-8";
  const sample = Buffer.from(bytes.toString("latin1").replace(LONG_ASCII, ""), "latin1");
  const { encoding } = detector().detect(sample, CANDIDATES);
  // iconv's "utf-16" finds the byte order itself, which the detector gets wrong where digits abound.
  return encoding?.toLowerCase().replace(/-[lb]e$/, "") ?? "utf-8";
}

/** A file in which every character counts, such as a config. Its lines end in "\n". */
export function decodeDocument(bytes: Buffer, file: string): string {
  const text = decodeText(bytes);
  if (text.includes("\0") || (text.includes("\uFFFD") && !isUtf8(bytes)))
    throw new UsageError(`${file}: is not text, or is damaged. Save it again with the encoding set to UTF-8.`);
  return text.replace(/\r\n?/g, "\n");
}
