import fc from "fast-check";
import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import { expect } from "vitest";
import { measure, type PlatformCapabilities } from "../../core/chat/capabilities.ts";
import { literal } from "../../core/chat/markdown.ts";
import type { Markup } from "../../core/chat/markup.ts";
import type { Card, Message } from "../../core/chat/message.ts";
import { inLanguage } from "../../core/util/language.ts";
import { type Part, render } from "../../gateway/render/render.ts";

/** The generators write this wherever a word belongs. Each becomes a character of its own, so any loss shows. */
const SLOT = "¤";
const TRACER = /[\u3400-\u4dbf]/g;
const URL = "https://g.example/d/1";

const joined = (piece: fc.Arbitrary<string>, joint: string, maxLength: number) =>
  fc.array(piece, { minLength: 1, maxLength, size: "max" }).map((pieces) => pieces.join(joint));

const punctuation = fc.constantFrom(
  ..."\\`*_~[]()<>&#!|-+=:.\"' \t\n",
  ...[
    "**",
    "~~",
    "```",
    "\n\n",
    "    ",
    "- ",
    "1. ",
    "> ",
    "# ",
    "](",
    "]:",
    "[^",
    "---",
    "|-|",
    "<b>",
    "&amp;",
    "&#42;",
  ],
);
const word = fc.constantFrom(
  SLOT,
  `${SLOT}isk`,
  `node_${SLOT}_total`,
  `磁盘${SLOT}已满。`,
  `👩‍💻${SLOT}`,
  `e\u0301${SLOT}`,
  `${SLOT}.`,
  `a<${SLOT}&b`,
);

/** Text that somebody else wrote, thick with what Markdown would act on. */
export const foreignText = joined(
  fc.oneof({ arbitrary: punctuation, weight: 3 }, word, fc.constantFrom("a", "7", ` ${URL} `, "www.a.example")),
  "",
  30,
);

const words = joined(word, " ", 8);
const phrase = fc.oneof(
  words,
  fc.tuple(fc.constantFrom("**", "*", "~~", "`", "***"), words).map(([mark, text]) => mark + text + mark),
  words.map((text) => `[${text}](${URL})`),
  fc.constantFrom(
    URL,
    `![${SLOT}](${URL})`,
    `[${SLOT}](tg://${SLOT})`,
    `**${SLOT} *${SLOT}* \`${SLOT}\`**`,
    SLOT.repeat(40),
  ),
);
const line = joined(phrase, " ", 4);
const block = fc.oneof(
  joined(line, "\n", 3),
  fc.tuple(fc.constantFrom("## ", "> ", "> - "), line).map((pieces) => pieces.join("")),
  joined(
    fc.tuple(fc.constantFrom("- ", "3. ", "   - ", "- [x] "), line).map((pieces) => pieces.join("")),
    "\n",
    5,
  ),
  joined(words, "\n  ", 6).map((code) => `\`\`\`sh\n${code}\n\`\`\``),
  joined(
    fc.tuple(word, phrase).map((cells) => `| ${cells.join(" | ")} |`),
    "\n",
    6,
  ).map((rows) => `| ${SLOT} | ${SLOT} |\n|-|-|\n${rows}`),
);
const markdown = fc.oneof(joined(block, "\n\n", 4), foreignText);

const cardText = fc.oneof({ arbitrary: words, weight: 4 }, foreignText, fc.constant(`${"long ".repeat(70)}${SLOT}`));
const card: fc.Arbitrary<Card> = fc.record(
  {
    title: cardText,
    severity: fc.constantFrom("critical", "ok"),
    fields: fc.array(fc.record({ label: words, value: cardText }), { maxLength: 12, size: "max" }),
    table: fc.record({ columns: fc.tuple(word, word), rows: fc.array(fc.tuple(word, cardText), { maxLength: 3 }) }),
    actions: fc.array(fc.record({ label: words, command: fc.constant(`/ack ${SLOT}`) }), { maxLength: 7 }),
  },
  { requiredKeys: ["title"] },
);

function traced(message: Message): Message {
  let count = 0;
  return JSON.parse(JSON.stringify(message).replaceAll(SLOT, () => String.fromCharCode(0x3400 + count++)));
}

const stringsOf = ({ title, fields = [], actions = [] }: Card): string[] => [
  title,
  ...fields.flatMap(({ label, value }) => [label, value]),
  ...actions.flatMap(({ label, command }) => [label, command]),
];

