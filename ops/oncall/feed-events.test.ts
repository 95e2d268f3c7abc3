import fc from "fast-check";
import { expect, test } from "vitest";
import { readFeed } from "./feed-events.ts";

const during = { fromMs: Date.parse("2026-03-01"), untilMs: Date.parse("2026-04-01") };
const event = (...lines: string[]) => ["BEGIN:VEVENT", ...lines, "END:VEVENT"].join("\n");
const calendar = (...parts: string[]) => ["BEGIN:VCALENDAR", "VERSION:2.0", ...parts, "END:VCALENDAR"].join("\n");
const utc = (ms: number) => new Date(ms).toISOString().slice(5, 16);
const read = (...parts: string[]) =>
  readFeed({ text: calendar(...parts), timezone: "Asia/Shanghai", during }).map(
    ({ title, fromMs, untilMs }) => `${title} ${utc(fromMs)} ${utc(untilMs)}`,
  );

const WEEKLY = [
  "UID:weekly",
  "SUMMARY:alice",
  "DTSTART;TZID=America/New_York:20200106T090000",
  "DTEND;TZID=America/New_York:20200106T170000",
  "RRULE:FREQ=WEEKLY",
];

test("a series keeps its local time over a clock change, less its exceptions and with those moved", () => {
  const exception = (day: string, ...lines: string[]) =>
    event("UID:weekly", `RECURRENCE-ID;TZID=America/New_York:2026${day}T090000`, ...lines);
  expect(
    read(
      event(...WEEKLY, "EXDATE:20260316T130000Z"),
      exception("0323", "SUMMARY:alice", "DTSTART:20260323T130000Z", "DURATION:PT8H", "STATUS:CANCELLED"),
      exception("0330", "SUMMARY:bob", "DTSTART:20260331T100000Z", "DURATION:PT2H"),
      exception("0504", "SUMMARY:carol", "DTSTART:20260320T100000Z", "DURATION:PT2H"),
    ),
  ).toEqual([
    "alice 03-02T14:00 03-02T22:00",
    "alice 03-09T13:00 03-09T21:00",
    "carol 03-20T10:00 03-20T12:00",
    "bob 03-31T10:00 03-31T12:00",
  ]);
});

test("all-day events and times with no zone are in the rota's, and a list of dates keeps its first", () => {
  expect(
    read(
      event("UID:1", "SUMMARY:day", "DTSTART;VALUE=DATE:20260303"),
      event("UID:2", "SUMMARY:days", "DTSTART;VALUE=DATE:20260305", "DTEND;VALUE=DATE:20260307"),
      event("UID:3", "SUMMARY:dates", "DTSTART:20260310T090000", "DURATION:PT1H", "RDATE:20260312T090000"),
    ),
  ).toEqual([
    "day 03-02T16:00 03-03T16:00",
    "days 03-04T16:00 03-06T16:00",
    "dates 03-10T01:00 03-10T02:00",
    "dates 03-12T01:00 03-12T02:00",
  ]);
});

test("a zone by a name of Windows is read from its definition, and refused without one", () => {
  const rules = "BEGIN:STANDARD\nDTSTART:16010101T000000\nTZOFFSETFROM:+0530\nTZOFFSETTO:+0530\nEND:STANDARD";
  const zone = `BEGIN:VTIMEZONE\nTZID:India Standard Time\n${rules}\nEND:VTIMEZONE`;
  const shift = event("UID:1", "SUMMARY:a", "DTSTART;TZID=India Standard Time:20260310T090000", "DURATION:PT1H");
  expect(read(zone, shift)).toEqual(["a 03-10T03:30 03-10T04:30"]);
  expect(() => read(shift)).toThrow("India Standard Time");
});

test("a sign-in page, a file that is cut short and a flood of events are refused", () => {
  expect(() => readFeed({ text: "<html>", timezone: "UTC", during })).toThrow("not an iCalendar file");
  expect(() => readFeed({ text: calendar(event(...WEEKLY)).slice(0, -14), timezone: "UTC", during })).toThrow();
  const flood = event("UID:1", "SUMMARY:a", "DTSTART:20260301T000000Z", "DURATION:PT1M", "RRULE:FREQ=MINUTELY");
  expect(() => read(flood)).toThrow("over 2000 events");
});

test("a feed with lines missing is refused, or gives events that have a length", () => {
  const lines = calendar(event(...WEEKLY.map((line) => line.replace("2020", "2026")), "EXDATE:20260316T130000Z")).split(
    "\n",
  );
  const readOrRefuse = (kept: string[]) => {
    try {
      return readFeed({ text: kept.join("\n"), timezone: "UTC", during });
    } catch {
      return [];
    }
  };
  const isSound = (kept: string[]) => readOrRefuse(kept).every(({ fromMs, untilMs }) => fromMs < untilMs);
  fc.assert(fc.property(fc.subarray(lines, { minLength: lines.length - 3 }), isSound), { seed: 5545 });
});
