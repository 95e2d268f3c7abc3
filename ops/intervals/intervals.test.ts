import fc from "fast-check";
import { expect, it } from "vitest";
import { later, MINUTE_MS } from "../../core/util/clock.ts";
import { forAll, mangled } from "../../test/support/properties.ts";
import { intervalSchema } from "./config.ts";
import { nextStretch, phaseAt } from "./intervals.ts";

const intervalOf = (table: object) => intervalSchema.parse({ timezone: "UTC", ...table });

it.each([
  [{ hours: ["22:00-06:00"], days: ["sat"] }, "2030-01-05T03:00Z", "2030-01-05T22:00Z", "2030-01-06T06:00Z"],
  [{ hours: ["22:00-06:00"], days: ["sat"] }, "2030-01-06T03:00Z", "2030-01-06T03:00Z", "2030-01-06T06:00Z"],
  [{ days: ["fri-mon"], timezone: "Asia/Kolkata" }, "2030-01-02T00:00Z", "2030-01-03T18:30Z", "2030-01-07T18:30Z"],
  [{ days_of_month: [-1], months: ["feb"] }, "2031-03-01T00:00Z", "2032-02-29T00:00Z", "2032-03-01T00:00Z"],
  [{ days_of_month: ["30:-1"] }, "2030-02-01T00:00Z", "2030-03-30T00:00Z", "2030-04-01T00:00Z"],
  [{ days_of_month: ["8:14"], days: ["Tuesday"] }, "2030-01-09T00:00Z", "2030-02-12T00:00Z", "2030-02-13T00:00Z"],
  [{ months: ["nov-1"], years: ["2030:2031"] }, "2030-02-01T00:00Z", "2030-11-01T00:00Z", "2031-02-01T00:00Z"],
  // Berlin skips from 02:00 to 03:00 on the first of these nights, and repeats that hour on the second.
  [
    { hours: ["02:30-04:00"], timezone: "Europe/Berlin" },
    "2030-03-30T23:00Z",
    "2030-03-31T01:00Z",
    "2030-03-31T02:00Z",
  ],
  [
    { hours: ["01:00-02:30"], timezone: "Europe/Berlin" },
    "2030-10-27T00:45Z",
    "2030-10-27T01:00Z",
    "2030-10-27T01:30Z",
  ],
  [
    { periods: [{ hours: ["09:00-12:00"] }, { hours: ["19:00-22:00"], timezone: "Asia/Shanghai" }] },
    ...["2030-01-01T00:00Z", "2030-01-01T09:00Z", "2030-01-01T14:00Z"],
  ],
])("%j next holds, seen from %s, from %s to %s", (table, now, from, until) => {
  expect(nextStretch(intervalOf(table), new Date(now))).toEqual({ startsAt: new Date(from), endsAt: new Date(until) });
});

it("has no next time once its years are over, and a steady end if it always holds", () => {
  expect(nextStretch(intervalOf({ years: [2020] }), new Date("2030-01-01"))).toBeUndefined();
  const [first, second] = ["2030-01-01", "2030-09-09"].map((day) =>
    phaseAt(intervalOf({ periods: [{}] }), new Date(day)),
  );
  expect([first.isWithin, first.until]).toEqual([true, second.until]);
});

it("says what the wall clock says, and changes exactly when it said, across changes of the clocks", () => {
  const clock = fc
    .integer({ min: 0, max: 47 })
    .map((half) => new Date(half * 30 * MINUTE_MS).toISOString().slice(11, 16));
  const [zones, nights] = [
    fc.constantFrom("Europe/Berlin", "Australia/Lord_Howe", "America/Santiago"),
    fc.constantFrom("2030-03-30", "2030-04-06", "2030-09-07", "2030-10-05", "2030-10-26"),
  ];
  const hours = fc.uniqueArray(clock, { minLength: 2, maxLength: 2 });
  return forAll(fc.tuple(hours, zones, nights, fc.nat(2000)), ([[from, to], timeZone, day, minutes]) => {
    const format = new Intl.DateTimeFormat("en-GB", { timeZone, timeStyle: "short" });
    const holds = (at: Date, wall = format.format(at)) =>
      from < to ? from <= wall && wall < to : from <= wall || wall < to;
    const now = later(new Date(day), minutes * MINUTE_MS);
    let until = later(now, (30 - (minutes % 30)) * MINUTE_MS);
    while (holds(until) === holds(now)) until = later(until, 30 * MINUTE_MS);
    const interval = intervalOf({ hours: [`${from}-${to}`], timezone: timeZone });
    expect(phaseAt(interval, now)).toMatchObject({ isWithin: holds(now), until });
  });
});

it.each([
  {},
  { days: [] },
  { days: ["mo"] },
  { days_of_month: ["7:1"] },
  { months: [13] },
  { days: ["mon"], periods: [] },
])("refuses %j", (table) => expect(() => intervalOf(table)).toThrow());

it("reads a range as days that there are, or refuses it", () =>
  forAll(mangled("1:7", "-3:-1", "15-31"), (range) => {
    const { data } = intervalSchema.safeParse({ timezone: "UTC", days_of_month: [range] });
    for (const day of data?.days_of_month?.flat() ?? []) expect(day !== 0 && Math.abs(day) <= 31).toBe(true);
  }));
