import { type Fields, fieldAt, fieldsOf, firstOf } from "./fields.ts";
import { BY_SYSLOG_SEVERITY, type Level, levelNamed, levelOf } from "./level.ts";
import { type Calendar, findStamp, type Stamp, stampOfField } from "./stamps.ts";
import { withoutColours } from "./text.ts";

export interface ParsedLine {
  stamp?: Stamp;
  service?: string;
  /** Only where the line states one. */
  level?: Level;
  message: string;
}

const keys = (names: string) => names.split(" ");

export const TIME_KEYS = keys(
  "@timestamp timestamp Timestamp time Time ts @t asctime t.$date datetime date timeMillis instant.epochSecond record.time.timestamp timestamp.seconds timestampSeconds timeUnixNano",
);
const LEVEL_KEYS = keys(
  "level log.level severity levelname level_name lvl Level LogLevel loglevel log_level @l @level severity_text severityText SeverityText error_severity record.level.name logLevel levelName level.label Severity LEVEL L",
);
const MESSAGE_KEYS = keys(
  "msg message Message log event body Body RenderedMessage MessageTemplate @m @mt @message short_message record.message fields.message _msg M",
);
const CAUSE_KEYS = keys("err.message error.message err error attr.error.errmsg attr.error");
const SERVICE_KEYS = keys("service service.name service_name app");

/** Reads a line of text or of JSON, as its program wrote it. */
export function parseLine(line: string, calendar: Calendar): ParsedLine {
  const fields = fieldsOf(line);
  if (!fields) return parseText(line, calendar);
  const said = [firstOf(fields, MESSAGE_KEYS), firstOf(fields, CAUSE_KEYS)].filter(Boolean).join(": ");
  const inner = said ? parseText(said, calendar) : { message: line };
  return {
    stamp: stampOfField(firstOf(fields, TIME_KEYS), calendar) ?? stampAmong(fields, calendar) ?? inner.stamp,
    service: firstOf(fields, SERVICE_KEYS)?.toString(),
    level: levelAmong(fields) ?? inner.level,
    message: inner.message,
  };
}

export const statedLevel = (line: string): Level | undefined =>
  line.startsWith("{") ? parseLine(line, { nowMs: 0 }).level : levelOf(plain(line));

function plain(text: string): string {
  const end = text.indexOf("\n");
  return withoutColours((end < 0 ? text : text.slice(0, end)).replaceAll("\u00a0", " "));
}

function parseText(text: string, calendar: Calendar): ParsedLine {
  const line = plain(text);
  const stamp = findStamp(line, calendar);
  const message = stamp && line.startsWith(stamp.text) ? line.slice(stamp.text.length).trim() : line;
  return { stamp, level: levelOf(line), message };
}

/** Whoever writes an access log in JSON names its fields: time_local, start_time, StartUTC. */
function stampAmong(fields: Fields, calendar: Calendar): Stamp | undefined {
  for (const [key, value] of Object.entries(fields)) {
    const stamp = /time|^t$|^start/i.test(key) && typeof value === "string" && findStamp(value, calendar);
    if (stamp) return stamp;
  }
}

function levelAmong(fields: Fields): Level | undefined {
  for (const key of LEVEL_KEYS) {
    const level = levelNamed(fieldAt(fields, key));
    if (level) return level;
  }
  if (fieldAt(fields, "t.$date")) return levelNamed(fields.s);
  // GELF; and Serilog's compact format, which leaves out the level Information.
  if ("short_message" in fields) return BY_SYSLOG_SEVERITY[Number(fields.level)];
  return "@t" in fields ? "info" : undefined;
}
