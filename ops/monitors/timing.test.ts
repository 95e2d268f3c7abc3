import { expect, it } from "vitest";
import { MINUTE_MS } from "../../core/util/clock.ts";
import { expectedAfter } from "./timing.ts";

const weekdays = { cron: "0 3 * * 1-5", timezone: "Europe/Berlin", grace: 30 * MINUTE_MS };

it.each([
  ["the next day", "2026-03-24T02:10:00Z", "2026-03-25T02:30:00.000Z"],
  ["after a weekend on which the clocks changed", "2026-03-27T02:10:00Z", "2026-03-30T01:30:00.000Z"],
  ["the next day, after a call from a host whose clock is ahead", "2026-03-24T01:59:50Z", "2026-03-25T02:30:00.000Z"],
  ["the same day, after a run by hand", "2026-03-24T00:00:00Z", "2026-03-24T02:30:00.000Z"],
])("by a cron line, a call is due %s", (_when, calledAt, dueAt) => {
  expect(expectedAfter(weekdays, new Date(calledAt)).dueAt.toISOString()).toBe(dueAt);
});
