import { stripVTControlCharacters, styleText } from "node:util";

/** Logs and models can send escape sequences, which must not drive the reader's terminal, or reorder what it shows. */
export const printable = (text: string): string => text.replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, "");

/** The same for a whole text, in which a log's colour codes leave no litter. */
export const legible = (text: string): string => printable(stripVTControlCharacters(text));

/** `JSON.stringify` leaves some control characters as they are. */
export const printableJson = (value: unknown): string =>
  JSON.stringify(value).replace(/\p{Cc}/gu, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);

export const isFancy = (): boolean =>
  Boolean(process.stdout.isTTY) && !process.env.NO_COLOR && process.env.TERM !== "dumb";

export type Style = Parameters<typeof styleText>[0];

export const paint = (style: Style, text: string): string => styleText(style, text, { validateStream: false });

export const dim = (text: string): string => (isFancy() ? paint("dim", text) : text);
