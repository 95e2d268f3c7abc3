import { HOUR_MS, MINUTE_MS } from "../../../core/util/clock.ts";
import { parseTime } from "../csv/times.ts";
import { inZone, ZONE, ZONE_NAME, type Zone, zonesNamed } from "../zones.ts";
import { ACCESS_LOG_HEAD, PADDED_LEVEL } from "./text.ts";
import { type DateOrder, MONTHS, wallTimeOf } from "./wall-time.ts";

/** What a stamp may leave open. */
export interface Calendar {
  /** When the line was written at the latest. It gives a missing year, and the order of 01/02/27. */
  nowMs: number;
  /** Of stamps that state none, and which CST or IST is meant. Default: this machine's. */
  zone?: string;
  /** The offset to take for an ambiguous zone that `zone` does not settle. */
  likelyOffset?: number;
  /** That of the log's other lines. */
  dateOrder?: DateOrder;
}

export interface Stamp {
  timeMs: number;
  /** As it was written. */
  text: string;
  statesZone: boolean;
  /** Whether it begins the line, or stands where the format has it. Elsewhere, it may be a time that a message quotes. */
  isLeading?: boolean;
  /** The clocks were put back, so it may as well mean an hour later. */
  isRepeated?: boolean;
  /** Set where the zone had to be guessed: its name, and the offsets that go by it, the one taken first. */
  doubt?: { name: string; offsets: number[] };
}

const MONTH = `(?<month>${[...MONTHS, ...MONTHS.map((month) => month.toUpperCase())].join("|")})`;
const WEEKDAY = "(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )";
const FRACTION = "(?:[.,](?<fraction>\\d{1,9})|:(?<millis>\\d{1,3})\\b)?";
const clock = (mark = ":", digits = mark === ":" ? "\\d\\d?" : "\\d\\d") =>
  `(?<hour>\\d\\d?)${mark}(?<minute>${digits})${mark}(?<second>${digits})${FRACTION}(?:\\s?(?<half>[AP]M)\\b)?`;
/** Go adds the zone's name to its offset, and Java adds it in brackets. */
const STATED_ZONE = `(?: {0,2}(?<zone>${ZONE})(?: ${ZONE}|\\[${ZONE}\\])?|\\]? ?[[(](?<zoneApart>${ZONE})[\\])])?`;
const TIME = `(?:(?<zoneFirst>${ZONE}) )?${clock()}${STATED_ZONE}`;
const COMPACT_DATE = "(?<year>(?:20)?\\d\\d)(?<month>\\d\\d)(?<day>\\d\\d)(?:[T-]| {1,2})";
const ISO_DATE = "(?<![\\d.])(?<year>\\d{4})[-/.年](?<month>\\d\\d?)[-/.月](?<day>\\d\\d?)日?";

/** The commonest come first. */
const ANYWHERE = [
  `${ISO_DATE}(?:[T_:-]| - |,? {1,2})${TIME}`,
  // Access logs, Tomcat, Redis and mail.
  `${WEEKDAY}?(?<day>\\d\\d?)[-/ ]${MONTH}[-/ ](?<year>\\d{4})[: ]${TIME}`,
  // Apache's error log and date(1), which end with the year.
  `${WEEKDAY}${MONTH} +(?<day>\\d\\d?) ${TIME} (?<year>\\d{4})\\b`,
  // java.util.logging and JavaScript.
  `${WEEKDAY}?${MONTH} +(?<day>\\d\\d?),? (?<year>\\d{4}),? ${TIME}`,
  // Spark's 27/01/02, and 02/01/2027 in either order.
  `(?<![\\w/.-])(?<first>\\d\\d?)[-/.](?<middle>\\d\\d?)[-/.](?<last>\\d{4}|\\d\\d)(?:,? | - )${TIME}`,
  // Db2.
  `${ISO_DATE}-${clock("\\.")}`,
];
/** Elsewhere, these are as likely to be other numbers. */
const AT_THE_START = [
  // syslog, klog and logcat, which leave out the year.
  `${WEEKDAY}?${MONTH} +(?<day>\\d\\d?) ${TIME}`,
  `[IWEF] ?(?<year>(?:20)?\\d\\d)?(?<month>\\d\\d)(?<day>\\d\\d) ${TIME}`,
  `(?<month>\\d\\d)-(?<day>\\d\\d)[ |]${TIME}`,
  // Old MySQL, Hadoop's 270102 074524 and ISO 8601 without its marks.
  `${COMPACT_DATE}${TIME}`,
  `${COMPACT_DATE}${clock("")}${STATED_ZONE}`,
  // Squid, Mosquitto, Nagios, logfmt and auditd.
  "(?:(?=\\d{10}[.:]|\\d{13} [A-Z[])|(?<=\\[)|(?:ts|time)=|type=\\w+ msg=audit\\()(?<epoch>1\\d{9}(?:\\d{3}|\\.\\d+)?)\\b",
];
const FORMATS = [
  ...ANYWHERE.map((format) => new RegExp(format)),
  ...AT_THE_START.map((format) => new RegExp(format, "y")),
];

