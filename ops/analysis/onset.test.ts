import { expect, it } from "vitest";
import { forSeeds, seededNoise, seriesOf } from "../../test/support/series.ts";
import { findOnset } from "./onset.ts";

it.each([80, 20])("dates a shift from 50 to %d", (level) => {
  const noise = seededNoise(1);
  const onset = findOnset(seriesOf(60, 5, (row) => (row < 42 ? 50 : level) + noise()));
  expect(onset).toMatchObject({ kind: "shift", index: 42, after: expect.closeTo(level, -0.5) });
});

it("dates a ramp from its foot", () => {
  const noise = seededNoise(2);
  const onset = findOnset(seriesOf(200, 5, (row) => 50 + Math.max(0, row - 120) + noise()));
  expect(onset).toMatchObject({ kind: "ramp", index: expect.closeTo(121, -0.8) });
});

it("dates a step that a rate window has smeared from its start", () => {
  expect(findOnset(seriesOf(100, 5, (row) => 10 + 5 * Math.min(12, Math.max(0, row - 49))))?.index).toBe(50);
});

it.each<[string, (row: number) => number]>([
  ["noise", () => 50],
  ["a lone spike", (row) => (row === 90 ? 500 : 50)],
  ["a regular wave", (row) => 50 + 20 * Math.sin(row / 4)],
])("finds none in %s", (_, level) => {
  const onsets = forSeeds(30, (noise) => findOnset(seriesOf(120, 5, (row) => level(row) + noise())));
  expect(onsets.filter(Boolean)).toEqual([]);
});
