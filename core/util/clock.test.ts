import { expect, it } from "vitest";
import { backoffMs, formatDuration, formatTime, later, parseDuration } from "./clock.ts";

it.each([
  ["250ms", 250],
  ["1h 30M", 5_400_000],
  ["1.5s", 1500],
  ["1w", 604_800_000],
])("reads %s as %d ms", (text, ms) => expect(parseDuration(text)).toBe(ms));

it.each(["", "30", "-5s", "5 minutes", "s"])("does not take %j for a duration", (text) => {
  expect(parseDuration(text)).toBeUndefined();
});

it.each([
  [-5, "0ms"],
  [999, "999ms"],
  [7_509_000, "2h 5m"],
  [86_460_000, "1d"],
])("says %d ms as %s", (ms, text) => expect(formatDuration(ms)).toBe(text));

it("shows a time with its zone", () => {
  const time = later(new Date("2026-03-01T01:00:00Z"), 1_800_000);
  expect(formatTime(time, "Asia/Shanghai")).toBe("2026-03-01 09:30 GMT+8");
  expect(formatTime(time, "UTC")).toBe("2026-03-01 01:30 UTC");
});

it.each([
  [1, 1000],
  [3, 4000],
  [5000, 60_000],
])("waits a little under the full backoff on attempt %d", (attempt, fullMs) => {
  const ms = backoffMs(attempt, 1000, 60_000);
  expect(ms).toBeGreaterThanOrEqual(fullMs * 0.8);
  expect(ms).toBeLessThanOrEqual(fullMs);
});
