import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { REST } from "@discordjs/rest";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { directChat } from "../../../core/chat/address.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../../core/util/clock.ts";
import { expectCollected } from "../../support/garbage.ts";
import { eventually, need, outgoing, type RigOptions, settle, startRig } from "../contract/rig.ts";
import { startProxy } from "../support/proxy.ts";
import { startDiscordEmulator } from "./emulator.ts";
import { refusal, tooFast } from "./rest.ts";

const start = (options?: RigOptions) => startRig(startDiscordEmulator, options);
type Rig = Awaited<ReturnType<typeof start>>;

const tryToConnect = (rig: Rig) => rig.failureOf(rig.channel.connect?.(rig.signal, () => {}));
const textsHeard = (rig: Rig) => rig.host.received.map(({ text }) => text);
async function leaveForLong(rig: Rig) {
  await rig.reopen();
  rig.emulator.gateway.expireSessions();
}
const card = { title: "Disk full", actions: [{ label: "Ack", command: "/ack 1" }] };

describe("what people pass on in discord", { timeout: 60_000 }, () => {
  it("comes with the words and the file of a person's message that is replied to", async () => {
    const rig = await start();
    const file = { name: "app.log", mediaType: "text/plain", bytes: Buffer.from("lost") };
    const { ref: quote } = await rig.hear("ORA-00060", { mention: false, user: rig.bob, file });
    await rig.say("why?", { quote });
    const { attachments } = await rig.heard("why?\n\n> ORA-00060");
    expect(await rig.channel.download?.(need(attachments?.[0], "a file"), 1000, rig.signal)).toEqual(file.bytes);
    await rig.hear("/ack 1", { quote });
  });
});

describe("discord's logins", { timeout: 60_000 }, () => {
  it("resumes after restarts without logging in, and so hears a direct chat that began meanwhile", async () => {
    const rig = await start();
    for (const text of ["one", "two", "three"]) {
      await rig.reopen();
      await rig.say(text, { chat: directChat(rig.bob), user: rig.bob });
      await rig.connect();
    }
    expect(textsHeard(rig)).toEqual(["one", "two", "three"]);
    expect(rig.emulator.gateway.identifies).toBe(1);
  });

  it("holds a crash loop to a pace that spares half of the day's logins", async () => {
    const rig = await start({ connect: false });
    const { gateway } = rig.emulator;
    gateway.grantsMessageContent = false;
    const endsAtMs = rig.host.clock.now().getTime() + HOUR_MS;
    while (rig.host.clock.now().getTime() < endsAtMs && gateway.identifies < 100) {
      await rig.reopen();
      rig.skip((await tryToConnect(rig)).retryAfterMs ?? 0);
    }
    // Ten at once, then this hour's twenty: 490 in a day.
    expect(gateway.identifies).toBeLessThanOrEqual(30);
    expect(rig.failures[0]).toMatchObject({ message: expect.stringContaining("Message Content Intent") });
    expect(rig.failures[10]).toMatchObject({ fault: "rate_limited" });

    gateway.grantsMessageContent = true;
    rig.skip(3 * MINUTE_MS);
    await rig.connect();
  });

  it("waits for the new day when something else has nearly used up the logins", async () => {
    const rig = await start({ connect: false });
    rig.emulator.state.loginsUsedElsewhere = 960;
    expect(await tryToConnect(rig)).toMatchObject({ fault: "rate_limited", retryAfterMs: HOUR_MS });
    expect(rig.emulator.gateway.identifies).toBe(0);
  });
});

