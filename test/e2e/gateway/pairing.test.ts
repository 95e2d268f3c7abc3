import { describe, expect, it } from "vitest";
import { alert, alertSourceToml, fire } from "../../support/alerts.ts";
import { type Dutyroom, HOOK_SECRET, startDutyroom } from "../../support/dutyroom.ts";
import { recite } from "../../support/scripts.ts";
import { describeInBothModes } from "../../support/stores.ts";

const commandIn = ({ text }) => /`(\/\w+ \w+)`/.exec(text)?.[1] ?? "";

async function pairChats(room: Dutyroom, host: string, guest: string) {
  return room.ask(commandIn(await room.ask("/pair", { chat: host })), { chat: guest, user: "bob" });
}

describeInBothModes("pairing two chats", (mode) => {
  it("is announced in both, shares the conversation, survives a restart, and ends with /unpair", async () => {
    const room = await startDutyroom({ mode, script: recite });
    await room.ask("before", { chat: "a" });
    await room.ask("own", { chat: "b" });
    expect((await pairChats(room, "a", "b")).text).toContain("bob paired this chat with `hook:a`");
    await room.heard(({ chat, text }) => chat === "a" && text.includes("bob paired this chat with `hook:b`"));
    await room.restart();

    const shared = await room.ask("together", { chat: "b", user: "vera" });
    expect(shared.text).toBe("before, together");
    await room.heard(({ chat, text }) => chat === "a" && text === "**vera (hook)**\n\ntogether");

    await room.ask("/unpair", { chat: "b" });
    await room.ask("after", { chat: "a" });
    expect((await room.ask("peek", { chat: "b", replyTo: shared.id })).text).toBe("own, peek");
    await room.settle();
    expect(JSON.stringify(room.seenIn("b"))).not.toContain("after");
    expect(JSON.stringify(room.seenIn("a"))).not.toContain("peek");
  });
});

describe("a pairing code", () => {
  it("needs an operator at both ends, works once, and expires", async () => {
    const room = await startDutyroom({ script: recite });
    expect((await room.ask("/pair", { user: "vera" })).text).toContain("needs the operator role");
    const command = commandIn(await room.ask("/pair"));
    expect((await room.ask(command, { chat: "b", user: "vera" })).text).toContain("needs the operator role");
    expect((await room.ask(command)).text).toContain("in the other chat");
    const racers = await Promise.all(["b", "c", "d"].map((chat) => room.ask(command.toLowerCase(), { chat })));
    expect(racers.filter(({ text }) => text.includes("paired this chat"))).toHaveLength(1);

    const late = commandIn(await room.ask("/pair"));
    room.clock.advance("11m");
    expect((await room.ask(late, { chat: "e" })).text).toContain("expired");
  });

  it("from a private chat starts a fresh conversation", async () => {
    const room = await startDutyroom({ script: recite });
    await room.ask("my salary", { chat: "@alice" });
    await pairChats(room, "@alice", "team");
    await room.ask("one", { chat: "@alice" });
    expect((await room.ask("two", { chat: "team" })).text).toBe("one, two");
    await room.ask("/unpair", { chat: "team" });
    expect((await room.ask("again", { chat: "@alice" })).text).toBe("my salary, again");
  });

  it("lets the first chat take its conversation away from all the others", async () => {
    const room = await startDutyroom({ script: recite });
    await pairChats(room, "a", "b");
    await pairChats(room, "a", "c");
    await room.ask("/unpair", { chat: "a" });
    await room.ask("ours", { chat: "a" });
    expect((await room.ask("theirs", { chat: "c" })).text).toBe("theirs");
  });
});

