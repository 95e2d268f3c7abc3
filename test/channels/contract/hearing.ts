import { expect, it } from "vitest";
import { directChat } from "../../../core/chat/address.ts";
import type { Said } from "../emulator.ts";
import { PNG } from "./posting.ts";
import { eventually, need, outgoing, settle } from "./rig.ts";
import type { Suite } from "./suite.ts";

export function hearingCases({ start, has, declared }: Suite): void {
  it("hears a direct message, and answers in the same chat", async () => {
    const rig = await start();
    const chat = directChat(rig.alice);
    const text = "磁盘满了吗 🔥 a < b && c > d";
    const { ref } = await rig.say(text, { chat });
    const message = await rig.heard(text);
    expect(message).toMatchObject({ chat, user: rig.alice, addressed: true });
    expect([message.ref, message.thread]).toEqual([ref, undefined]);

    await rig.send(outgoing("yes", { replyTo: ref }), chat);
    expect(rig.emulator.posts).toMatchObject([{ chat, text: expect.stringContaining("yes") }]);
  });

  it("hears a mention in a group, without the mention", async () => {
    const rig = await start();
    expect(await rig.hear("/status", { user: rig.bob })).toMatchObject({
      chat: rig.group,
      user: rig.bob,
      addressed: true,
    });
  });

  it("tells apart two messages with the same words", async () => {
    const rig = await start();
    await rig.say("again");
    await rig.say("again");
    await eventually(() => expect(new Set(rig.stored("again").map(({ id }) => id)).size).toBe(2));
  });

  if (has("unaddressedMessages")) {
    it("marks other talk in a group as not addressed", async () => {
      const rig = await start();
      expect(await rig.hear("lunch?", { mention: false })).toMatchObject({ chat: rig.group, addressed: false });
    });
  }

  if (has("botMessages")) {
    it("drops its own messages and other bots'", async () => {
      const rig = await start();
      await rig.send(outgoing("an answer"));
      await rig.say("an echo", { bot: "self" });
      await rig.say("beep", { bot: "other" });
      await rig.hear("a person");
      await settle();
      expect([...new Set(rig.host.offered.map(({ text }) => text))]).toEqual(["a person"]);
    });
  }

  if (has("threads")) {
    it("hears a message in a thread, and answers there", async () => {
      const rig = await start();
      const thread = need((await rig.say("the topic")).ref, "a ref");
      const message = await rig.hear("more on that", { thread });
      expect(message).toMatchObject({ chat: rig.group, thread });

      await rig.send(outgoing("noted", { replyTo: message.ref }), rig.group, thread);
      expect(rig.emulator.posts).toMatchObject([{ chat: rig.group, thread }]);
    });
  }

  if (declared.capabilities.threads) {
    const card: Said["card"] = { field: ["Host", "db1"], body: "97% of /data is used, a < b" };
    const words = /DiskFull.*(Host: db1.*97% of \/data is used, a < b|97% of \/data is used, a < b.*Host: db1)/s;

    it("reads the message that a thread hangs under, a person's or another bot's card", async () => {
      const rig = await start();
      async function rootOf(text: string, said: Partial<Said>) {
        const thread = need((await rig.say(text, { mention: false, ...said })).ref, "a ref");
        await rig.say("why?", { thread });
        return rig.channel.readThreadRoot?.(rig.to(rig.group, thread), thread, rig.signal);
      }
      expect(await rootOf("磁盘 a < b", { user: rig.bob })).toBe("磁盘 a < b");
      expect(await rootOf("DiskFull", { bot: "other", card })).toMatch(words);
    });

    if (has("quotesIn")) {
      it("passes on the words of another bot's card that is quoted", async () => {
        const rig = await start();
        const { ref: quote } = await rig.say("DiskFull", { mention: false, bot: "other", card });
        await rig.say("why?", { quote });
        await eventually(() => expect(rig.host.received.at(-1)?.text).toMatch(words));
      });
    }
  }

  if (has("quotesIn") && has("receipts")) {
    it("knows which of its messages is quoted", async () => {
      const rig = await start();
      const quote = need((await rig.send(outgoing("disk is full"))).ref, "a receipt");
      expect(await rig.hear("why?", { quote })).toMatchObject({ quoted: quote, addressed: true });
    });
  }

  if (has("quotesOut")) {
    it("quotes the message that it answers", async () => {
      const rig = await start();
      const replyTo = need((await rig.hear("why?")).ref, "a ref");
      await rig.send(outgoing("because", { replyTo }));
      expect(rig.emulator.posts).toMatchObject([{ chat: rig.group, replyTo }]);
    });
  }

  if (declared.capabilities.maxButtons > 0) {
    it.each(["group", "direct chat"])("hears a button in a %s as its command, from whoever pressed", async (place) => {
      const rig = await start();
      const chat = place === "group" ? rig.group : directChat(rig.bob);
      const command = "/approve ".padEnd(64, "a1-");
      const card = {
        title: "Restart api?",
        actions: [
          { label: "Approve", command },
          { label: "Deny", command: "/deny 1" },
        ],
      };
      await rig.hear("restart api", { chat, user: rig.bob, mention: place === "group" });
      for (const part of rig.render({ text: "Waiting for you", card })) await rig.send(part, chat);
      const post = need(
        rig.emulator.posts.find(({ buttons }) => buttons.includes("Approve")),
        "a post with buttons",
      );

      const press = need(rig.emulator.press, "press");
      await press(post, "Approve", rig.bob);
      const pressed = await rig.heard(command);
      expect(pressed).toMatchObject({ chat, user: rig.bob, addressed: true });
      if (has("pressedMessage")) expect(pressed.quoted).toBe(need(post.ref, "a ref"));

      await press(post, "Approve", rig.bob);
      await eventually(() => expect(new Set(rig.stored(command).map(({ id }) => id)).size).toBe(2));
    });
  }

  if (has("attachments")) {
    it.each([
      { name: "screenshot.png", mediaType: "image/png", bytes: PNG },
      { name: "app.log", mediaType: "text/plain", bytes: Buffer.from("错误: disk full\n".repeat(20)) },
    ])("fetches $name afterwards, even after a restart, and within a limit", async (file) => {
      const rig = await start();
      const text = has("captions") ? "look" : "";
      const { attachments = [] } = await rig.hear(text, { chat: directChat(rig.alice), file });
      expect(attachments).toHaveLength(1);

      await rig.reopen();
      const download = (maxBytes: number) =>
        rig.channel.download?.(need(attachments[0], "a file"), maxBytes, rig.signal);
      expect(await download(file.bytes.length)).toEqual(file.bytes);
      expect(await rig.failureOf(download(file.bytes.length - 1))).toMatchObject({ fault: "rejected" });
    });
  }
}
