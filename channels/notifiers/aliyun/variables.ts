import { cleanText, clip, oneLine } from "../../../core/util/text.ts";

/** Mainland numbers go without their country code, and all others without the plus. */
export const dialled = (address: string): string => address.replace(/^\+(86)?/, "");

/** The contact that a number in a callback stands for. */
export const addressOf = (number: string): string => (/^1\d{10}$/.test(number) ? `+86${number}` : `+${number}`);

const DECIMAL = /^v?\d+\.\d+[a-z]*$/i;

/** A variable is refused if it holds a URL, a domain or an IP address, as alerts' titles do. 【】 mark a signature. */
export function variable(title: string, maxLength: number): string {
  const plain = clip(oneLine(cleanText(title)), 4 * maxLength)
    .replace(/\w+:\/\//g, "")
    .replace(/\w+(\.\w+)+/g, (dotted) => (DECIMAL.test(dotted) ? dotted : dotted.replaceAll(".", "-")))
    .replace(/[【】]/g, " ");
  return clip(oneLine(plain), maxLength);
}
