import { expect, test } from "vitest";
import { escapeText, fold } from "./calendar.ts";
import { onCallSections } from "./config.ts";
import { configuredRoster } from "./roster.ts";
import { stintsBetween } from "./shifts.ts";
import { spanOf } from "./spans.ts";

const TABLE = { people: ["a", "b", "c"], timezone: "America/New_York", shift: "daily", start: "2026-03-07" };

function turns(keys: object, from: string, to = from, standIns = []) {
  const { rota } = onCallSections.rotas.parse({ rota: { ...TABLE, ...keys } });
  const overrides = standIns.map((one) => ({ ...one, ...spanOf(one) }));
  const roster = { ...configuredRoster(rota, new Date(from), new Date(to)), overrides };
  return [...stintsBetween(roster, new Date(from), new Date(to))].map(
    ({ person, from }) => `${person} ${from.toISOString().slice(5, 16)}`,
  );
}

const onlyLayers = (...layers: object[]) => ({
  ...{ people: undefined, start: undefined, timezone: "UTC", shift: "weekly" },
  layers: layers.map((layer) => ({ start: "2026-01-05", ...layer })),
});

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

test("a later layer wins within its hours and days, and what no layer covers is a gap", () => {
  const keys = onlyLayers(
    { people: ["night"], hours: "21:00-09:00" },
    { people: ["day"], hours: "09:00-22:00", days: ["mon", "tue", "wed", "thu", "fri"] },
  );
  expect(turns(keys, "2026-01-09T12:00Z", "2026-01-10T22:00Z")).toEqual([
    "day 01-09T09:00",
    "night 01-09T22:00",
    "null 01-10T09:00",
    "night 01-10T21:00",
  ]);
});

test.each([undefined, "00:00"])(
  "with handover = %s, a night is not split and belongs to the day it begins",
  (handover) => {
    const keys = onlyLayers({ people: ["a", "b"], hours: "21:00-09:00", days: ["sun", "mon"], handover });
    expect(turns(keys, "2026-01-11T22:00Z", "2026-01-13T08:00Z")).toEqual([
      "a 01-11T21:00",
      "null 01-12T09:00",
      "b 01-12T21:00",
    ]);
  },
);

test("a weekend is one stint in its layer's own zone, and the layer waits for its start", () => {
  const weekends = { people: ["x", "y"], start: "2026-01-17", days: ["sat", "sun"], timezone: "Asia/Shanghai" };
  expect(turns(onlyLayers({ people: ["a"] }, weekends), "2026-01-10T12:00Z", "2026-01-24T00:00Z")).toEqual([
    "a 01-05T09:00",
    "a 01-12T09:00",
    "x 01-16T16:00",
    "a 01-18T16:00",
    "a 01-19T09:00",
    "y 01-23T16:00",
  ]);
});

test("a layer for China's days off leaves a make-up Saturday to the layer beneath", () => {
  const keys = onlyLayers({ people: ["work"], shift: "52w" }, { people: ["off"], shift: "52w", only: "days_off" });
  expect(turns({ ...keys, holidays: "CN" }, "2026-02-13T12:00Z", "2026-02-28T12:00Z")).toEqual([
    "work 02-09T00:00",
    "off 02-15T00:00",
    "work 02-24T00:00",
  ]);
});

test("shifts of hours keep their local times over a clock change, and the shortest their length", () => {
  expect(turns({ shift: "12h" }, "2026-03-08T03:00Z", "2026-03-08T14:00Z")).toEqual(["b 03-08T02:00", "c 03-08T13:00"]);
  expect(turns({ shift: "1h" }, "2026-03-08T06:00Z", "2026-03-08T08:00Z")).toEqual([
    "b 03-08T06:00",
    "c 03-08T07:00",
    "a 03-08T08:00",
  ]);
});

test("calendar lines are escaped, and folded at 75 bytes between characters", () => {
  expect(escapeText("a,b;c\\d\r\ne")).toBe("a\\,b\\;c\\\\d\\ne");
  const line = `SUMMARY:${"值班🙂".repeat(30)}`;
  const folded = Buffer.from(fold(line)).toString();
  expect(Math.max(...folded.split("\r\n").map((part) => Buffer.byteLength(part)))).toBeLessThanOrEqual(75);
  expect(folded.replaceAll("\r\n ", "")).toBe(line);
});
