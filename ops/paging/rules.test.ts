import fc from "fast-check";
import { expect, it } from "vitest";
import { LADDER_WAYS, ladderSchema, usableRungs, writeLadder } from "./ladder.ts";
import { isQuiet, rulesSchema } from "./rules.ts";

const configOf = (rules) => ({
  incidents: { timezone: "UTC" },
  paging_rules: Object.fromEntries(Object.entries(rules).map(([id, written]) => [id, rulesSchema.parse(written)])),
});

it("reads back any ladder that it writes", () => {
  const rung = fc.record({ way: fc.constantFrom(...LADDER_WAYS), seconds: fc.nat(3599) });
  const readsBack = fc.property(fc.array(rung, { minLength: 1, maxLength: 12 }), (rungs) => {
    const ladder = rungs
      .map(({ way, seconds }) => ({ way, afterMs: seconds * 1000 }))
      .sort((a, b) => a.afterMs - b.afterMs);
    expect(ladderSchema.parse(writeLadder(ladder))).toEqual(ladder);
  });
  fc.assert(readsBack, { seed: 18 });
});

it.each([
  [["chat", "pigeon"], "must be one of"],
  [["call after soon"], "must be one of"],
  [["sms after 3m", "call after 1m"], "must not come sooner"],
  [[], "at least one"],
])("refuses the ladder %j", (written, words) => {
  expect(ladderSchema.safeParse(written).error?.message).toContain(words);
});

it("does not keep somebody who has only a phone waiting for the chat's turn", () => {
  const ladder = ladderSchema.parse(["chat", "sms after 1m", "call after 3m"]);
  expect(writeLadder(usableRungs(ladder, (way) => way !== "chat"))).toEqual(["sms", "call after 2m"]);
  expect(writeLadder(usableRungs(ladder, (way) => way !== "sms"))).toEqual(["chat", "call after 3m"]);
});

it.each([
  ["2025-09-26T10:00+08:00", false, "a Friday morning"],
  ["2025-09-26T18:00+08:00", true, "the end of the day"],
  ["2025-09-27T10:00+08:00", true, "a Saturday"],
  ["2025-09-28T10:00+08:00", false, "a Sunday that is made up"],
  ["2025-10-02T10:00+08:00", true, "a holiday"],
])("at %s, that a warning waits is %s: %s", (time, waits) => {
  const config = configOf({ default: { timezone: "Asia/Shanghai", working_hours: "09:00-18:00", holidays: "CN" } });
  const quiet = (severity) => isQuiet(config, "alice", severity, new Date(time));
  expect([quiet("warning"), quiet("critical")]).toEqual([waits, false]);
});

it("counts a night's hours to the day on which they began, and lets a person do without everybody's", () => {
  const config = configOf({ default: { working_hours: "22:00-06:00" }, bob: { working_hours: "none" } });
  const quiet = (person, time) => isQuiet(config, person, "warning", new Date(time));
  const [saturday, monday] = ["2025-09-27T03:00Z", "2025-09-29T03:00Z"];
  expect([quiet("alice", saturday), quiet("alice", monday), quiet("bob", monday)]).toEqual([false, true, false]);
});
