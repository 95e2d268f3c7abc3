import { expect, it } from "vitest";
import { ChannelError, type ChannelFault } from "../../core/chat/channel.ts";
import { DAY_MS, HOUR_MS } from "../../core/util/clock.ts";
import { afterFailure } from "./retry.ts";

const now = new Date("2030-01-01T00:00:00Z");
const fresh = {
  page: false,
  live: false,
  endings: null,
  plain: false,
  attempts: 0,
  unclearAttempts: 0,
  failingSince: null,
};

/** Fails a delivery until it leaves the queue, or fifty times. */
function failRepeatedly(fault: ChannelFault, { page = false, safeToResend = false } = {}) {
  let delivery = { ...fresh, page, state: "pending" };
  let tries = 0;
  for (; delivery.state === "pending" && tries < 50; tries++) {
    const policy = { now, giveUpAfterMs: HOUR_MS, safeToResend };
    delivery = { ...delivery, ...afterFailure(delivery, new ChannelError(fault, "no"), policy) };
  }
  return [delivery.state, tries];
}

it("risks few doubles where an outcome is unknown, and more for a page", () => {
  expect(failRepeatedly("unknown")).toEqual(["unknown", 2]);
  expect(failRepeatedly("unknown", { page: true })).toEqual(["unknown", 5]);
  expect(failRepeatedly("unknown", { safeToResend: true })).toEqual(["pending", 50]);
});

it("keeps a message waiting while credentials or quota are the trouble", () => {
  expect([failRepeatedly("credentials"), failRepeatedly("quota")]).toEqual([
    ["pending", 50],
    ["pending", 50],
  ]);
});

it("tries refused markup once more as plain text, and a rejected message never again", () => {
  expect([failRepeatedly("markup"), failRepeatedly("rejected")]).toEqual([
    ["failed", 2],
    ["failed", 1],
  ]);
});

it("keeps trying a page whose refusal has an unknown code, and talk only a little", () => {
  expect([failRepeatedly("unrecognised", { page: true }), failRepeatedly("unrecognised")]).toEqual([
    ["pending", 50],
    ["failed", 3],
  ]);
});

it("gives up on an unknown code in the end, except for a live page", () => {
  const old = { ...fresh, page: true, failingSince: new Date(now.getTime() - DAY_MS) };
  const policy = { now, giveUpAfterMs: HOUR_MS, safeToResend: true };
  const states = [old, { ...old, endings: {} }, { ...old, live: true }].map(
    (page) => afterFailure(page, new ChannelError("unrecognised", "no"), policy).state,
  );
  expect(states).toEqual(["failed", "failed", "pending"]);
});

it("waits as long as Retry-After says, up to an hour, and never not at all", () => {
  const dueAfter = (retryAfterMs: number) =>
    afterFailure(fresh, new ChannelError("rate_limited", "slow down", { retryAfterMs }), {
      now,
      giveUpAfterMs: DAY_MS,
      safeToResend: true,
    }).dueAt;
  expect([dueAfter(7000), dueAfter(365 * DAY_MS)]).toEqual([
    new Date("2030-01-01T00:00:07Z"),
    new Date("2030-01-01T01:00:00Z"),
  ]);
  expect(dueAfter(0)?.getTime()).toBeGreaterThan(now.getTime());
});
