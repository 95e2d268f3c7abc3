import { describe, expect, it } from "vitest";
import { forSeeds, seededNoise, seriesOf } from "../../../test/support/series.ts";
import { forecast } from "./forecast.ts";
import { peaks } from "./peaks.ts";

type Shape = (noise: () => number) => (row: number) => number;
const wave = (hour: number) => Math.sin((2 * Math.PI * hour) / 24);

describe("the range holds the true time at least 85 times in 100", () => {
  const walk: Shape = (noise) => {
    let level = 20;
    return () => (level += 0.1 + 0.2 * noise());
  };
  it.each<[string, number, number, Shape]>([
    ["a fill watched for three minutes", 36, 5, (noise) => (row) => 20 + row / 2 + 0.2 * noise()],
    ["uneven growth", 300, 60, walk],
    ["a leak after a long calm", 600, 60, (noise) => (row) => 30 + Math.max(0, row - 540) / 3 + 0.2 * noise()],
    ["a daily wave", 240, 3600, (noise) => (row) => 30 + row / 10 + 15 * wave(row) + noise()],
    ["growth since a clean-up", 200, 60, (noise) => (row) => 20 + (row < 120 ? row : row - 120) / 3 + 0.2 * noise()],
    ["clean-ups that lose ground", 330, 60, (noise) => (row) => 10 + (row % 40) + row / 15 + 0.2 * noise()],
  ])("for %s", (_, count, step, shape) => {
    const held = forSeeds(100, (noise) => {
      const { times, values } = seriesOf(count * 6, step, shape(noise));
      const truth = (values.findIndex((value) => value >= 100) - count + 1) * step;
      const outlook = forecast({ times: times.slice(0, count), values: values.slice(0, count) }, 100);
      if (outlook.status !== "approaching") return false;
      const { earliestSeconds, latestSeconds } = outlook;
      return truth >= earliestSeconds && truth <= (latestSeconds ?? 0) && earliestSeconds > truth / 3;
    });
    expect(held.filter(Boolean).length).toBeGreaterThanOrEqual(85);
  });
});

it.each<[string, (row: number) => number]>([
  ["a level series", () => 50],
  ["a daily wave on its way up", (row) => 50 + 30 * wave(row)],
  ["a sawtooth", (row) => 20 + (row % 50)],
  ["a falling series", (row) => 80 - row / 10],
])("sees no exhaustion in %s", (_, level) => {
  const outlooks = forSeeds(40, (noise) =>
    forecast(
      seriesOf(245, 3600, (row) => level(row) + noise()),
      100,
    ),
  );
  expect(outlooks.filter(({ status }) => status === "not_in_sight").length).toBeGreaterThanOrEqual(38);
});

it("trusts two clean-ups only if they are a week apart and keep up", () => {
  const statusOf = (hours: number, phase: number, lostPerHour = 0) =>
    forecast(
      seriesOf(361, 3600, (row) => 30 + (45 * ((row + phase) % hours)) / hours + lostPerHour * row),
      100,
    );
  for (let phase = 0; phase < 168; phase++) expect(statusOf(168, phase).status, `${phase}`).toBe("not_in_sight");
  expect(statusOf(140, 0).status).toBe("approaching");
  expect(statusOf(168, 100, 0.05).status).toBe("approaching");
});

it("sees growth behind a lone spike", () => {
  const disk = seriesOf(30, 60, (row) => row + (row === 20 ? 90 : 0));
  expect(forecast(disk, 149)).toMatchObject({ status: "approaching", seconds: expect.closeTo(7200, -2.5) });
});

it("stops trusting a clean-up that is overdue", () => {
  const disk = seriesOf(260, 60, (row) => (row < 160 ? row % 40 : row - 160));
  expect(forecast(disk, 159)).toMatchObject({ status: "approaching", seconds: 3600 });
});

it("follows free space down to zero, and knows a limit that is already passed", () => {
  const free = seriesOf(41, 60, (row) => 100 - row);
  expect(forecast(free, 0)).toMatchObject({ bound: "floor", seconds: 3600 });
  const full = seriesOf(41, 60, () => 95);
  expect(forecast(full, 90).status).toBe("reached");
  expect(forecast({ times: [1, 2], values: [1, 2] }, 90).status).toBe("too_little_data");
});

it("names the busiest hour and weekday on local clocks", () => {
  const noise = seededNoise(1);
  const load = seriesOf(
    24 * 28,
    3600,
    (row) => 100 + noise() + (row % 24 === 20 ? 50 : 0) + (row % 168 === 92 ? 400 : 0),
  );
  expect(peaks(load, "UTC")).toMatchObject({ daily: { hour: 20 }, weekly: { weekday: "Thursday" } });
  expect(peaks(load, "Asia/Shanghai")).toMatchObject({ daily: { hour: 4 }, weekly: { weekday: "Friday" } });
});

it("does not take growth for a peak", () => {
  const noise = seededNoise(2);
  const growing = seriesOf(24 * 28, 3600, (row) => 100 + row + noise());
  expect(peaks(growing, "UTC")).toEqual({});
});
