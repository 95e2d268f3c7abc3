import { rounded } from "../stats.ts";
import { type Cell, refuse } from "./cells.ts";

export type DecimalMark = "." | ",";

const MISSING = /^(|-+|[–—]|#?n\/?a|nan|null|none|nil|undefined|no data|[+-]?(inf|infinity|∞)|#[a-z/\d]+[!?])$/i;
const QUANTITY = /^([+-]?)[$€£¥]? ?([\d.,][\d.,' ’]*?)(e[+-]?\d+)? ?([\p{L}%°$€£¥][\p{L}/ ]*)?$/iu;
const DIGITS = {
  ".": /^(\d*|[1-9]\d{0,2}([,' ’]\d{2,3})*[,' ’]\d{3})(\.\d*)?$/,
  ",": /^(\d*|[1-9]\d{0,2}([.' ’]\d{3})+)(,\d*)?$/,
};

const SCALES = new Map<string, number>([
  ...Object.entries({
    ns: 1e-9,
    μs: 1e-6,
    us: 1e-6,
    ms: 1e-3,
    s: 1,
    sec: 1,
    min: 60,
    h: 3600,
    hour: 3600,
    day: 86_400,
  }),
  ...Object.entries({ k: 1e3, Mil: 1e6, Bil: 1e9, Tri: 1e12, 万: 1e4, 亿: 1e8 }),
  ...[..."KMGTP"].flatMap((prefix, at): [string, number][] => [
    [prefix, 1000 ** (at + 1)],
    [`${prefix}i`, 1024 ** (at + 1)],
  ]),
]);
/** Units that only name what is counted, and so leave the number as it is. */
const PLAIN_UNIT = / ?(B|b|bytes?|bits?|bps|req|reqps|ops|rps|qps|iops|io|p|c|%|°[CF]|[$€£¥])?(\/(s|sec|m|min))?$/;

export interface Quantity {
  /** In seconds or bytes where a unit was given, so that "340 ms" and "1.2 s" compare. A percentage stays as it is. */
  value: number;
  /** As it was written, such as GiB. */
  unit: string;
  /** What one of that unit is worth. */
  scale: number;
}

export function parseQuantity(text: string, mark: DecimalMark): Quantity | undefined {
  const [, sign, digits = "", exponent = "", unit = ""] = QUANTITY.exec(plain(text)) ?? [];
  if (!/\d/.test(digits) || !DIGITS[mark].test(digits)) return undefined;
  const prefix = unit.replace(PLAIN_UNIT, "");
  const scale = SCALES.get(unit) ?? SCALES.get(unit.replace(/s$/, "")) ?? (prefix ? SCALES.get(prefix) : 1);
  const bare = digits.replace(mark === "." ? /[^\d.]/g : /[^\d,]/g, "").replace(",", ".");
  const value = Number(`${sign}${bare}${exponent}`) * (scale ?? Number.NaN);
  return scale && Number.isFinite(value) ? { value, unit, scale } : undefined;
}

export const showIn = ({ unit, scale }: Pick<Quantity, "unit" | "scale">, value: number): string =>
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
    if (dot && comma) doubtful ??= cell;
    else if (dot || comma) return dot ? "." : ",";
  }
  if (!doubtful || delimiter === "," || (delimiter !== ";" && doubtful.text.includes("."))) return ".";
  throw refuse(doubtful, "may have decimals or thousands. Export the numbers unformatted, with commas between columns");
}

export function readQuantity(cell: Cell, mark: DecimalMark): Quantity {
  if (isMissing(cell.text)) return { value: Number.NaN, unit: "", scale: 1 };
  const quantity = parseQuantity(cell.text, mark);
  if (quantity) return quantity;
  throw refuse(cell, `is not a number like 1234${mark}5, 12${mark}5% or 340 ms. Correct it, or leave the cell empty`);
}
