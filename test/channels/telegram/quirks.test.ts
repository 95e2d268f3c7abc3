import { describe, expect, it } from "vitest";
import { channelSchema, openChannel } from "../../../channels/registry.ts";
import { directChat } from "../../../core/chat/address.ts";
import { PNG } from "../contract/posting.ts";
import { eventually, need, outgoing, startRig } from "../contract/rig.ts";
import { telegramEmulator } from "./emulator.ts";

const polling = telegramEmulator("polling");
const webhook = telegramEmulator("webhook");
const impatient = { settings: ({ impatientSettings }) => impatientSettings };
const unmentioned = { mention: false };
const image = { name: 'cpu "db1"\r\n.png', mediaType: "image/png", bytes: PNG, alt: "CPU <db1>" };

const failsWith = (rig, words: string) =>
  eventually(() => expect(rig.failures.map(({ message }) => message).join("\n")).toContain(words));

describe("hearing on Telegram", { timeout: 60_000 }, () => {
  it.each([
    ["/stop@Duty_bot", "/stop", true],
    ["/ack@duty_BOT 12", "/ack 12", true],
    ["#12 /ack@duty_bot", "#12 /ack", true],
    ["/stop", "/stop", false],
    ["/start@Duty_bot", "/help", true],
    ["🔥🔥 @duty_bot, why? @Duty_bot", "🔥🔥 why?", true],
    ["@Duty_bot2 me@Duty_bot", "@Duty_bot2 me@Duty_bot", false],
    ["@Duty_bot what is /stop@other_bot", "what is /stop@other_bot", true],
  ])("reads %j as %j", async (typed, text, addressed) => {
    const rig = await startRig(polling);
    await rig.say(typed, unmentioned);
    expect(await rig.heard(text)).toMatchObject({ addressed, userName: "Alice" });
  });

  it.each([
    ["polling", polling],
    ["webhook", webhook],
  ])("drops and confirms commands meant for another bot, by %s", async (_mode, emulator) => {
    const rig = await startRig(emulator);
    const { ref: quote } = await rig.send(outgoing("an alert"));
    const deliveries = [
      await rig.say("/stop@other_bot", unmentioned),
      await rig.say("/ack@Duty_bot2 12", { ...unmentioned, quote }),
      await rig.say("/stop@other_bot", { mention: true }),
      await rig.say("/stop@other_bot", { chat: directChat(rig.alice) }),
    ];
    await eventually(() => expect(deliveries.filter(({ acknowledged }) => !acknowledged?.())).toEqual([]));
    expect(rig.host.offered).toEqual([]);
  });

  it("ignores what a channel wrote, and a message with no words or file", async () => {
    const rig = await startRig(polling);
    const { queue, messageOf } = rig.emulator;
    queue.push({ message: { ...messageOf(rig.said("/approve 1")), sender_chat: { id: -100 } } });
    queue.push({ message: { ...messageOf(rig.said("")), text: undefined, sticker: {} } });
    await rig.hear("a person");
    expect(rig.host.offered).toHaveLength(1);
  });

  it("passes on the words and the file of a person's message that is replied to, except with a command", async () => {
    const rig = await startRig(polling);
    const { queue, messageOf } = rig.emulator;
    const reply_to_message = { ...messageOf(rig.said("ORA-00060", unmentioned)), document: { file_id: "f1" } };
    for (const text of ["why?", "/ack 1"]) queue.push({ message: { ...messageOf(rig.said(text)), reply_to_message } });
    expect(await rig.heard("why?\n\n> ORA-00060")).toMatchObject({ attachments: [{ handle: "f1" }] });
    await rig.heard("/ack 1");
  });

  it.each(["voice", "audio", "video", "video_note"])("lets the agent say that it cannot read a %s", async (kind) => {
    const rig = await startRig(polling);
    const { queue, messageOf } = rig.emulator;
    const message = messageOf(rig.said("", { chat: directChat(rig.alice) }));
    queue.push({ message: { ...message, text: undefined, [kind]: { file_id: "f1" } } });
    const file = need((await rig.heard("")).attachments?.[0], "a file");
    expect((await rig.failureOf(rig.channel.download?.(file, 1000, rig.signal))).message).toContain("as text");
  });

  it("takes neither a topic for a quote, nor a chain of replies for a topic", async () => {
    const rig = await startRig(polling);
    const inTopic = await rig.hear("lunch?", { ...unmentioned, thread: "40" });
    expect(inTopic).toMatchObject({ thread: "40", quoted: undefined, addressed: false });
    const reply = await rig.hear("yes", { ...unmentioned, quote: "41" });
    expect(reply).toMatchObject({ thread: undefined, quoted: "41", addressed: false });
  });

  it("stops a button's spinner only once the press is stored", async () => {
    const rig = await startRig(polling);
    const [post] = await rig.post({ text: "", card: { title: "Go?", actions: [{ label: "No", command: "/deny 1" }] } });
    rig.host.beforeStoring = () => Promise.reject(new Error("The database is down"));
    await rig.emulator.press?.(need(post, "a post"), "No", rig.bob);
    await eventually(() => expect(rig.host.offered.length).toBeGreaterThan(1));
    expect(rig.emulator.spinning.size).toBe(1);
    rig.host.beforeStoring = () => {};
    await eventually(() => expect(rig.emulator.spinning.size).toBe(0));
  });

  it("says how to turn privacy mode off", async () => {
    const rig = await startRig(polling, { connect: false });
    rig.emulator.bot.can_read_all_group_messages = false;
    await rig.connect();
    expect(rig.host.logged.join()).toContain("/setprivacy");
  });
});

