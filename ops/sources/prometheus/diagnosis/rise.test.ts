import { expect, it } from "vitest";
import { findRise, grewBy } from "./rise.ts";

const window = { from: 0, to: 99, step: 1, since: 50, normalUntil: 40, scrapeSeconds: 1, rateSeconds: 4 };
const times = Array.from({ length: 100 }, (_, at) => at);
const riseOf = (valueAt) => findRise({ times, values: times.map(valueAt) }, window, grewBy(2, 5));

it("reports a rise that has passed as over", () => {
  const rise = riseOf((time) => (time >= 55 && time < 75 ? 20 : 1));
  expect(rise).toEqual({ before: 1, level: 20, from: 55, to: 74, onset: 55, over: true });
});

it("reports a series that rose and then vanished as over", () => {
  expect(riseOf((time) => (time > 80 ? Number.NaN : time >= 60 ? 20 : 1))).toMatchObject({ onset: 60, over: true });
});

it("dates a ramp from where it left its normal level", () => {
  expect(riseOf((time) => 1 + Math.max(0, time - 60))).toMatchObject({ onset: 61, over: false });
});

it.each([
  ["one short burst", (time) => (time >= 60 && time < 64 ? 20 : 1)],
  ["a lone last point", (time) => (time === 99 ? 20 : 1)],
  ["a swing that normal times had too", (time) => (time % 20 >= 15 ? 20 : 1)],
  ["a rise that ended before the trouble", (time) => (time >= 25 && time < 40 ? 20 : 1)],
  ["nothing but gaps", () => Number.NaN],
])("makes nothing of %s", (_name, valueAt) => {
  expect(riseOf(valueAt)).toBeUndefined();
});
