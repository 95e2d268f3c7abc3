import { expect, it } from "vitest";
import { forSeeds, seededNoise, seriesOf } from "../../test/support/series.ts";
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
  expect(rowsOf(seriesOf(900, 60, (row) => (row % 60 === 20 || row >= 820 ? 80 : 10)))).toEqual([20, 821]);
});

it("does not change its mind when later rows arrive", () => {
  const noise = seededNoise(2);
  const { times, values } = seriesOf(900, 60, (row) => noise() + (row % 200 === 199 ? row ** 2 : 0));
  const early = rowsOf({ times: times.slice(0, 500), values: values.slice(0, 500) });
  expect(early).toContain(199);
  expect(rowsOf({ times, values }).filter((row) => row < 500)).toEqual(early);
});
