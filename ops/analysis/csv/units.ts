import type { Dimension } from "../series.ts";

export interface Unit {
  /** As it was written, such as GiB. */
  unit: string;
  /** What one of it is worth in seconds or bytes. A percentage stays as it is. */
  scale: number;
  dimension?: Dimension;
}

export const NO_UNIT: Unit = { unit: "", scale: 1 };

const DAY = 86_400;
/** A year and a month are as long as Grafana takes them to be. */
const DURATIONS: [number, string][] = [
  [1e-9, "ns nanosecond 纳秒"],
  [1e-6, "μs us usec microsecond 微秒"],
  [1e-3, "ms msec millisecond 毫秒"],
  [1, "s sec second 秒"],
  [60, "min minute 分 分钟"],
  [3600, "h hr hour 时 小时"],
  [DAY, "d day 天"],
  [7 * DAY, "w week 周"],
  [31_556_900 / 12, "month"],
  [31_556_900, "y yr year 年"],
];
const SECONDS = new Map(DURATIONS.flatMap(([scale, names]) => names.split(" ").map((name) => [name, scale])));

const PREFIXES = new Map<string, number>([
  ...Object.entries({ "": 1, k: 1e3, Mil: 1e6, Bil: 1e9, Tri: 1e12, 万: 1e4, 亿: 1e8 }),
  ...[..."KMGTPE"].flatMap((prefix, at): [string, number][] => [
    [prefix, 1000 ** (at + 1)],
    [`${prefix}i`, 1024 ** (at + 1)],
  ]),
]);
/** What is counted, which leaves the number as it is. */
const COUNTED =
  / ?(?:(B|[Bb]ytes?|字节)|(%)|b|bits?|bps|req|reqps|ops|rps|qps|iops|io|rd|wr|msg|evt|rows|pps|rpm|Hz|W|p|c|cores?|°[CF]|[$€£¥])?(\/(?:s|sec|m|min))?$/;

export function unitNamed(unit: string): Unit | undefined {
  const word = unit.length > 2 ? unit.toLowerCase() : unit;
  const seconds = SECONDS.get(word) ?? SECONDS.get(word.replace(/(?<=..)s$/, ""));
  if (seconds) return { unit, scale: seconds, dimension: "seconds" };
  const [counted = "", bytes, percent] = COUNTED.exec(unit) ?? [];
  const scale = PREFIXES.get(unit.slice(0, unit.length - counted.length));
  return scale ? { unit, scale, dimension: bytes ? "bytes" : percent ? "percent" : undefined } : undefined;
}

const PART = /(\d+(?:\.\d+)?) ?(\p{L}+)[, ]*/guy;

/** The seconds in "1h30m" or "2 days, 3 hours". Only beside another unit is m sure to be minutes. */
export function secondsInParts(text: string): number | undefined {
  const parts = [...text.matchAll(PART)];
  if (parts.length < 2 || parts.map(([part]) => part).join("") !== text) return undefined;
  const seconds = parts.reduce((total, [, amount, name = ""]) => {
    const unit = unitNamed(name === "m" ? "min" : name);
    return total + Number(amount) * (unit?.dimension === "seconds" ? unit.scale : Number.NaN);
  }, 0);
  return Number.isFinite(seconds) ? seconds : undefined;
}

/** What a heading such as "used (GiB)" has in brackets, or a cell of a row of units in or out of them. */
export const inBrackets = (text: string): string | undefined => /[([] ?(?:in )?([^()[\]]+?) ?[)\]]$/.exec(text)?.[1];
