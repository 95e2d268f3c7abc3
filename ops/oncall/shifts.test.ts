import { expect, test } from "vitest";
import { escapeText, fold } from "./calendar.ts";
import type { Rota } from "./config.ts";
import { stintsBetween } from "./shifts.ts";

const rota = (keys: Partial<Rota>): Rota =>
  ({
    ...{ people: ["a", "b", "c"], timezone: "America/New_York", shift: "daily", handover: "09:00" },
    ...{ start: "2026-03-07", overrides: [], deliver_to: [], ...keys },
  }) as Rota;
const turns = (keys: Partial<Rota>, from: string, to = from, overrides = []) =>
  stintsBetween(rota(keys), overrides, new Date(from), new Date(to)).map(
    ({ person, from }) => `${person} ${from.toISOString().slice(5, 16)}`,
  );

test("a hand-over in the skipped hour happens once, an hour later by the clock", () => {
  expect(turns({ handover: "02:30" }, "2026-03-07T12:00Z", "2026-03-09T12:00Z")).toEqual([
    "a 03-07T07:30",
    "b 03-08T07:30",
    "c 03-09T06:30",
  ]);
  expect(turns({ handover: "02:30" }, "2026-03-08T07:10Z")).toEqual(["a 03-07T07:30"]);
});

test("a hand-over in the repeated hour happens once, and is not undone when the clock goes back", () => {
  const keys = { handover: "01:30", start: "2026-10-31" };
  expect(turns(keys, "2026-10-31T12:00Z", "2026-11-02T12:00Z")).toEqual([
    "a 10-31T05:30",
    "b 11-01T05:30",
    "c 11-02T06:30",
  ]);
  expect(turns(keys, "2026-11-01T06:10Z")).toEqual(["b 11-01T05:30"]);
});

test("weekly shifts keep their weekday and local time, and the first person covers before the start", () => {
  expect(turns({ shift: "weekly" }, "2026-03-01T00:00Z", "2026-03-15T00:00Z")).toEqual([
    "a 02-28T14:00",
    "a 03-07T14:00",
    "b 03-14T13:00",
  ]);
});

test("the later of two overrides wins, and the shift resumes after them", () => {
  const override = (person, from, until) => ({
    source: person,
    person,
    from: new Date(`2026-03-07T${from}Z`),
    until: new Date(`2026-03-07T${until}Z`),
  });
  const both = [override("x", "15:00", "20:00"), override("y", "16:00", "17:00")];
  expect(turns({}, "2026-03-07T14:00Z", "2026-03-07T23:00Z", both).join()).toBe(
    "a 03-07T14:00,x 03-07T15:00,y 03-07T16:00,x 03-07T17:00,a 03-07T20:00",
  );
});

test("calendar lines are escaped, and folded at 75 bytes between characters", () => {
  expect(escapeText("a,b;c\\d\r\ne")).toBe("a\\,b\\;c\\\\d\\ne");
  const line = `SUMMARY:${"值班🙂".repeat(30)}`;
  const folded = Buffer.from(fold(line)).toString();
  expect(Math.max(...folded.split("\r\n").map((part) => Buffer.byteLength(part)))).toBeLessThanOrEqual(75);
  expect(folded.replaceAll("\r\n ", "")).toBe(line);
});
