import { describe, expect, it } from "vitest";
import { DAY_MS, later, MINUTE_MS } from "../../core/util/clock.ts";
import { wallMs } from "../analysis/local-time.ts";
import { definitionSchema } from "./definition.ts";
import { calendarOf, nextTimes, type Timing, whatIsDue } from "./timing.ts";
import { parseOptions } from "./typed.ts";

const calendar = (timing: Partial<Timing>, since = new Date("2027-01-01T00:00:00Z")) =>
  calendarOf({ timezone: "UTC", skipDates: [], ...timing }, since);
const short = (time?: Date) => time?.toISOString().slice(5, 19);
const next = (timing: Partial<Timing>, after: string, count = 3) =>
  nextTimes(calendar(timing), new Date(after), count).map(short);

/** The engine's decisions, with each tick arriving up to 20 minutes late, and so sometimes inside a repeated hour. */
function simulate(timing: Partial<Timing>, from: Date, days: number) {
  const [ran, missed, times]: [Date[], Date[], ReturnType<typeof calendar>] = [[], [], calendar(timing, from)];
  for (let owed = times(later(from, -1)); owed && owed < later(from, days * DAY_MS); ) {
    const due = whatIsDue(times, owed, later(owed, ((ran.length * 7) % 21) * MINUTE_MS));
    ran.push(due.dueAt);
    missed.push(...due.missed);
    owed = due.nextRunAt;
  }
  return { ran, missed };
}

const gapsIn = (times: Date[]) => new Set(times.slice(1).map((time, at) => (+time - +times[at]) / MINUTE_MS));

describe.each([
  ["America/New_York", "2027-01-01T05:00:00Z", ["2027-03-13", "2027-11-06"]],
  ["Australia/Lord_Howe", "2026-12-31T13:00:00Z", ["2027-04-02", "2027-10-01"]],
  ["Asia/Shanghai", "2026-12-31T16:00:00Z", []],
])("a year in %s", (timezone, newYear, changes) => {
  it.each(["30 2 * * *", "30 1 * * *", "15 2 * * *", "0 9 * * *"])("runs %s once on each of its days", (cron) => {
    const { ran, missed } = simulate({ cron, timezone }, new Date(newYear), 365);
    const days = ran.map((time) => new Date(wallMs(+time, timezone)).toISOString().slice(0, 10));
    const everyDay = Array.from({ length: 365 }, (_, n) =>
      new Date(Date.UTC(2027, 0, n + 1)).toISOString().slice(0, 10),
    );
    expect({ days, missed }).toEqual({ days: everyDay, missed: [] });
  });

  it("keeps the pace of every 30 minutes", () => {
    const year = simulate({ every: "30m", timezone }, new Date(newYear), 365);
    expect([year.ran.length, gapsIn(year.ran), year.missed]).toEqual([17_519, new Set([30]), []]);
    for (const day of [newYear, ...changes]) {
      const { ran, missed } = simulate({ cron: "*/30 * * * *", timezone }, new Date(day), 3);
      expect([ran.length, gapsIn(ran), missed]).toEqual([144, new Set([30]), []]);
    }
  });
});

it("runs a listed hour once on the night that it repeats", () => {
  const twiceDaily = { cron: "0 1,13 * * *", timezone: "America/New_York" };
  expect(next(twiceDaily, "2027-11-07T04:00:00Z", 2)).toEqual(["11-07T05:00:00", "11-07T18:00:00"]);
});

it("skips local days and ranges of them", () => {
  const skipDates = ["2027-10-01..2027-10-07", "2027-10-09"];
  const midnight = { cron: "0 0 * * *", timezone: "Asia/Shanghai", skipDates };
  expect(next(midnight, "2027-09-29T00:00:00Z")).toEqual(["09-29T16:00:00", "10-07T16:00:00", "10-09T16:00:00"]);
  expect(next({ every: "1s", skipDates }, "2027-09-30T23:59:58Z", 2)).toEqual(["09-30T23:59:59", "10-08T00:00:00"]);
  expect(next({ at: "2027-10-02T09:00", skipDates }, "2027-09-30")).toEqual([]);
});

it("reads a one-off time in its zone unless it has an offset, and starts an interval from it", () => {
  const timezone = "Asia/Shanghai";
  expect(next({ at: "2027-05-01T09:00", timezone }, "2027-01-01")).toEqual(["05-01T01:00:00"]);
  expect(next({ at: "2027-05-01T09:00:00-02:00", timezone }, "2027-01-01")).toEqual(["05-01T11:00:00"]);
  expect(next({ at: "2027-05-01T09:00", every: "2w" }, "2027-05-02", 2)).toEqual(["05-15T09:00:00", "05-29T09:00:00"]);
});

it("finds the latest of millions of missed times", () => {
  const due = whatIsDue(
    calendar({ cron: "*/2 * * * * *" }),
    new Date("2027-01-01"),
    new Date("2027-06-01T00:00:03.5Z"),
  );
  expect([short(due.dueAt), short(due.nextRunAt)]).toEqual(["06-01T00:00:02", "06-01T00:00:04"]);
  expect([due.missed.length, due.missedMore]).toEqual([100, true]);
});

it.each([
  [{ cron: "0 0 30 2 *" }, "never comes"],
  [{ cron: "0 9 * *" }, "five fields"],
  [{ cron: "0 0 9 * * * 2030" }, "five fields"],
  [{ cron: "61 9 * * *" }, "five fields"],
  [{ cron: "2030-01-01T09:00:00" }, "five fields"],
  [{ cron: "0 9 * * *", timezone: "Mars/Olympus" }, "time zone"],
  [{ cron: "0 9 * * *", timezone: "+08:00" }, "time zone"],
  [{ cron: "0 9 * * *", every: "1h" }, "Keep one"],
  [{ every: "5ms" }, "duration"],
  [{ at: "2030-02-30T09:00" }, "date and time"],
  [{ every: "1h", skipDates: ["2030-02-02..2030-02-01"] }, "range"],
  [{ every: "1h", prompt: undefined }, "nothing to run"],
  [{}, "needs a time"],
])("refuses %j", (fields, reason) => {
  const { error } = definitionSchema.safeParse({ prompt: "p", deliverTo: ["hook:ops"], ...fields });
  expect(error?.issues.map(({ message }) => message)).toEqual([expect.stringContaining(reason)]);
});

it("reads options as a phone types them, and refuses one that would vanish into the prompt", () => {
  expect(parseOptions("cron=“0 9 * * *” to=room:a，hook:b playbook= Is job=api up?")).toEqual({
    ...{ cron: "0 9 * * *", deliverTo: ["room:a", "hook:b"], playbook: null, prompt: "Is job=api up?" },
  });
  expect(() => parseOptions("every=1h Check it timezone=UTC")).toThrow("options first");
  expect(() => parseOptions("timezon=UTC")).toThrow('Did you mean "timezone"');
});
