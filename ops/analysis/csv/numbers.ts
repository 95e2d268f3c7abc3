import { rounded } from "../stats.ts";
import { type Cell, refuse } from "./cells.ts";
import { NO_UNIT, secondsInParts, type Unit, unitNamed } from "./units.ts";

export type DecimalMark = "." | ",";

const MISSING = /^(|-+|[–—]|#?n\/?a|nan|null|none|nil|undefined|no data|[+-]?(inf|infinity|∞)|#[a-z/\d]+[!?])$/i;
const QUANTITY = /^([+-]?)[$€£¥]? ?([\d.,][\d.,' ’]*?)(e[+-]?\d+)? ?([\p{L}%°$€£¥][\p{L}/ ]*)?$/iu;
const DIGITS = {
  ".": /^(\d*|[1-9]\d{0,2}([,' ’]\d{2,3})*[,' ’]\d{3})(\.\d*)?$/,
  ",": /^(\d*|[1-9]\d{0,2}([.' ’]\d{3})+)(,\d*)?$/,
};

export interface Quantity extends Unit {
  /** In seconds or bytes where a unit was given, so that "340 ms" and "1.2 s" compare. */
  value: number;
}

export function parseQuantity(text: string, mark: DecimalMark): Quantity | undefined {
  const [, sign, digits = "", exponent = "", unit = ""] = QUANTITY.exec(plain(text)) ?? [];
  if (!/\d/.test(digits) || !DIGITS[mark].test(digits)) return inParts(text);
  const named = unitNamed(unit);
  const bare = digits.replace(mark === "." ? /[^\d.]/g : /[^\d,]/g, "").replace(",", ".");
  const value = Number(`${sign}${bare}${exponent}`) * (named?.scale ?? Number.NaN);
  return named && Number.isFinite(value) ? { value, ...named } : undefined;
}

function inParts(text: string): Quantity | undefined {
  const value = secondsInParts(text);
  return value === undefined ? undefined : { value, unit: "s", scale: 1, dimension: "seconds" };
}

export const showIn = ({ unit, scale }: Unit, value: number): string =>
  `${rounded(value / scale)}${/^\p{L}/u.test(unit) ? " " : ""}${unit}`;

/** Undoes what spreadsheets do: a true minus sign, a negative in brackets, an apostrophe that marks text. */
const plain = (text: string) =>
  text
    .replace("−", "-")
    .replace(/^\((.*)\)$/, "-$1")
    .replace(/^'/, "");

export const isMissing = (text: string): boolean => MISSING.test(text);

export const isQuantity = (text: string): boolean => Boolean(parseQuantity(text, ".") ?? parseQuantity(text, ","));

/** Goes by a number that reads only one way, such as 12,5. One like 1,234 reads both ways, and needs the delimiter. */
export function decimalMarkOf(cells: Cell[], delimiter: string): DecimalMark {
  let doubtful: Cell | undefined;
  for (const cell of cells) {
    if (!/[.,]/.test(cell.text)) continue;
    const [dot, comma] = [parseQuantity(cell.text, "."), parseQuantity(cell.text, ",")];
    if (dot && dot.value === comma?.value) continue;
    if (dot && comma) doubtful ??= cell;
    else if (dot || comma) return dot ? "." : ",";
  }
  if (!doubtful || delimiter === "," || (delimiter !== ";" && doubtful.text.includes("."))) return ".";
  throw refuse(doubtful, "may have decimals or thousands. Export the numbers unformatted, with commas between columns");
}

export function readQuantity(cell: Cell, mark: DecimalMark): Quantity {
  if (isMissing(cell.text)) return { value: Number.NaN, ...NO_UNIT };
  const quantity = parseQuantity(cell.text, mark);
  if (quantity) return quantity;
  throw refuse(cell, `is not a number like 1234${mark}5, 12${mark}5% or 340 ms. Correct it, or leave the cell empty`);
}
