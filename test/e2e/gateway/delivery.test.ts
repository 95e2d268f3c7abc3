import { expect, it } from "vitest";
import { alert, alertSourceToml, fire } from "../../support/alerts.ts";
import { startDutyroom } from "../../support/dutyroom.ts";
import { echo } from "../../support/scripts.ts";
import { describeInBothModes } from "../../support/stores.ts";

describeInBothModes("delivery", (mode) => {
  it("retries under one id and in order, while other chats carry on", async () => {
    const room = await startDutyroom({ mode, script: echo });
    room.receiver.respond = ({ chat }) => (chat === "down" ? { status: 503, headers: { "retry-after": "600" } } : 200);
    await room.ask("one", { chat: "down" });
    const two = await room.say("two", { chat: "down" });
    await room.ask("unaffected", { chat: "up" });
    expect(room.seenIn("down")).toHaveLength(1);

    room.receiver.respond = () => 200;
    room.clock.advance("11m");
    await room.replyTo(two);
    const [first, again, second] = room.seenIn("down");
    expect([again, second?.text]).toEqual([first, "two"]);
  });

  it("keeps a refused message with the reason, sends the next, and can retry it later", async () => {
    const room = await startDutyroom({ mode, script: echo });
    room.receiver.respond = ({ text }) => (text === "unwanted" ? 400 : 200);
    const refused = await room.ask("unwanted");
    await room.ask("fine");
    const kept = (await room.api("/api/deliveries")).items;
    expect(kept).toMatchObject([
      { id: refused.id, state: "failed", text: "unwanted", error: expect.stringContaining("400") },
    ]);
    expect((await room.ask("/status")).text).toContain("Undelivered messages: 1");

    room.receiver.respond = () => 200;
    await room.api(`/api/deliveries/${refused.id}/retry`, {});
    await room.settle();
    expect(room.seenIn("ops").at(-1)).toEqual(refused);
    expect((await room.api("/api/deliveries")).items).toEqual([]);
  });

  it("gives up on a receiver that stays down, and keeps the message", async () => {
    const room = await startDutyroom({ mode, script: echo });
    room.receiver.respond = () => 429;
    const { id } = await room.ask("hello");
    await expect.poll(() => room.seenIn("ops").length).toBeGreaterThan(1);
    room.clock.advance("7h");
    await expect.poll(async () => (await room.api("/api/deliveries")).items).toMatchObject([{ id, state: "failed" }]);
  });

  it("splits a long answer into parts with ids of their own, and resumes at the part that failed", async () => {
    const words = Array.from({ length: 60 }, (_, n) => `word${n}`);
    const room = await startDutyroom({
      mode,
      script: () => words.join(" "),
      hook: "capabilities = { max_text = 100 }",
    });
    room.receiver.respond = () => (room.receiver.received.length === 2 ? 500 : 200);
    const id = await room.say("go");
    await room.settle();
    const [first, failed, ...rest] = room.seenIn("ops");
    expect(rest[0]).toEqual(failed);
    const parts = [first, ...rest];
    expect(
      parts
        .map(({ text }) => text)
        .join(" ")
        .split(/\s+/),
    ).toEqual(words);
    expect(Math.max(...parts.map(({ text }) => text.length))).toBeLessThanOrEqual(100);
    expect(new Set(parts.map((part) => part.id)).size).toBe(parts.length);
    expect(parts.map(({ replyTo }) => replyTo)).toEqual([id, ...rest.map(() => undefined)]);
  });
});

it("lets another incident's page past one that the receiver chokes on, and tells an admin of one that is lost", async () => {
  const room = await startDutyroom({ toml: alertSourceToml(["hook:ops"], "investigate = false") });
  room.receiver.respond = ({ text, kind }) => (kind === "alert" && text.includes("Choker") ? 500 : 200);
  await fire(room, alert("Choker"));
  await expect.poll(() => room.seenIn("ops").length).toBeGreaterThan(1);
  await fire(room, alert("Urgent"));
  room.clock.advance("2m");
  await room.heard(({ text }) => text.includes("Urgent"));
  room.clock.advance("7h");
  expect((await room.heard(({ chat }) => chat === "@root")).text).toMatch(/hook:ops.*may not have received.*Choker/);
});