describe("Telegram's connection", { timeout: 60_000 }, () => {
  it("still hears when ids start again lower after a quiet time", async () => {
    const rig = await startRig(polling, impatient);
    const { acknowledged } = await rig.say("before");
    await eventually(() => expect(acknowledged?.()).toBe(true));
    const polls = rig.emulator.queue.polls();
    await eventually(() => expect(rig.emulator.queue.polls()).toBeGreaterThan(polls));
    rig.emulator.queue.restartIdsAt(5);
    expect(await rig.hear("after")).toMatchObject({ id: `${rig.emulator.bot.id}:5` });
  });

  it("names another program that polls with the same token", async () => {
    const rig = await startRig(polling);
    await eventually(() => expect(rig.emulator.queue.polls()).toBe(2));
    await rig.emulator.queue.methods.getUpdates({});
    await failsWith(rig, "stop the other program");
  });

  it("leaves another installation's webhook in place", async () => {
    const rig = await startRig(polling, { connect: false });
    const { setWebhook, getWebhookInfo } = rig.emulator.queue.methods;
    setWebhook({ url: rig.callbackUrl });
    await expect(rig.channel.connect?.(rig.signal, () => {})).rejects.toThrow("deleteWebhook");
    expect(getWebhookInfo()).toMatchObject({ body: { result: { url: rig.callbackUrl } } });
  });

  it("removes its own webhook on changing to polling", async () => {
    const rig = await startRig(webhook);
    await rig.disconnect();
    const channel = await openChannel(channelSchema.parse({ ...rig.emulator.settings, mode: "polling" }), rig.host);
    const opened = new AbortController();
    await channel.connect?.(opened.signal, () => opened.abort());
    expect(rig.emulator.queue.polls()).toBe(1);
  });

  it("reports a webhook that was taken away, and registers it again", async () => {
    const rig = await startRig(webhook, impatient);
    rig.emulator.queue.methods.deleteWebhook();
    await rig.hear("still there?");
    await failsWith(rig, "Another program changed");
  });

  it("reports that Telegram's deliveries fail", async () => {
    const rig = await startRig(webhook, impatient);
    rig.host.beforeStoring = () => Promise.reject(new Error("The database is down"));
    await rig.say("hello");
    await failsWith(rig, "Telegram cannot deliver (Wrong response from the webhook: 500)");
  });

  it("names what a webhook lacks", async () => {
    const rig = await startRig(webhook, { connect: false, settings: () => ({ secret_token: "has spaces" }) });
    const connect = () => rig.channel.connect?.(rig.signal, () => {});
    await expect(connect()).rejects.toThrow("write secret_token with");
    rig.host.callbackUrl = undefined;
    await expect(connect()).rejects.toThrow("server.public_url");
  });

  it("keeps the token out of the error when something else answers", async () => {
    const rig = await startRig(polling, { connect: false, settings: ({ server }) => ({ api_url: server.url }) });
    expect((await rig.failureOf(rig.send(outgoing("hello")))).message).toContain("check api_url");
  });
});

