import { DAY_MS } from "../../../core/util/clock.ts";

export const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/** How 01/02/27 may be meant. */
const DATE_ORDERS = ["ymd", "dmy", "mdy"] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

/** The named groups of a stamp's format. */
type StampFields = Record<string, string | undefined>;

/** A stamp's reading as if it were UTC. Where the year or the order is open, the latest that is not in the future. */
export function wallTimeOf(fields: StampFields, nowMs: number, order?: DateOrder): number | undefined {
  const { hour, minute, second, millis, fraction = millis?.padStart(3, "0") ?? "", half } = fields;
  const hours = half ? (Number(hour) % 12) + (half === "PM" ? 12 : 0) : Number(hour);
  if (hours > 23 || Number(minute) > 59 || Number(second) > 60) return undefined;
  const clockMs = ((hours * 60 + Number(minute)) * 60 + Number(second)) * 1000 + Number(`${fraction}000`.slice(0, 3));
  const latestMs = nowMs + DAY_MS;
  const days = daysOf(fields, latestMs, order);
  const dayMs = days.findLast((ms) => ms + clockMs <= latestMs) ?? days[0];
  return dayMs === undefined ? undefined : dayMs + clockMs;
}

/** Nearly every line has the date of the one before. */
let latest = { key: "", days: [0] };

/** The days that the date may mean, oldest first. */
function daysOf(fields: StampFields, latestMs: number, order?: DateOrder): number[] {
  const { year, month = "", day, first, middle, last } = fields;
  const key = last ? `${first}/${middle}/${last} ${order}` : `${year ?? Math.floor(latestMs / DAY_MS)}-${month}-${day}`;
  if (key === latest.key) return latest.days;
  const number = Number(month) || MONTHS.findIndex((name) => name.toUpperCase() === month.toUpperCase()) + 1;
  const latestYear = new Date(latestMs).getUTCFullYear();
  const days = last
    ? inOrder(readingsOf(Number(first), Number(middle), last), order)
    : (year ? [Number(year)] : [latestYear - 1, latestYear]).map((one) => dayAt(one, number, Number(day)));
  latest = { key, days: days.flat().sort((early, late) => early - late) };
  return latest.days;
}

function readingsOf(a: number, b: number, last: string): Record<DateOrder, number[]> {
  const c = Number(last);
  return { ymd: last.length === 2 ? dayAt(a, b, c) : [], dmy: dayAt(c, b, a), mdy: dayAt(c, a, b) };
}

const inOrder = (readings: Record<DateOrder, number[]>, order?: DateOrder): number[][] =>
  order && readings[order].length > 0 ? [readings[order]] : Object.values(readings);

/** The one order in which a stamp such as 01/02/27 is within days of `nearMs`. */
export function orderOf(stamp: string, nearMs: number): DateOrder | undefined {
  const [, first, middle, last] = /^(\d\d?)[-/.](\d\d?)[-/.](\d+)/.exec(stamp) ?? [];
  if (!last) return undefined;
  const readings = readingsOf(Number(first), Number(middle), last);
  const fitting = DATE_ORDERS.filter((order) => readings[order].some((ms) => Math.abs(ms - nearMs) < 2 * DAY_MS));
  return fitting.length === 1 ? fitting[0] : undefined;
}

function dayAt(year: number, month: number, day: number): number[] {
  const date = new Date(Date.UTC(year < 100 ? 2000 + year : year, month - 1, day));
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? [date.getTime()] : [];
}