describe("discord's backfill", { timeout: 60_000 }, () => {
  it("leaves alone what was said before it first connected", async () => {
    const rig = await start({ connect: false });
    await rig.say("restart everything");
    await rig.connect();
    await leaveForLong(rig);
    await rig.connect();
    expect(rig.host.offered).toEqual([]);
  });

  it("reads several pages in order, a new thread and the answer to a page, despite a rate limit", async () => {
    const rig = await start();
    const thread = (await rig.send(outgoing("an alert"))).ref;
    await rig.send(outgoing("you are paged"), directChat(rig.bob));
    await leaveForLong(rig);
    const texts = Array.from({ length: 230 }, (_, n) => `message ${n}`);
    for (const text of texts) await rig.say(text);
    await rig.say("why?", { thread });
    await rig.say("/ack 1", { chat: directChat(rig.bob), user: rig.bob });
    rig.emulator.state.historyFaults.push(tooFast(1));
    await rig.connect();
    expect(textsHeard(rig)).toEqual([...texts, "why?", "/ack 1"]);
    expect(rig.stored("why?")).toMatchObject([{ chat: rig.group, thread }]);
    expect(rig.emulator.gateway.identifies).toBe(2);
  });

  it("reads the gap first, though a new message arrives together with the login", async () => {
    const rig = await start();
    await leaveForLong(rig);
    await rig.say("missed");
    rig.skip(HOUR_MS);
    rig.emulator.gateway.afterLogin = () => void rig.say("new");
    await rig.connect();
    await rig.heard("new");
    expect(textsHeard(rig).slice(0, 2)).toEqual(["missed", "new"]);
  });

  it("starts over after a server error, and passes by a channel that it may not read", async () => {
    const rig = await start();
    await rig.send(outgoing("you are paged"), directChat(rig.bob));
    await leaveForLong(rig);
    await rig.say("unreadable");
    await rig.say("here", { chat: directChat(rig.bob), user: rig.bob });
    rig.emulator.state.historyFaults.push({ status: 500 }, refusal(403, 50001, "Missing Access"));
    await rig.connect();
    expect(textsHeard(rig)).toEqual(["here"]);
  });
});

describe("discord's socket", { timeout: 60_000 }, () => {
  it("resumes without a failure when Discord asks for a fresh connection", async () => {
    const rig = await start();
    for (const socket of rig.emulator.server.sockets) socket.send('{"op":7,"d":null}');
    await rig.hear("still there?");
    await eventually(() => expect(rig.emulator.server.visits.filter(({ kind }) => kind === "socket")).toHaveLength(2));
    expect([rig.failures, rig.emulator.gateway.identifies]).toEqual([[], 1]);
  });

  it("survives a frame that makes the SDK throw", async () => {
    const rig = await start();
    for (const socket of rig.emulator.server.sockets) socket.send('{"op":0,"t":"READY"}');
    await rig.hear("still there?");
    expect(rig.host.logged.join()).toContain("malformed frame");
  });

  it("hangs up on a stalled handshake when told to stop", async () => {
    const rig = await start({ connect: false });
    const mute = createServer().listen(0, "127.0.0.1");
    onTestFinished(() => void mute.close());
    await once(mute, "listening");
    rig.emulator.state.gatewayUrl = `ws://127.0.0.1:${(mute.address() as AddressInfo).port}`;
    const stop = new AbortController();
    const connecting = rig.channel.connect?.(stop.signal, () => {});
    const [socket]: Socket[] = await once(mute, "connection");
    socket?.on("error", () => {}).resume();
    stop.abort();
    await connecting;
    await eventually(() => expect(socket?.destroyed).toBe(true));
  });

  it("still names a missing intent behind a proxy", async () => {
    const rig = await start({
      connect: false,
      async settings({ server }) {
        const proxy = await startProxy(server.url);
        onTestFinished(proxy.stop);
        return { proxy: proxy.url };
      },
    });
    rig.emulator.gateway.grantsMessageContent = false;
    expect((await tryToConnect(rig)).message).toContain("Message Content Intent");
  });
});