/** What a reader sees of GitHub's Markdown. A `readBack` for the platforms that speak it. */
export function readCommonMark(text: string): string {
  const read = (node: Nodes): string => {
    if (node.type === "break") return "\n";
    if (node.type === "html" || node.type === "definition") return "";
    if (node.type === "code") return [node.lang, node.meta, node.value].join(" ");
    if (!("children" in node)) return "value" in node ? node.value : "";
    return node.children.map(read).join(node.type === "root" ? "\n\n" : "");
  };
  return read(fromMarkdown(text, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }));
}

function expectWithinLimits(
  parts: Part[],
  { maxText, maxLaterText = maxText, textUnit, cards, maxButtons }: PlatformCapabilities,
): void {
  parts.forEach(({ text, card }, index) => {
    const drawn = card && cards === "native" ? card : undefined;
    expect(measure(text + (drawn ? stringsOf(drawn).join("") : ""), textUnit)).toBeLessThanOrEqual(
      index > 0 ? maxLaterText : maxText,
    );
    expect(drawn ?? text.trim(), "an empty part").toBeTruthy();
    expect(text, "half a character").not.toMatch(/\p{Surrogate}/u);
    if (index > 0 || cards === "none") expect(card).toBeUndefined();
    if (!drawn) return;
    expect(drawn.table).toBeUndefined();
    expect(drawn.fields?.length ?? 0).toBeLessThanOrEqual(10);
    expect(drawn.actions?.length ?? 0).toBeLessThanOrEqual(maxButtons);
  });
}

export interface RenderingCheck {
  /** Turns a part's text into what a reader sees. It may throw on markup that the platform would refuse. */
  readBack(text: string): string;
  /** Cases for each property; default 60. */
  runs?: number;
}

/** Throws, with the smallest case found, unless any message fits this channel with no text lost. Seeded. */
export function checkRendering(
  declared: PlatformCapabilities,
  markup: Markup,
  { readBack, runs = 60 }: RenderingCheck,
): void {
  // Real limits are too high for short messages to meet, and an operator may lower them to 20.
  const limit = fc.oneof(
    fc.constant(declared.maxText),
    fc.integer({ min: 20, max: 60 }),
    fc.integer({ min: 60, max: 500 }),
  );
  const narrowed = fc.record({ limit, formatted: fc.constantFrom(true, true, false) }).map(({ limit, formatted }) => ({
    ...declared,
    maxText: Math.min(limit, declared.maxText),
    markdown: declared.markdown && formatted,
  }));
  const partsOf = (message: Message, capabilities: PlatformCapabilities) => {
    const parts = render(message, { channel: "ops", capabilities, markup, t: inLanguage("en") });
    expectWithinLimits(parts, capabilities);
    return parts;
  };
  const seeded = { seed: 20_261_225, numRuns: runs };

  const messages = fc.record({ text: markdown, card }, { requiredKeys: ["text"], noNullPrototype: true }).map(traced);
  const nothingIsLost = fc.property(messages, narrowed, (message, capabilities) => {
    const parts = partsOf(message, capabilities);
    const seen = parts.flatMap((part) => [
      readBack(part.text),
      ...(part.card && declared.cards === "native" ? stringsOf(part.card) : []),
    ]);
    const shown = new Set(seen.join("").match(TRACER));
    expect(
      JSON.stringify(message)
        .match(TRACER)
        ?.filter((tracer) => !shown.has(tracer)) ?? [],
      "lost",
    ).toEqual([]);
    const text = parts.map((part) => part.text).join("\n");
    if (capabilities.maxText >= 60)
      expect(text.split(URL).length, "a broken URL").toBeGreaterThanOrEqual(message.text.split(URL).length);
  });
  fc.assert(nothingIsLost, seeded);

  // A platform may defuse a ping or a tag with a character that takes no space.
  const visible = (text: string) => text.replace(/[\s\u200b\u2060]/g, "");
  const textStaysText = fc.property(foreignText, narrowed, (text, capabilities) => {
    const parts = partsOf({ text: literal(text) }, capabilities);
    expect(visible(parts.map((part) => readBack(part.text)).join(""))).toBe(visible(text));
  });
  fc.assert(textStaysText, seeded);
}