describe("posting on Telegram", { timeout: 60_000 }, () => {
  it("draws a card with its buttons two to a row, and edits between text and card", async () => {
    const rig = await startRig(polling);
    const actions = ["Ack", "Silence", "Resolve"].map((label) => ({ label, command: `/${label} 1` }));
    const card = { title: "Disk full", severity: "critical" as const, fields: [{ label: "Host", value: "db1" }] };
    const { ref } = await rig.send(outgoing("looking"));
    await rig.edit(ref, outgoing("Since noon", { card: { ...card, actions } }));
    expect(rig.emulator.posts).toMatchObject([
      {
        text: "🔴 Disk full\n\nHost: db1\n\nSince noon",
        keyboard: [[{ text: "Ack" }, { text: "Silence" }], [{ text: "Resolve" }]],
      },
    ]);
    await rig.edit(ref, outgoing("over"));
    expect(rig.emulator.posts).toMatchObject([{ text: "over", buttons: [] }]);
  });

  it("keeps commands and paths fit to copy, and shows an address that Telegram would not link", async () => {
    const rig = await startRig(polling);
    const text = "/ack 12 /var/log [graph](http://grafana:3000/d) [docs](https://d.example/?a=1&b=2)";
    expect(await rig.post({ text })).toMatchObject([
      {
        text: "/ack 12 /var/log graph (http://grafana:3000/d) docs",
        buttons: [],
        links: expect.arrayContaining(["https://d.example/?a=1&b=2"]),
      },
    ]);
  });

  it("asks for plain text when the markup is refused", async () => {
    const rig = await startRig(polling);
    expect(await rig.failureOf(rig.send(outgoing("<b>open")))).toMatchObject({ fault: "markup" });
  });

  it("keeps the quote on an image, whatever the image is called", async () => {
    const rig = await startRig(polling);
    const { ref: replyTo } = await rig.hear("chart?");
    await rig.send(outgoing("", { image, replyTo }));
    expect(rig.emulator.posts).toMatchObject([{ image: PNG, text: "CPU <db1>", replyTo }]);
  });

  it("gives up a stalled upload when told to", async () => {
    const rig = await startRig(polling);
    rig.emulator.failNextSend("stall");
    const sending = rig.channel.send(rig.to(), outgoing("", { image }), AbortSignal.timeout(200));
    expect(await rig.failureOf(sending)).toMatchObject({ fault: "unknown" });
  });

  it.each(["1", "99"])("posts to the group itself for topic %s, which is General or gone", async (thread) => {
    const rig = await startRig(polling);
    await rig.send(outgoing("findings", { replyTo: "404" }), rig.group, thread);
    expect(rig.emulator.posts).toMatchObject([{ chat: rig.group, thread: undefined }]);
  });

  it("follows a group that became a supergroup, and says what to change", async () => {
    const rig = await startRig(polling);
    rig.emulator.chats.moved.set("-42", rig.group);
    expect(await rig.send(outgoing("a page"), "-42")).toEqual({});
    expect(rig.emulator.posts).toMatchObject([{ chat: rig.group, text: "a page" }]);
    expect(rig.host.reported).toMatchObject([{ message: expect.stringContaining(rig.group) }]);
  });
});
