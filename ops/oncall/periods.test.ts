import fc from "fast-check";
import { expect, it } from "vitest";
import { periodIn } from "./periods.ts";

/** In Shanghai it is already Thursday 9 January, 04:00. */
const NOW = new Date("2031-01-08T20:00Z");

function read(text: string) {
  const period = periodIn(text, "Asia/Shanghai", NOW);
  const local = (time: Date) => new Date(time.getTime() + 8 * 3_600_000).toISOString().slice(5, 16);
  return period && `${local(period.from)} ${local(period.until)}`;
}

it.each([
  ["01-09T04:00 01-12T04:00", ["3d", "3 days", "for 3 Days", "3天", "2d 24h"]],
  ["01-10T00:00 01-11T00:00", ["tomorrow", "明天", "Friday", "2031/1/10", "2031年1月10日"]],
  ["01-09T04:00 01-11T00:00", ["until fri", "到周五", "till 2031-01-10"]],
  ["01-10T00:00 01-14T00:00", ["fri to mon", "从明天到周一", "2031-1-10 – 2031-1-13"]],
  ["01-13T00:00 01-18T00:00", ["mon fri", "from monday for 5 days"]],
  [
    "01-10T09:30 01-10T13:30",
    ["2031-01-10T09:30 4h", "2031-01-10 9:30 4 hours", "tomorrow 9:30-13:30", "明天9:30到13:30"],
  ],
  ["01-09T22:00 01-10T06:00", ["22:00 to 6:00", "today 22:00 until tomorrow 06:00"]],
  ["01-09T04:00 01-10T03:00", ["until 3:00"]],
  [
    undefined,
    ["", "soon", "3", "from monday", "2031-02-30 1d", "until 25:00", "tomorrow 13:00", "mon tue wed", "3 months"],
  ],
])("reads %s", (period, texts) => {
  expect(texts.map(read)).toEqual(texts.map(() => period));
});

it("gives real times or none, whatever is typed", () => {
  const word = fc.constantFrom(
    "9999-12-31",
    "0000-01-01",
    "99999w",
    "0d",
    "24:00",
    "9:00",
    "until",
    "sun",
    "到",
    "-",
    "t",
  );
  const isSound = fc.property(fc.array(word, { maxLength: 5 }), (words) => {
    const period = periodIn(words.join(" "), "Europe/Berlin", NOW);
    return Object.values(period ?? {}).every((time) => !Number.isNaN(time.getTime()));
  });
  fc.assert(isSound, { seed: 18, numRuns: 1000 });
});