const ZONE_BEFORE = new RegExp(`(?:^|[ [])(${ZONE_NAME})\\]? \\[?$`);
/** A time further along, or in a stack trace, is part of what is being said. */
const STAMP_WITHIN = 80;
const LONGEST_STAMP = 60;
const CONTINUATION = /^(?:\s|Caused by: |[\w.$]+(?:Exception|Error): )/;
const LEVEL_FIRST = /^[A-Z]{4,8} *\[?(?=[A-Z][a-z]{2} +\d|\d\d-\d\d[ |])/;
/** In logfmt, or in JSON that is cut off or invalid, the message may come first. */
const UP_TO_LABELLED_TIME =
  /^(?=\w+=|\{)(?:[^"]|"(?:[^"\\]|\\.)*")*?\b(?:t|time|ts|timestamp)=|^\{.*?"@?(?:time|ts|timestamp)": ?/;

/** Some formats tell where the time is, however far along. */
const startOfStamp = (line: string): number =>
  (ACCESS_LOG_HEAD.exec(line) ?? LEVEL_FIRST.exec(line) ?? UP_TO_LABELLED_TIME.exec(line.slice(0, 2000)))?.[0].length ??
  0;

/** The time at the head of a log line. */
export function findStamp(line: string, calendar: Calendar): Stamp | undefined {
  if (CONTINUATION.test(line) && !PADDED_LEVEL.test(line)) return undefined;
  const start = startOfStamp(line);
  return (start > 0 ? stampIn(line.slice(start), calendar) : undefined) ?? stampIn(line, calendar);
}

function stampIn(line: string, calendar: Calendar): Stamp | undefined {
  const head = line.slice(0, STAMP_WITHIN + LONGEST_STAMP);
  if (!/\d[:.]\d\d?[:.]\d|\d{6}/.test(head)) return undefined;
  let first: RegExpExecArray | undefined;
  for (const format of FORMATS) {
    format.lastIndex = Number(head[0] === "[");
    const match = format.exec(head);
    if (match && match.index < (first?.index ?? STAMP_WITHIN)) first = match;
    if (first && first.index <= 1) break;
  }
  if (!first?.groups) return undefined;
  const { groups: parts, index, 0: text } = first;
  if (parts.epoch) return stampOfCount(parts.epoch);
  const wallMs = wallTimeOf(parts, calendar.nowMs, calendar.dateOrder);
  if (wallMs === undefined) return undefined;
  const name =
    parts.zone ??
    parts.zoneApart ??
    parts.zoneFirst ??
    (index > 1 ? ZONE_BEFORE.exec(head.slice(0, index))?.[1] : undefined);
  const zones = name ? zonesNamed(name) : [];
  const { zone, doubt } =
    name && zones.length > 1 ? likeliest(wallMs, name, zones, calendar) : { zone: zones[0], doubt: undefined };
  const timeMs = inZone(wallMs, zone ?? calendar.zone);
  const isRepeated = inZone(wallMs + HOUR_MS, zone ?? calendar.zone) - timeMs === 2 * HOUR_MS;
  return { text, timeMs, statesZone: zones.length === 1, isLeading: index <= 1, isRepeated, doubt };
}

/** Which of the zones that go by one name is meant. None where it is the calendar's. */
function likeliest(wallMs: number, name: string, zones: Zone[], { zone, likelyOffset }: Calendar) {
  if (zone || zones.includes((wallMs - inZone(wallMs)) / MINUTE_MS)) return {};
  const offsets = zones.map(Number).sort((a, b) => Number(b === likelyOffset) - Number(a === likelyOffset));
  return { zone: offsets[0], doubt: { name, offsets } };
}

const UTC_TIME = /^\d{4}-\d\d-\d\dT[\d:.]+Z$/;

/** A JSON line's time: a date, or a count of seconds, milliseconds, microseconds or nanoseconds. */
export function stampOfField(value: string | number | undefined, calendar: Calendar): Stamp | undefined {
  if (value === undefined) return undefined;
  const text = `${value}`;
  // Runtimes write this on every line, and the engine reads it several times faster.
  const timeMs = UTC_TIME.test(text) && Date.parse(text);
  return timeMs
    ? { timeMs, text, statesZone: true, isLeading: true }
    : (findStamp(text, calendar) ?? stampOfCount(text));
}

function stampOfCount(text: string): Stamp | undefined {
  const timeMs = Math.round((parseTime(text) ?? 0) * 1000);
  return timeMs ? { timeMs, text, statesZone: true, isLeading: true } : undefined;
}
