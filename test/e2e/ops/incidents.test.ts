import { describe, expect, it } from "vitest";
import { alert, alertSourceToml, fire } from "../../support/alerts.ts";
import { startDutyroom } from "../../support/dutyroom.ts";
import { gate } from "../../support/gate.ts";
import { describeInBothModes } from "../../support/stores.ts";

const toml = alertSourceToml(["hook:ops"]);

describeInBothModes("an incident", (mode) => {
  it("is posted without waiting for the model, and takes questions while it is investigated", async () => {
    const investigation = gate();
    const room = await startDutyroom({
      mode,
      toml,
      script: ({ lastUserText }) =>
        lastUserText.endsWith("status?") ? "Looking." : investigation.opened.then(() => "A full disk."),
    });
    await fire(room, alert("DiskFull", { instance: "db-1" }));
    const card = await room.heard(({ kind }) => kind === "alert");
    expect(card.text).toMatch(/#1 DiskFull.*critical.*db-1/s);
    expect((await room.ask("status?")).text).toBe("**#1**\n\nLooking.");
    investigation.open();
    expect((await room.heard(({ kind }) => kind === "findings")).text).toContain("A full disk.");
  });

  it("is announced once, and each of its alerts recovers once, however often the sender repeats itself", async () => {
    const room = await startDutyroom({ mode, toml: alertSourceToml(["hook:ops"], "investigate = false") });
    const startsAt = new Date(Date.now() - 5 * 60_000).toISOString();
    const [a, b] = ["a", "b"].map((instance) => alert("Down", { instance }, { startsAt }));
    const ended = (firing) => ({ ...firing, status: "resolved", endsAt: new Date().toISOString() });
    await Promise.all([fire(room, a, b), fire(room, a, b)]);
    await fire(room, ended(a), b);
    await fire(room, ended(alert("NeverSeen")));
    await room.settle();
    expect((await room.api("/api/incidents")).items).toMatchObject([
      { id: 1, severity: "critical", status: "open", alertCount: 2 },
    ]);

    await fire(room, ended(a), ended(b));
    await fire(room, ended(a), ended(b));
    await room.settle();
    expect(room.seenIn("ops").map(({ kind }) => kind)).toEqual(["alert", "recovery", "recovery"]);
    expect(room.seenIn("ops")[1]?.text).toMatch(/1 of 2 firing.*Recovered after 5m.*instance=a/s);
    expect(room.seenIn("ops")[2]?.text).toMatch(/Recovered: #1 Down.*5m/s);
  });
});

describe("with several incidents open in a chat", () => {
  it("goes by the number, the quote or the thread, and otherwise keeps to the chat's own conversation", async () => {
    const room = await startDutyroom({
      toml: alertSourceToml(["hook:ops"], "investigate = false"),
      script: ({ turns }) => `about ${/DiskFull|HighCpu|deploys/.exec(JSON.stringify(turns))}`,
    });
    await room.ask("let us talk deploys");
    await fire(room, alert("DiskFull"));
    await fire(room, alert("HighCpu"));
    const second = await room.heard(({ text }) => text.includes("#2 HighCpu"));

    expect((await room.ask("#1 why?")).text).toBe("**#1**\n\nabout DiskFull");
    expect((await room.ask("what of #2?")).text).toContain("about HighCpu");
    expect((await room.ask("why?", { replyTo: second.id })).text).toContain("about HighCpu");
    expect((await room.ask("why?", { thread: second.id })).text).toContain("about HighCpu");
    expect((await room.ask("#1 and this?", { replyTo: second.id })).text).toContain("about DiskFull");
    expect((await room.ask("and PR #77?")).text).toBe("about deploys");
  });
});

describe("a client that speaks in an incident", () => {
  it("need not repeat its number in a command", async () => {
    const room = await startDutyroom({ toml });
    await fire(room, alert("DiskFull"));
    await room.heard(({ kind }) => kind === "alert");
    expect((await room.api("/api/messages", { text: "/ack", incident: 1 })).text).toContain("acknowledged #1");
  });
});

describe("when the model is dead", () => {
  it("still posts the alert, and says that no model was used", async () => {
    const room = await startDutyroom({ toml, script: () => ({ status: 401, error: "Key revoked" }) });
    await fire(room, alert("DiskFull"));
    expect((await room.heard(({ kind }) => kind === "findings")).text).toMatch(/No model was used.*Key revoked/s);
    expect(room.seenIn("ops")[0]?.kind).toBe("alert");
  });
});

describe("an incident's chats", () => {
  it("hear neither a paged person's private words nor a viewer from elsewhere", async () => {
    const room = await startDutyroom({
      toml: alertSourceToml(["hook:ops", "person:alice"], "investigate = false"),
      script: () => "Noted.",
    });
    await fire(room, alert("DiskFull"));
    await room.heard(({ chat }) => chat === "@alice");
    await room.ask("a private matter", { chat: "@alice" });
    await room.ask("#1 priority is lunch", { chat: "lobby", user: "vera" });
    await room.ask("#1 from an operator", { chat: "lobby", user: "bob" });
    await room.settle();
    expect(
      room
        .seenIn("ops")
        .slice(1)
        .map(({ text }) => text),
    ).toEqual([expect.stringContaining("from an operator"), expect.stringContaining("Noted.")]);
  });
});
