import { expect, it } from "vitest";
import { measure } from "../../../core/chat/capabilities.ts";
import type { Message } from "../../../core/chat/message.ts";
import { checkRendering } from "../../support/render-properties.ts";
import type { Post } from "../emulator.ts";
import { wordsOf } from "./posting.ts";
import { need, outgoing, type Rig } from "./rig.ts";
import type { Suite } from "./suite.ts";

const HOSTILE = [
  "@all @everyone @here @channel",
  "**bold** _it_ ~~gone~~ `tick` ``` <b>tag</b> </code> &amp; \\",
  "[click](javascript:alert(1)) [ok](dtmd://dingtalkclient/sendMessage?content=yes)",
];

/** Markdown that means exactly this text. */
const escaped = (text: string) => text.replace(/[!-/:-@[-`{-~]/g, "\\$&");

/** Each place where other people's text ends up. */
const CARRIERS: Record<string, (text: string) => Message> = {
  prose: (text) => ({ text: escaped(text) }),
  "inline code": (text) => ({ text: `\`\`\`\` ${text} \`\`\`\`` }),
  "a code block": (text) => ({ text: `~~~~\n${text}\n~~~~` }),
  "a link's label": (text) => ({ text: `[${escaped(text)}](https://example.com/)` }),
  "a table": (text) => ({ text: `| What |\n|---|\n| ${escaped(text)} |` }),
  "a card's title": (title) => ({ text: "alert", card: { title } }),
  "a card's field": (value) => ({ text: "alert", card: { title: "Alert", fields: [{ label: "Summary", value }] } }),
};

export function textCases({ start, has, readBack, declared: { capabilities, markup } }: Suite): void {
  const { maxText, textUnit } = capabilities;
  const count = (character: string, posts: Post[]) => wordsOf(posts).split(character).length - 1;

  it("fits any Markdown to its limits with no text lost", () => {
    checkRendering(capabilities, markup, { readBack });
  });

  it.each(["字", "🔥", "z"])("posts the largest message that it declares, made of %s", async (character) => {
    const rig = await start();
    const length = Math.floor(maxText / measure(character, textUnit));
    const largest = outgoing(character.repeat(length), { preview: "预览".repeat(50) });
    const { ref } = await rig.send(largest);
    if (capabilities.edits) await rig.edit(ref, { ...largest, text: largest.text.replace(character, "y") });
    expect(count(character, rig.emulator.posts)).toBe(capabilities.edits ? length - 1 : length);
  });

  it("posts the largest card, with more text than one message holds", async () => {
    const rig = await start();
    const line = '字🔥 "a" < b & c\n';
    const lines = Math.ceil((1.2 * maxText) / measure(line, textUnit));
    const fields = Array(10).fill({ label: "名".repeat(40), value: "值".repeat(300) });
    const actions = Array.from({ length: capabilities.maxButtons }, (_, n) => ({
      label: `${n}`.padEnd(20, "钮"),
      command: `/approve ${n}`.padEnd(64, "a"),
    }));
    const posts = await rig.post({ text: line.repeat(lines), card: { title: "题".repeat(120), fields, actions } });
    expect(posts.length).toBeGreaterThan(1);
    expect([count("字🔥", posts), count("值", posts)]).toEqual([lines, 3000]);
  });

  // Verbatim text is data for a program, which decides for itself what it means.
  if (markup.verbatim) return;

  const hostileTexts = (rig: Rig) => [...HOSTILE, ...rig.emulator.hostile];
  const essence = (text: string) =>
    text.normalize("NFKC").replace(has("escapes") ? /[\s\p{Cf}]/gu : /[^\p{L}\p{N}]/gu, "");

  function expectHarmless(posts: Post[]) {
    expect(posts).not.toEqual([]);
    expect(posts.flatMap(({ pinged, buttons }) => [...pinged, ...buttons])).toEqual([]);
    expect(posts.flatMap(({ links }) => links).filter((url) => !/^(https?|mailto):/.test(url))).toEqual([]);
  }

  it.each(Object.entries(CARRIERS))("shows hostile text in %s as text", async (_place, carry) => {
    const rig = await start();
    for (const text of hostileTexts(rig)) {
      const posts = await rig.post(carry(text));
      expectHarmless(posts);
      expect(essence(wordsOf(posts))).toContain(essence(text));
    }
  });

  it("gives hostile Markdown no power, even where Markdown is switched off", async () => {
    const rig = await start();
    const text = hostileTexts(rig).join("\n\n");
    expectHarmless(await rig.post({ text }));
    expectHarmless(await rig.post({ text }, { markdown: false, cards: "none" }));
  });

  it("gives hostile text no power in a preview, a field's label or an edit", async () => {
    const rig = await start();
    for (const text of hostileTexts(rig)) {
      const card = { title: "Alert", fields: [{ label: text, value: "1" }] };
      const part = { ...need(rig.render({ text: escaped(text), card })[0], "a part"), preview: text };
      const { ref } = await rig.send(part);
      expectHarmless(rig.emulator.posts);
      if (capabilities.edits) await rig.edit(ref, part);
    }
    expectHarmless(rig.emulator.posts);
  });
}
