import { inZone, showOffset, ZONE, zonesNamed } from "../zones.ts";
import { type Cell, refuse } from "./cells.ts";

const NUMBER = /^\d+([.,]\d+)?(e\+?\d+)?$/i;
const GROUPED_NUMBER = /^\d{1,3}([,.' ]\d{3}){3,}$/;
const DATE = /^(\d{1,4})[-/.年] ?(\d{1,2})[-/.月] ?(\d{1,4})日?(?:[T, ]+(.+))?$/i;
const CLOCK = new RegExp(
  `^(?:(\\d\\d?):(\\d\\d)(?::(\\d\\d(?:[.,]\\d+)?))? ?([ap]m)?)? ?(?:[[(]?(${ZONE}|[+-]\\d(?::\\d\\d)?)[\\])]?(?: ?[[(]?${ZONE}[\\])]?)?)?$`,
  "i",
);
const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const NAMED_MONTH = /^(?:[a-z]+,? )??(?:(\d\d?)[ -]([a-z]{3,9})\.?|([a-z]{3,9})\.? (\d\d?))[, -]+(\d{4}|\d\d)\b/i;
const FIX = "Write times as 2026-03-31 09:30:00 or as unix seconds";

/** Spreadsheets count days from the end of 1899; this range is 1995 to 2064. */
const SERIAL_DAYS = { least: 35_000, most: 60_000, atUnixEpoch: 25_569 };

export const looksLikeDate = (text: string): boolean => DATE.test(withNumericMonth(text));
export const looksLikeTime = (text: string): boolean =>
  NUMBER.test(text) || GROUPED_NUMBER.test(text) || looksLikeDate(text);

/** Unix seconds, in `zone` or else UTC where they state none. The column is read as a whole: one 31/03 settles what 01/04 means. */
export function readTimes(cells: Cell[], zone?: string): number[] {
  const dayFirst = isDayFirst(cells);
  const serial = cells.every(({ text }) => numberOf(text) > SERIAL_DAYS.least && numberOf(text) < SERIAL_DAYS.most);
  return cells.map((cell) => {
    if (serial) return Math.round((numberOf(cell.text) - SERIAL_DAYS.atUnixEpoch) * 86_400);
    if (/^\d[.,]\d{0,6}e/i.test(cell.text)) throw refuse(cell, `is a time that a spreadsheet has rounded. ${FIX}`);
    const seconds = parseTime(cell.text, dayFirst, zone);
    const stated = /[A-Z]+$/.exec(cell.text)?.[0] ?? zone ?? "";
    const offsets = seconds === undefined ? zonesNamed(stated).map(Number).map(showOffset) : [];
    if (offsets.length > 1)
      throw refuse(cell, `is in ${stated}, which may be ${offsets.join(" or ")}. Write that instead`);
    if (seconds === undefined) throw refuse(cell, `is not a time. ${FIX}`);
    return seconds;
  });
}

/** Without `dayFirst`, a date has to begin with its year or name its month. */
export function parseTime(text: string, dayFirst?: boolean, usualZone = "UTC"): number | undefined {
  let count = numberOf(text);
  // Milliseconds, microseconds or nanoseconds: as seconds, these would be thousands of years away.
  while (count > 1e11 && Number.isFinite(count)) count /= 1000;
  if (Number.isFinite(count)) return count;

  const [, a = "", b = "", c = "", rest = ""] = DATE.exec(withNumericMonth(text)) ?? [];
  const clock = CLOCK.exec(rest);
  if (!clock || (a.length < 4 && dayFirst === undefined)) return undefined;
  const [year = 0, month = 0, day = 0] = (a.length === 4 ? [a, b, c] : dayFirst ? [c, b, a] : [c, a, b]).map(Number);
  const [, hours = "0", minutes = "0", seconds = "0", half, spelling = usualZone] = clock;
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  const date = new Date(Date.UTC(year < 100 ? 2000 + year : year, month - 1, day, hour, Number(minutes)));
  if (date.getUTCMonth() !== month - 1 || date.getUTCDate() !== day || date.getUTCHours() !== hour) return undefined;
  const [zone, another] = zonesNamed(zonesNamed(spelling).length > 0 ? spelling : spelling.toUpperCase());
  if (zone === undefined || another !== undefined) return undefined;
  return inZone(date.getTime(), zone) / 1000 + numberOf(seconds);
}

function numberOf(text: string): number {
  if (GROUPED_NUMBER.test(text)) return Number(text.replace(/\D/g, ""));
  return NUMBER.test(text) ? Number(text.replace(",", ".")) : Number.NaN;
}

/** Rewrites "31 Mar 2026", "Mar 31, 2026" and "20260331T09:30" to begin with 2026-3-31. */
function withNumericMonth(text: string): string {
  return text.replace(/^(\d{4})(\d\d)(\d\d)(?=[T ])/, "$1-$2-$3").replace(NAMED_MONTH, (whole, ...parts: string[]) => {
    const [dayBefore, nameAfter, nameBefore, dayAfter, year = ""] = parts;
    const month = MONTHS.indexOf((nameAfter ?? nameBefore ?? "").slice(0, 3).toLowerCase()) + 1;
    return month ? `${year.padStart(4, "20")}-${month}-${dayBefore ?? dayAfter}` : whole;
  });
}

function isDayFirst(cells: Cell[]): boolean {
  let doubtful: Cell | undefined;
  for (const cell of cells) {
    const [, a = "", b = ""] = DATE.exec(cell.text) ?? [];
    if (!a || a.length === 4) continue;
    // Nobody who puts the month first writes dots.
    if (Number(a) > 12 || cell.text[a.length] === ".") return true;
    if (Number(b) > 12) return false;
    if (Number(a) !== Number(b)) doubtful ??= cell;
  }
  if (doubtful) throw refuse(doubtful, `may have the day or the month first. ${FIX}`);
  return true;
}

/** To the second, and in a form that `parseTime` reads back. */
export const formatUtc = (seconds: number): string =>
  `${new Date(seconds * 1000).toISOString().slice(0, 19).replace("T", " ")} UTC`;
