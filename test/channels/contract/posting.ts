import { expect, it } from "vitest";
import { directChat } from "../../../core/chat/address.ts";
import type { Rate } from "../../../core/chat/capabilities.ts";
import type { Card } from "../../../core/chat/message.ts";
import type { Post } from "../emulator.ts";
import { need, outgoing } from "./rig.ts";
import type { Suite } from "./suite.ts";

export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

export const wordsOf = (posts: Post[]): string => posts.map(({ text }) => text).join("\n");

const alert: Card = {
  title: "磁盘 almost full",
  severity: "critical",
  fields: [{ label: "Host", value: "db1" }],
  table: { columns: ["Mount", "Used"], rows: [["data", "97%"]] },
  actions: [{ label: "Acknowledge", command: "/ack 12", style: "primary" }],
};

export function postingCases({ start, has, declared: { capabilities } }: Suite): void {
  it("posts to a group, and notifies nobody", async () => {
    const rig = await start();
    const { ref } = await rig.send(outgoing("all clear 一切正常"));
    const text = expect.stringContaining("all clear 一切正常");
    expect(rig.emulator.posts).toMatchObject([{ chat: rig.group, text, pinged: [] }]);
    expect(ref).toBe(has("receipts") ? need(rig.emulator.posts[0]?.ref, "a ref") : undefined);
  });

  it("shows all of a card, natively or not", async () => {
    const posts = await (await start()).post({ text: "Since noon", card: alert });
    for (const words of ["磁盘 almost full", "Host", "db1", "data", "97%", "Since noon"]) {
      expect(wordsOf(posts)).toContain(words);
    }
    expect(posts.flatMap(({ buttons }) => buttons)).toEqual(capabilities.maxButtons > 0 ? ["Acknowledge"] : []);
    if (capabilities.maxButtons === 0) expect(wordsOf(posts)).toContain("/ack 12");
  });

  if (capabilities.cards === "native") {
    it("posts a card that is only a title", async () => {
      const rig = await start();
      await rig.send(outgoing("", { card: { title: "Recovered" } }));
      expect(wordsOf(rig.emulator.posts)).toContain("Recovered");
    });
  }

  if (capabilities.directMessages) {
    it("starts a direct chat", async () => {
      const rig = await start();
      await rig.send(outgoing("you are on call"), directChat(rig.bob));
      expect(rig.emulator.posts).toMatchObject([{ chat: directChat(rig.bob) }]);
    });
  }

  if (capabilities.threads) {
    it("opens a thread under its own message", async () => {
      const rig = await start();
      const thread = need((await rig.send(outgoing("an alert"))).ref, "a receipt");
      await rig.send(outgoing("findings"), rig.group, thread);
      await rig.send(outgoing("recovered"), rig.group, thread);
      expect(rig.emulator.posts.slice(1)).toMatchObject(Array(2).fill({ chat: rig.group, thread }));
    });
  }

  if (capabilities.mentions) {
    it.each([{ card: undefined }, { card: alert }])(
      "notifies the person meant, and only them (%#)",
      async ({ card }) => {
        const rig = await start();
        const mentions = [{ name: "Bob", accounts: [{ channel: rig.host.id, user: rig.bob }] }];
        const posts = await rig.post({ text: "please look", card, mentions });
        expect(posts.flatMap(({ pinged }) => pinged)).toEqual([rig.bob]);
      },
    );
  }

  it.each([{}, { markdown: false, cards: "none" } as const])(
    "says so where a person is named but not notified (%j)",
    async (narrowed) => {
      const rig = await start();
      const mentions = [
        { name: "Bob", accounts: [{ channel: rig.host.id, user: rig.bob }] },
        { name: "Carol", accounts: [{ channel: "elsewhere", user: rig.alice }] },
      ];
      const posts = await rig.post({ text: "please look", card: alert, mentions }, narrowed);
      expect(posts.flatMap(({ pinged }) => pinged)).toEqual(capabilities.mentions ? [rig.bob] : []);
      expect(wordsOf(posts)).toMatch(/(?<!@)Carol \(not notified here\)/);
      expect(/(?<!@)Bob \(not notified here\)/.test(wordsOf(posts))).toBe(!capabilities.mentions);
    },
  );

  if (capabilities.edits) {
    it("rewrites a message in place, and takes an edit that changes nothing", async () => {
      const rig = await start();
      const { ref } = await rig.send(outgoing("looking"));
      await rig.edit(ref, outgoing("found it"));
      await rig.edit(ref, outgoing("found it"));
      expect(rig.emulator.posts).toMatchObject([{ ref, text: expect.stringContaining("found it") }]);
      expect(wordsOf(rig.emulator.posts)).not.toContain("looking");
    });

    it("updates a card, and takes its buttons away", async () => {
      const rig = await start();
      const only = (card: Card) => need(rig.render({ text: "db1", card })[0], "a part");
      const { ref } = await rig.send(only(alert));
      await rig.edit(ref, only({ title: "Recovered", severity: "ok" }));
      expect(rig.emulator.posts).toMatchObject([{ ref, text: expect.stringContaining("Recovered"), buttons: [] }]);
      expect(wordsOf(rig.emulator.posts)).not.toContain("almost full");
    });
  }

  if (capabilities.images) {
    it("posts an image", async () => {
      const rig = await start();
      await rig.send(outgoing("", { image: { name: "cpu.png", mediaType: "image/png", bytes: PNG, alt: "CPU" } }));
      expect(rig.emulator.posts).toMatchObject([{ chat: rig.group, image: PNG }]);
    });
  }

  it("declares rates that stay within the platform's", async () => {
    const { chat, account } = (await start({ connect: false })).emulator.limits;
    const { chatRate, accountRate } = capabilities;
    const mostIn = (ms: number, rate?: Rate) => (rate ? rate.count * Math.ceil(ms / rate.perMs) : Infinity);
    const exceeded = [
      ...chat.filter(({ count, perMs }) => Math.min(mostIn(perMs, chatRate), mostIn(perMs, accountRate)) > count),
      ...account.filter(({ count, perMs }) => mostIn(perMs, accountRate) > count),
    ];
    expect(exceeded).toEqual([]);
  });
}
