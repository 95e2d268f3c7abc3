import { type Excerpt, firstBytes, lastBytes, sliceWhole } from "../util/text.ts";
import { withoutTerminalCodes } from "./normalise.ts";
import type { Redactor } from "./redact.ts";

/** How far past a limit to read, so that a secret which lies across it is seen whole. */
export const MARGIN_BYTES = 16 * 1024;
/** Of a line that reading broke off in, no more than this can be half a secret. */
const LONGEST_SECRET = 4096;

type Redact = Redactor["redact"];

/** What a program or a server wrote, fit to be searched, cut and shown. */
export const readable = (text: string, redact: Redact): string => withoutTerminalCodes(redact(text));

/** The masked start of a text. Where reading broke off, the unfinished line goes: nothing knows half a secret. */
export function readableStart(read: Excerpt, redact: Redact, maxBytes = Number.POSITIVE_INFINITY): Excerpt {
  const whole = readable(read.text, redact);
  const end = read.omittedBytes > 0 ? Math.max(whole.lastIndexOf("\n") + 1, whole.length - LONGEST_SECRET) : undefined;
  return excerptOf(read, whole, firstBytes(sliceWhole(whole, 0, end), maxBytes));
}

/** The same for the end of a text. */
export function readableEnd(read: Excerpt, redact: Redact, maxBytes = Number.POSITIVE_INFINITY): Excerpt {
  const whole = readable(read.text, redact);
  const start = read.omittedBytes > 0 ? Math.min(whole.indexOf("\n") + 1 || whole.length, LONGEST_SECRET) : 0;
  return excerptOf(read, whole, lastBytes(sliceWhole(whole, start), maxBytes));
}

const excerptOf = (read: Excerpt, whole: string, text: string): Excerpt => ({
  text,
  omittedBytes: read.omittedBytes + Buffer.byteLength(whole) - Buffer.byteLength(text),
});
