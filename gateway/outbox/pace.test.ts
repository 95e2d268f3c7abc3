import { expect, it } from "vitest";
import { Pace, type Urgency } from "./pace.ts";

function paced(rates) {
  let nowMs = 1_000_000;
  const pace = new Pace({ now: () => new Date(nowMs) }, rates);
  /** How many calls are let through at this instant. */
  const burst = (chat: string, urgency: Urgency) =>
    Array.from({ length: 100 }, () => pace.take(chat, urgency)).filter((waitMs) => waitMs === 0).length;
  return { pace, burst, pass: (ms: number) => (nowMs += ms) };
}

it("keeps part of a chat's rate for pages, however much chatter comes first", () => {
  const { burst } = paced({ chatRate: { count: 20, perMs: 60_000 } });
  expect([burst("a", "message"), burst("a", "page"), burst("b", "message")]).toEqual([16, 4, 16]);
});

it("keeps part of the account's rate for pages in any chat", () => {
  const { burst } = paced({ chatRate: { count: 20, perMs: 1000 }, accountRate: { count: 10, perMs: 1000 } });
  expect([burst("a", "message"), burst("b", "message"), burst("c", "page")]).toEqual([8, 0, 2]);
});

it("leaves room for answers, however many are being streamed", () => {
  const { burst } = paced({ accountRate: { count: 50, perMs: 60_000 } });
  expect([burst("a", "draft"), burst("b", "draft"), burst("c", "message"), burst("d", "page")]).toEqual([
    25, 0, 15, 10,
  ]);
});

it("says how long to wait, and lets the call through then", () => {
  const { pace, burst, pass } = paced({ chatRate: { count: 5, perMs: 1000 } });
  burst("a", "message");
  const waitMs = pace.take("a", "message");
  pass(waitMs - 1);
  expect(pace.take("a", "message")).toBe(1);
  pass(1);
  expect([waitMs >= 1000, pace.take("a", "message")]).toEqual([true, 0]);
});

it("holds even a page for as long as the platform asked, in that chat only", () => {
  const { pace, pass } = paced({});
  pace.pause("a", 3000);
  expect([pace.take("a", "page"), pace.take("b", "page")]).toEqual([3000, 0]);
  pass(3000);
  expect(pace.take("a", "page")).toBe(0);
});

it("waits no longer than its rate or pause says when the clock is set back", () => {
  let now = new Date("2030-01-02T00:00:00Z");
  const pace = new Pace({ now: () => now }, { chatRate: { count: 1, perMs: 3000 } });
  pace.take("rated", "page");
  pace.pause("paused", 5000);
  now = new Date("2030-01-01T00:00:00Z");
  expect([pace.take("rated", "page"), pace.take("paused", "page")]).toEqual([3100, 5000]);
});
