import { expect, it } from "vitest";
import { forSeeds, seededNoise, seededUniform, seriesOf } from "../../test/support/series.ts";
import { findAnomalies } from "./anomalies.ts";
import type { Series } from "./series.ts";

const rowsOf = (series: Series) => findAnomalies(series).map(({ row }) => row);

it("reports an episode once, at its start, with only minutes of history and gaps in it", () => {
  const noise = seededNoise(1);
  expect(rowsOf(seriesOf(45, 5, (row) => (row % 7 === 3 ? Number.NaN : (row < 30 ? 50 : 90) + noise())))).toEqual([30]);
});

it("finds the first error after none, and nothing in a flat or steadily growing series", () => {
  expect(rowsOf(seriesOf(40, 5, (row) => (row === 25 ? 3 : 0)))).toEqual([25]);
  expect(rowsOf(seriesOf(500, 5, () => 7))).toEqual([]);
  expect(rowsOf(seriesOf(500, 5, (row) => row))).toEqual([]);
});

it("seldom cries wolf at plain noise", () => {
  expect(forSeeds(50, (noise) => rowsOf(seriesOf(60, 5, () => 100 + 5 * noise()))).flat().length).toBeLessThan(5);
});

it("gets used to a regular job's spike, but not to staying at its height", () => {
  expect(rowsOf(seriesOf(900, 60, (row) => (row % 60 === 20 || row >= 820 ? 80 : 10)))).toEqual([20, 820]);
});

it("does not change its mind when later rows arrive", () => {
  const noise = seededNoise(2);
  const { times, values } = seriesOf(900, 60, (row) => noise() + (row % 200 === 199 ? row ** 2 : 0));
  const early = rowsOf({ times: times.slice(0, 500), values: values.slice(0, 500) });
  expect(early).toContain(199);
  expect(rowsOf({ times, values }).filter((row) => row < 500)).toEqual(early);
});

const DAY = 288;
const busyByDay = (row: number) => 20 + 60 * Math.max(0, Math.sin((2 * Math.PI * row) / DAY));
/** Noise still sets a record now and then in the first days. */
const LEARNING = 3 * DAY;
const FAULT = 9 * DAY;

/** Each takes the row, counted from the fault's day, and the noise. All keep to values that the series has had. */
const FAULTS: Record<string, [from: number, valueAt: (row: number, noise: number) => number]> = {
  "a day with no peak": [0, (row, noise) => (row >= 0 && row < DAY ? 20 : busyByDay(row)) + noise],
  "a peak at night": [150, (row, noise) => busyByDay(row >= 150 && row < DAY ? row - 150 : row) + noise],
  "a flat line": [150, (row, noise) => (row >= 150 && row < DAY ? 20 : busyByDay(row) + noise)],
  "more noise": [20, (row, noise) => busyByDay(row) + (row >= 20 && row < 50 ? 5 : 1) * noise],
};

it.each(Object.entries(FAULTS))("finds %s, and does not report it again on later days", (_, [from, valueAt]) => {
  const noise = seededNoise(3);
  const rows = rowsOf(seriesOf(13 * DAY, 300, (row) => valueAt(row - FAULT, 2 * noise()))).filter(
    (row) => row > LEARNING,
  );
  expect(rows).toHaveLength(1);
  expect(rows[0]).toBeGreaterThanOrEqual(FAULT + from);
  expect(rows[0]).toBeLessThan(FAULT + from + 36);
});

it("finds a working day that looks like a weekend", () => {
  const noise = seededNoise(4);
  const isQuiet = (day: number) => day % 7 > 4 || day === 30;
  const load = (row: number) => 20 + (isQuiet(Math.floor(row / 48)) ? 0.3 : 1) * (busyByDay(6 * row) - 20) + noise();
  const days = rowsOf(seriesOf(42 * 48, 1800, load)).map((row) => Math.floor(row / 48));
  expect(days.filter((day) => day > 7)).toEqual([30]);
});

it("finds a shift that is smaller than the noise's own range", () => {
  const noise = seededNoise(5);
  const rows = rowsOf(seriesOf(2000, 60, (row) => (row < 1500 ? 50 : 51.5) + noise())).filter((row) => row > LEARNING);
  expect(rows).toEqual([expect.toSatisfy((row) => row >= 1500 && row < 1548)]);
});

it("tires of a sparse series whose every burst has a new height, but not of a far greater one", () => {
  const uniform = seededUniform(6);
  const rows = rowsOf(seriesOf(4000, 300, (row) => (row === 3900 ? 300 : row % 61 === 60 ? 100 * uniform() : 0)));
  expect(rows.filter((row) => row > 750).length).toBeLessThanOrEqual(4);
  expect(rows.at(-1)).toBe(3900);
});

it("finds the same rows in any unit, and upside down", () => {
  const noise = seededNoise(7);
  const { times, values } = seriesOf(5 * DAY, 300, (row) => busyByDay(row) + noise() + (row === 1200 ? 40 : 0));
  const rows = rowsOf({ times, values });
  expect(rows).toContain(1200);
  expect(rowsOf({ times, values: values.map((value) => 1e9 * (200 - value)) })).toEqual(rows);
});