describe("discord's messages", { timeout: 60_000 }, () => {
  it("lets go of a request once it is answered", async () => {
    const rig = await start({ connect: false });
    const request = vi.spyOn(REST.prototype, "request");
    onTestFinished(() => request.mockRestore());
    await rig.send(outgoing("an alert"));
    const signal = new WeakRef(need(request.mock.lastCall?.[0].signal, "a signal"));
    request.mockClear();
    await expectCollected(signal);
  });

  it("answers a press only once it is stored", async () => {
    const rig = await start();
    const [post] = await rig.post({ text: "", card });
    rig.host.beforeStoring = () => Promise.reject(new Error("The database is down"));
    const press = await rig.emulator.press?.(need(post, "a post"), "Ack", rig.bob);
    await eventually(() => expect(rig.host.offered).not.toEqual([]));
    await settle();
    expect(press?.acknowledged?.()).toBe(false);
    rig.host.beforeStoring = () => {};
    await eventually(() => expect(press?.acknowledged?.()).toBe(true));
    expect(textsHeard(rig)).toContain("/ack 1");
  });

  it("is addressed by its own role or a reply, but not by @everyone, and ignores system messages", async () => {
    const rig = await start();
    const { guild } = rig.emulator;
    guild.addMessage(guild.placeOf(rig.group), guild.alice, { content: "a thread's name", type: 18 });
    await rig.say(`<@&${guild.botRole}> /status`, { mention: false });
    await rig.say("why?", { mention: false, quote: (await rig.send(outgoing("disk full"))).ref });
    await rig.hear(`@everyone <@&${guild.id}>`, { mention: false });
    expect(rig.host.offered).toMatchObject([
      { text: "/status", addressed: true },
      { text: "why?", addressed: true },
      { addressed: false },
    ]);
  });

  it("fetches a file after its first URL has expired", async () => {
    const rig = await start();
    const file = { name: "app.log", mediaType: "text/plain; charset=utf-8", bytes: Buffer.from("disk full") };
    const attachment = need((await rig.hear("look", { file })).attachments?.[0], "a file");
    rig.skip(2 * DAY_MS);
    expect(attachment.mediaType).toBe("text/plain");
    expect(await rig.channel.download?.(attachment, 100, rig.signal)).toEqual(file.bytes);
  });

  it("turns text into a card and back", async () => {
    const rig = await start();
    const { ref } = await rig.send(outgoing("looking"));
    await rig.edit(ref, outgoing("db1", { card }));
    expect(rig.emulator.posts).toMatchObject([{ text: "\nDisk full\ndb1", buttons: ["Ack"] }]);
    await rig.edit(ref, outgoing("over"));
    expect(rig.emulator.posts).toMatchObject([{ text: "over", buttons: [] }]);
  });

  it("names a thread after its card, and replies in the channel once the thread is locked", async () => {
    const rig = await start();
    const { ref } = await rig.send(outgoing("", { card }));
    await rig.send(outgoing("findings"), rig.group, ref);
    const thread = need(rig.emulator.guild.places.at(-1), "a thread");
    expect(thread.name).toBe("Disk full");
    thread.locked = true;
    await rig.send(outgoing("recovered"), rig.group, ref);
    expect(rig.emulator.posts.at(-1)).toMatchObject({ text: "recovered", thread: undefined, replyTo: ref });
  });

  it("replies in place of a thread in a direct chat, and can edit that reply", async () => {
    const rig = await start();
    const chat = directChat(rig.bob);
    const thread = (await rig.send(outgoing("a page"), chat)).ref;
    const { ref = "" } = await rig.send(outgoing("looking"), chat, thread);
    await rig.channel.edit?.(rig.to(chat, thread), ref, outgoing("found it"), rig.signal);
    expect(rig.emulator.posts[1]).toMatchObject({ chat, text: "found it", replyTo: thread });
  });

  it("keeps a fence inside a code block from ending it", async () => {
    const rig = await start({ connect: false });
    expect(rig.render({ text: "~~~\na ``` b\n~~~" })[0]?.text.match(/`{3,}/g)).toEqual(["```", "```"]);
  });
});

it("hears what a forwarded message says, and its file", { timeout: 60_000 }, async () => {
  const rig = await startRig(startDiscordEmulator);
  const { guild } = rig.emulator;
  const file = { name: "app.log", mediaType: "text/plain", bytes: Buffer.from("lost") };
  const forwarded = guild.addMessage(guild.placeOf(rig.group), guild.bob, { content: "ORA-00060", file });
  guild.addMessage(guild.placeOf(directChat(rig.alice)), guild.alice, { content: "", forwarded });
  const { attachments } = await rig.heard("> ORA-00060");
  expect(await rig.channel.download?.(need(attachments?.[0], "a file"), 100, rig.signal)).toEqual(file.bytes);
});
