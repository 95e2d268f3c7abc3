import { cleanText, clip, oneLine, sliceWhole } from "../../../core/util/text.ts";

/** Mainland numbers go without their country code, and all others without the plus. */
export const dialled = (address: string): string => address.replace(/^\+(86)?/, "");

/** The contact that a number in a callback stands for. */
export const addressOf = (number: string): string => (/^1\d{10}$/.test(number) ? `+86${number}` : `+${number}`);

/** In a storm, a title ends with how many more there are. */
const KEPT_END = 13;
const DECIMAL = /^v?\d+\.\d+[a-z]*$/i;

/** A variable is refused if it holds a URL, a domain or an IP address, as alerts' titles do. 【】 mark a signature. */
export function variable(title: string, maxLength: number): string {
  const plain = cleanText(title)
    .replace(/\b\w+:\/\//g, "")
    .replace(/\b\w+(\.\w+)+/g, (dotted) => (DECIMAL.test(dotted) ? dotted : dotted.replaceAll(".", "-")))
    .replace(/[【】]/g, " ");
  const line = oneLine(plain);
  if (line.length <= maxLength) return line;
  return clip(line, maxLength - KEPT_END) + sliceWhole(line, line.length - KEPT_END);
}
