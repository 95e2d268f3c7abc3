import { randomBytes } from "node:crypto";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { channelSchema, openChannel } from "../../../channels/registry.ts";
import { directChat } from "../../../core/chat/address.ts";
import type { Card } from "../../../core/chat/message.ts";
import { DAY_MS, MINUTE_MS } from "../../../core/util/clock.ts";
import { PNG } from "../contract/posting.ts";
import { eventually, need, outgoing, startRig } from "../contract/rig.ts";
import { startGroupRobotEmulator } from "./group-robot-emulator.ts";
import { startSmartRobotEmulator } from "./smart-robot-emulator.ts";

const card: Card = { title: "Disk full", severity: "critical", actions: [{ label: "Ack", command: "/ack 1" }] };
const picture = (bytes: Buffer) => outgoing("", { image: { name: "cpu.png", mediaType: "image/png", bytes, alt: "" } });
const words = (content: string) => ({ msgtype: "text", text: { content } });

describe("a wecom smart robot", { timeout: 60_000 }, () => {
  const start = (options?: Parameters<typeof startRig>[1]) => startRig(startSmartRobotEmulator, options);

  it("names the other program when it is evicted, and asks for a pause before coming back", async () => {
    const rig = await start();
    const rival = await openChannel(channelSchema.parse(rig.emulator.settings), rig.host);
    await rig.failureOf(rival.connect?.(rig.signal, () => {}));
    expect(rig.failures[0]).toMatchObject({
      message: expect.stringContaining("Another program"),
      retryAfterMs: 30_000,
    });
    await rig.connected();
    await rig.hear("back again");
  });

  it("replaces a socket that is open but no longer subscribed", async () => {
    const rig = await start();
    rig.emulator.forgetSubscriber();
    expect(await rig.failureOf(rig.send(outgoing("page")))).toMatchObject({ fault: "unavailable" });
    await eventually(() => rig.send(outgoing("page")));
    expect(rig.emulator.posts).toMatchObject([{ text: "page" }]);
  });

  it("gives up on a subscription that is never answered", async () => {
    const rig = await start({ connect: false, settings: ({ impatientSettings }) => impatientSettings });
    rig.emulator.planned.set("aibot_subscribe", "hang");
    await rig.connect();
    expect(rig.failures[0]).toMatchObject({ message: expect.stringContaining("in time") });
  });

  it("does not blame the secret when WeCom is busy", async () => {
    const rig = await start({ connect: false });
    rig.emulator.planned.set("aibot_subscribe", { errcode: -1, errmsg: "system busy" });
    await rig.connect();
    expect(rig.failures).toMatchObject([{ fault: "unavailable" }]);
  });

  it("prints nothing of what people write", async () => {
    const printers = (["debug", "info", "warn", "error"] as const).map((level) => vi.spyOn(console, level));
    onTestFinished(() => void vi.restoreAllMocks());
    const rig = await start();
    await rig.hear("the password is hunter2");
    expect(JSON.stringify([printers.map(({ mock }) => mock.calls), rig.host.logged])).not.toContain("hunter2");
  });

  it("asks for a message again when it could not be stored", async () => {
    const rig = await start();
    rig.host.beforeStoring = () => Promise.reject(new Error("The database is down"));
    await rig.say("/ack 1");
    const plea = { chat: rig.group, text: expect.stringContaining("send it again") };
    await eventually(() => expect(rig.emulator.posts).toMatchObject([plea]));
  });

  it("still answers a question that is too old to reply to", async () => {
    const rig = await start();
    const { ref } = await rig.hear("why?");
    rig.skip(2 * DAY_MS);
    await rig.send(outgoing("because", { replyTo: ref }));
    expect(rig.emulator.posts).toMatchObject([{ chat: rig.group, text: "because", replyTo: undefined }]);
  });

  it("reaches a person only once they have written to it", async () => {
    const rig = await start();
    const chat = directChat(rig.alice);
    expect((await rig.failureOf(rig.send(outgoing("page"), chat))).message).toContain("has been written to");
    await rig.hear("hi", { chat });
    await rig.send(outgoing("page"), chat);
    expect(rig.emulator.posts).toMatchObject([{ chat, text: "page" }]);
  });

  it("repeats neither the words nor the buttons of a card that is retried", async () => {
    const rig = await start();
    const message = outgoing("db1", { card });
    rig.emulator.planned.set("template_card", { errcode: 846607, errmsg: "too fast" });
    expect(await rig.failureOf(rig.send(message))).toMatchObject({ fault: "rate_limited" });
    rig.emulator.failNextSend("lost_answer");
    expect(await rig.failureOf(rig.send(message))).toMatchObject({ fault: "unknown" });
    expect(await eventually(() => rig.send(message))).toEqual({ ref: message.id });
    expect(rig.emulator.posts).toMatchObject([
      { text: "🔴 Disk full\ndb1", buttons: [] },
      { text: "🔴 Disk full", buttons: ["Ack"] },
    ]);
  });

  it("lets refused buttons fall back to typed commands", async () => {
    const rig = await start();
    const message = outgoing("db1", { card });
    rig.emulator.planned.set("template_card", { errcode: 40058, errmsg: "invalid card" });
    expect(await rig.failureOf(rig.send(message))).toMatchObject({ fault: "markup" });
    await rig.send({ ...message, card: undefined, text: "Ack: /ack 1" });
    expect(rig.emulator.posts.at(-1)).toMatchObject({ text: "Ack: /ack 1" });
  });

  it("uploads an image of several chunks, and knows that a broken upload posted nothing", async () => {
    const rig = await start();
    const bytes = randomBytes(1_200_000);
    rig.emulator.planned.set("aibot_upload_media_finish", "cut");
    expect(await rig.failureOf(rig.send(picture(bytes)))).toMatchObject({ fault: "unavailable" });
    await rig.connected();
    await rig.send(picture(bytes));
    expect(rig.emulator.posts.map(({ image }) => image?.equals(bytes))).toEqual([true]);
  });

  it("hears a screenshot with its caption, and cannot fetch it after five minutes", async () => {
    const rig = await start();
    const msg_item = [words("@值班室 what is this?"), { msgtype: "image", image: rig.emulator.offer(PNG) }];
    rig.emulator.write(rig.group, rig.alice, { msgtype: "mixed", mixed: { msg_item } });
    const file = need((await rig.heard("what is this?")).attachments?.[0], "a file");
    expect(await rig.channel.download?.(file, 1000, rig.signal)).toEqual(PNG);
    rig.skip(6 * MINUTE_MS);
    expect(await rig.failureOf(rig.channel.download?.(file, 1000, rig.signal))).toMatchObject({ fault: "rejected" });
  });

  it("hears speech, quoted words and a quoted file, and keeps a quote out of a command", async () => {
    const rig = await start();
    const write = (body: object) => rig.emulator.write(rig.group, rig.alice, body);
    write({ msgtype: "voice", voice: { content: "is it up" } });
    write({ ...words("@值班室 why?"), quote: words("disk full\non db1") });
    const commands = ["/ack 1", "#1 /note on it", "!note on it", "／ack", "＃１ ／ack", "/db:look orders"];
    for (const command of commands) write({ ...words(`@值班室 ${command}`), quote: words("disk full") });
    write({ ...words("@值班室 /var/log again?"), quote: words("disk full") });
    write({ ...words("@值班室 read it"), quote: { msgtype: "file", file: rig.emulator.offer(PNG) } });
    expect((await rig.heard("read it")).attachments).toMatchObject([{ name: "file" }]);
    const texts = rig.host.received.map(({ text }) => text);
    expect(texts).toEqual([
      "is it up",
      "why?\n\n> disk full\n> on db1",
      ...commands,
      "/var/log again?\n\n> disk full",
      "read it",
    ]);
  });

  it("finds its own mention anywhere, once it knows its name", async () => {
    const rig = await start({ settings: () => ({ bot_name: "Duty (ops)" }) });
    rig.emulator.write(rig.group, rig.alice, words("@bob look @Duty (ops) now"));
    await eventually(() => expect(rig.host.received).toMatchObject([{ text: "@bob look now" }]));
  });
});

describe("a wecom group robot", { timeout: 60_000 }, () => {
  it("never shows the group what was meant for one person", async () => {
    const rig = await startRig(startGroupRobotEmulator);
    const failure = await rig.failureOf(rig.send(outgoing("private"), directChat(rig.bob)));
    expect([failure.fault, rig.emulator.posts]).toEqual(["rejected", []]);
  });

  it("names the limit for an image that is too large", async () => {
    const rig = await startRig(startGroupRobotEmulator);
    expect((await rig.failureOf(rig.send(picture(Buffer.alloc(2_100_000))))).message).toContain("over 2 MB");
  });

  it("has its key redacted, even apart from the address", async () => {
    const rig = await startRig(startGroupRobotEmulator);
    expect(rig.host.secrets).toEqual(rig.emulator.secrets);
  });
});
