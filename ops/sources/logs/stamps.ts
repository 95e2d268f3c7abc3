import { DAY_MS } from "../../../core/clock.ts";
import { parseTime } from "../../analysis/csv/times.ts";

const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const MONTH = `(?<month>${MONTHS.join("|")})`;
const CLOCK = "(?<clock>\\d\\d:\\d\\d:\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?";
const ZONE = "(?: ?(?<zone>Z\\b|UTC|GMT|[+-]\\d\\d:?\\d\\d))?";

const FORMATS = [
  `(?<year>\\d{4})[-/](?<month>\\d\\d)[-/](?<day>\\d\\d)[T ]${CLOCK}${ZONE}`,
  // Access logs, Tomcat and Redis.
  `(?<day>\\d\\d)[-/ ]${MONTH}[-/ ](?<year>\\d{4})[: ]${CLOCK}${ZONE}`,
  // syslog and klog, which leave out the year.
  `^${MONTH} +(?<day>\\d\\d?) ${CLOCK}`,
  `^[IWEF](?<month>\\d\\d)(?<day>\\d\\d) ${CLOCK}`,
].map((format) => new RegExp(format));

/** A time further along, or on an indented line, is part of what is being said. */
const STAMP_WITHIN = 100;
const CONTINUATION = /^(?:\s|Caused by: |[\w.$]+(?:Exception|Error): )/;

/** The time at the head of a log line. One without a zone is in this machine's. */
export function findStamp(line: string, nowMs: number): { timeMs: number; text: string } | undefined {
  if (CONTINUATION.test(line)) return undefined;
  const head = line.slice(0, STAMP_WITHIN);
  const [match] = FORMATS.flatMap((format) => [format.exec(head)].filter((found) => found !== null)).sort(
    (a, b) => a.index - b.index,
  );
  if (!match?.groups) return undefined;
  const { year, month = "", day = "", clock, fraction = "", zone = "" } = match.groups;
  const date = [`${MONTHS.indexOf(month) + 1 || month}`, day].map((part) => part.padStart(2, "0")).join("-");
  const time = `${clock}.${fraction.padEnd(3, "0").slice(0, 3)}${zone.replace(/UTC|GMT/, "Z")}`;
  const inYear = (number: number | string) => Date.parse(`${number}-${date}T${time}`);
  const latestYear = new Date(nowMs + DAY_MS).getFullYear();
  const timeMs = inYear(year ?? (inYear(latestYear) > nowMs + DAY_MS ? latestYear - 1 : latestYear));
  return Number.isNaN(timeMs) ? undefined : { timeMs, text: match[0] };
}

/** A JSON line's time: a date, or a count of seconds, milliseconds, microseconds or nanoseconds. */
export function timeOfField(value: string | number | undefined, nowMs: number): number | undefined {
  if (value === undefined) return undefined;
  return findStamp(`${value}`, nowMs)?.timeMs ?? (Math.round((parseTime(`${value}`) ?? 0) * 1000) || undefined);
}
