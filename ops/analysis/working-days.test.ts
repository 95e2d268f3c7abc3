import { expect, test } from "vitest";
import { dateOfDay, dayOfDate } from "./local-time.ts";
import { isWorkingDay, unknownHolidays, withHolidaysListed, workingDayKeys } from "./working-days.ts";

test.each([
  ["CN", "2025-10-08", false, "a Wednesday of the golden week"],
  ["CN", "2025-10-11", true, "the Saturday that makes up for it"],
  ["CN", "2025-10-12", false, "the Sunday after"],
  ["CN", "2060-10-01", false, "National Day in a year that is not yet arranged"],
  ["US", "2026-07-03", false, "the Friday before a holiday on a Saturday"],
  ["DE", "2026-01-06", true, "a holiday of some states only"],
  ["DE-BY", "2026-01-06", false, "the same day in one of them"],
  ["RU", "2026-01-05", false, "within a holiday of several days"],
  [undefined, "2026-12-25", true, "a Friday, with no country named"],
])("in %s, whether people work on %s is %s: %s", (holidays, date, isWorking) => {
  expect(isWorkingDay(date, { holidays })).toBe(isWorking);
});

test("the config's dates and weekend win over the library, also once the holidays are written out", () => {
  const calendar = { holidays: "CN", weekend: ["fri"], days_off: ["2025-10-11"], working_days: ["2025-10-08"] };
  const dates = ["2025-10-08", "2025-10-11", "2025-10-12", "2025-10-17"];
  expect(dates.map((date) => isWorkingDay(date, calendar))).toEqual([true, false, true, false]);
  const year = Array.from({ length: 365 }, (_, day) => dateOfDay(dayOfDate("2025-01-01") + day));
  const listed = withHolidaysListed(calendar, [2025]);
  expect(year.filter((date) => isWorkingDay(date, listed) !== isWorkingDay(date, calendar))).toEqual([]);
});

test("a year that China's library lacks is warned of until the config has its dates", () => {
  const now = new Date("2060-03-01");
  expect(unknownHolidays({ holidays: "CN" }, now)).toContain("in 2060");
  expect(unknownHolidays({ holidays: "CN", working_days: ["2060-10-09"] }, now)).toBeUndefined();
  expect(unknownHolidays({ holidays: "CN", working_days: ["2060-10-09"] }, new Date("2060-12-15"))).toContain("2061");
  expect(unknownHolidays({ holidays: "CN" }, new Date("2025-03-01"))).toBeUndefined();
  expect(unknownHolidays({ holidays: "US" }, now)).toBeUndefined();
});

test("only a place that the library has is taken", () => {
  const taken = ["CN", "GB-SCT", "China", "XX", "US-ZZ", "cn"].filter(
    (code) => workingDayKeys.holidays.safeParse(code).success,
  );
  expect(taken).toEqual(["CN", "GB-SCT"]);
});