describe("/focus", () => {
  it("sends one person's messages to the incident they pick, until they clear it", async () => {
    const room = await startDutyroom({
      script: () => "ok",
      toml: alertSourceToml(["hook:ops"], "investigate = false"),
    });
    await fire(room, alert("DiskFull"));
    await fire(room, alert("HighCpu"));
    await room.heard(({ text }) => text.includes("#2"));
    expect((await room.ask("/focus 9")).text).toMatch(/#1.*#2|#2.*#1/);
    await room.ask("/focus 2");
    expect((await room.ask("why?")).text).toBe("**#2**\n\nok");
    expect((await room.ask("why?", { user: "bob" })).text).toBe("ok");
    await room.ask("/focus off");
    expect((await room.ask("why?")).text).toBe("ok");
  });
});

describe("access", () => {
  it("is granted by the one command that a stranger is given, and can be taken away", async () => {
    const room = await startDutyroom({ script: () => "ok" });
    const command = /`(\/grant .+?)`/.exec((await room.ask("hi", { user: "newbie" })).text)?.[1] ?? "";
    expect((await room.ask(command)).text).toContain("needs the admin role");
    expect((await room.ask("/grant", { user: "root" })).text).toContain(command);
    await room.ask(command, { user: "root", chat: "@root" });
    await room.heard(({ chat, text }) => chat === "ops" && text.includes("you now have the viewer role"));
    expect((await room.ask("hi", { user: "newbie" })).text).toBe("ok");

    await room.ask("/grant hook:newbie none", { user: "root" });
    expect((await room.ask("hi", { user: "newbie" })).text).toContain("do not have access");
    expect((await room.ask("/grant hook:vera admin", { user: "root" })).text).toContain("[people.vera]");
  });

  it("follows a person to an account that they /link in private, and never in a group", async () => {
    const room = await startDutyroom();
    const phone = { chat: "@phone", user: "phone" };
    expect((await room.ask("/link")).text).toContain("only in a direct message");
    const shown = commandIn(await room.ask("/link", { chat: "@alice" }));
    await room.ask(shown, { user: "phone" });
    expect((await room.ask(shown, phone)).text).toContain("wrong, used or expired");

    await room.ask(commandIn(await room.ask("/link", { chat: "@alice" })), phone);
    expect((await room.ask("/whoami", { user: "phone" })).text).toContain("You are alice, with the operator role");
    await room.heard(({ chat, text }) => chat === "@alice" && text.includes("hook:phone"));
    await room.ask("/unlink", phone);
    expect((await room.ask("/whoami", phone)).text).toContain("do not have access");
  });

  it("is not widened by a link: an admin can cut one, and a grant never flows back along it", async () => {
    const room = await startDutyroom({ hook: 'default_role = "viewer"' });
    const direct = (user) => ({ chat: `@${user}`, user });
    const link = async (from, to) => room.ask(commandIn(await room.ask("/link", direct(from))), direct(to));
    const whoIs = async (user) => (await room.ask("/whoami", direct(user))).text;

    await link("alice", "thief");
    await room.ask("/grant hook:thief none", { user: "root" });
    expect((await link("guest", "thief")).text).toContain("shut this account out");
    expect(await whoIs("thief")).toContain("do not have access");

    await link("guest", "victim");
    await room.ask("/grant hook:victim admin", { user: "root" });
    expect([await whoIs("victim"), await whoIs("guest")]).toEqual([
      expect.stringContaining("admin role"),
      expect.stringContaining("viewer role"),
    ]);
    await link("victim", "tablet");
    expect(await whoIs("tablet")).toContain("admin role");
  });

  it("does not let a guest pass for a person in the config", async () => {
    const room = await startDutyroom({ script: ({ lastUserText }) => lastUserText, hook: 'default_role = "viewer"' });
    await room.post("/channels/hook", { id: "1", chat: "ops", user: "m", name: "Alice", text: "hi" }, HOOK_SECRET);
    expect((await room.replyTo("1")).text).toContain("[Alice (hook:m),");
  });
});

describe("language", () => {
  it("follows the channel, in replies and in cards", async () => {
    const zh = await startDutyroom({
      hook: 'language = "zh"',
      toml: alertSourceToml(["hook:ops"], "investigate = false"),
    });
    expect((await zh.ask("／help")).text).toContain("列出命令");
    await fire(zh, alert("DiskFull"));
    expect((await zh.heard(({ kind }) => kind === "alert")).text).toContain("开始于");
  });
});

it("says that a pairing made in an incident's conversation ends with the incident", async () => {
  const room = await startDutyroom({ toml: alertSourceToml(["hook:a"], "investigate = false") });
  await fire(room, alert("DiskFull"));
  await room.heard(({ kind }) => kind === "alert");
  const code = commandIn(await room.ask("#1 /pair", { chat: "a" }));
  expect((await room.ask(code, { chat: "b" })).text).toContain("until #1 is over");
});
