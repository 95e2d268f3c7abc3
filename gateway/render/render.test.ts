import { describe, expect, it } from "vitest";
import { commonMark, plainText } from "../../core/chat/markups.ts";
import { inLanguage } from "../../core/util/language.ts";
import { render } from "./render.ts";

const able = {
  maxText: 4000,
  textUnit: "utf16",
  markdown: true,
  cards: "none",
  maxButtons: 0,
  images: true,
  mentions: true,
};
const parts = (message, capabilities = {}, markup = commonMark, extra = {}) =>
  render(typeof message === "string" ? { text: message } : message, {
    channel: "ops",
    capabilities: { ...able, ...capabilities },
    markup,
    t: inLanguage("en"),
    ...extra,
  });
const texts = (...args) => parts(...args).map((part) => part.text);

const pinging = {
  ...commonMark,
  text: (value) => commonMark.text(value).replaceAll("@everyone", "(everyone)"),
  mention: (user) => `<@${user}>`,
};
const card = {
  title: "Disk full on db_1",
  severity: "critical",
  fields: [
    { label: "Used", value: "97%" },
    { label: "Mount", value: "/var/*" },
  ],
  table: { columns: ["Dir", "Size"], rows: [["wal", "80G"]] },
  actions: [
    { label: "Acknowledge", command: "/ack 12" },
    { label: "Silence", command: "/silence 12 1h" },
  ],
};

describe("Markdown", () => {
  it("comes through a Markdown channel as it was written", () => {
    const text =
      "## Cause\n\nThe **pool *is* full**, see [the graph](https://g.example/d?a=1).\nRun `top`.\n\n1. one\n   - deep\n2. two\n\n> said\n\n```sh\nls\n```\n\n| a | b |\n| --- | --- |\n| 1 | 2 |";
    expect(texts(text)).toEqual([text]);
  });

  it("loses its formatting, but is still escaped, where the channel takes none", () => {
    expect(texts("# Hi\n\n**a** `*b*` [c](https://c.example)\n\n- d", { markdown: false })).toEqual([
      "Hi\n\na \\*b\\* c (https://c.example)\n\n• d",
    ]);
  });

  it("lists a table's rows where tables do not render", () => {
    expect(texts("| Host | CPU |\n|-|-|\n| a | 9% |\n| b | |", {}, plainText)).toEqual([
      "- Host: a · CPU: 9%\n- Host: b · CPU: –",
    ]);
  });

  it.each([
    ["![graph](https://g.example/a.png)", "[graph](https://g.example/a.png)"],
    ["\\![a](https://g.example)", "! [a](https://g.example)"],
    ["<b>hi</b>", "\\<b>hi\\</b>"],
    ["[Approve](dtmd://send?content=yes)", "Approve (dtmd://send?content=yes)"],
    ["[docs][1]\n\n[1]: https://d.example", "[docs](https://d.example)"],
    ["[error]: timeout", "\\[error]: timeout"],
    ["slow[^a]\n\n[^a]: since noon", "slow[a]\n\n[a] since noon"],
    ["- [x] done", "- ☑ done"],
    ["#", "\\#"],
  ])("shows %j as %j", (source, shown) => expect(texts(source)).toEqual([shown]));

  it.each(["&#64;everyone", "\\@every&#111;ne", "@[everyone]()", "@every![one]()"])(
    "cannot ping through %s",
    (text) => {
      expect(texts(text, {}, pinging)).toEqual(["(everyone)"]);
    },
  );

  it("cannot ping through formatting that is dropped", () => {
    expect(texts("@**every**`one`", { markdown: false }, pinging)).toEqual(["(everyone)"]);
  });

  it("goes out as its exact source where Markdown has no power", () => {
    const verbatim = { ...commonMark, verbatim: true };
    expect(texts(" * a_\n<b>\n", {}, verbatim)).toEqual([" * a_\n<b>\n"]);
    expect(texts({ text: "* a_", card: { title: "T" } }, {}, verbatim)).toEqual(["**T**\n\n* a_"]);
  });

  it("sends nothing for a message that says nothing", () => expect(texts(" \n")).toEqual([]));
});

describe("a card", () => {
  const said =
    "🔴 **Disk full on db_1**\n\nUsed: 97%\nMount: /var/\\*\n\nGrowing.\n\n| Dir | Size |\n| --- | --- |\n| wal | 80G |\n\nAcknowledge: `/ack 12`\nSilence: `/silence 12 1h`";

  it("is said in the text where there are no cards", () => {
    expect(parts({ text: "Growing.", card })).toEqual([{ text: said, preview: card.title, mentions: [] }]);
  });

  it("is both attached and said where it travels as data", () => {
    expect(parts({ text: "Growing.", card }, { cards: "alongside" })).toMatchObject([{ text: said, card }]);
  });

  it("moves into the text what the platform cannot draw", () => {
    const fields = Array.from({ length: 11 }, (_, i) => ({ label: `f${i}`, value: i ? "v" : "x".repeat(301) }));
    const [part] = parts({ text: "", card: { ...card, fields } }, { cards: "native", maxButtons: 1 }, plainText);
    expect(part.card.fields).toHaveLength(10);
    expect(part.card.actions).toEqual([card.actions[0]]);
    expect(part.text).toBe(`f0: ${"x".repeat(301)}\nf10: v\n\n- Dir: wal · Size: 80G\n\nSilence: /silence 12 1h`);
  });
});

describe("mentions and images", () => {
  const mentions = [
    { name: "Li", accounts: [{ channel: "ops", user: "U1" }] },
    { name: "Bo", accounts: [{ channel: "other", user: "U2" }] },
  ];
  const image = { fileId: "f", alt: "CPU" };

  it("pings those with an account here, and names the others", () => {
    expect(parts({ text: "Look", mentions }, {}, pinging)).toMatchObject([
      { text: "<@U1>, Bo (not notified here)\n\nLook", mentions: ["U1"] },
    ]);
    expect(parts({ text: "Look", mentions }, { mentions: false }, pinging)).toMatchObject([
      { text: "Li (not notified here), Bo (not notified here)\n\nLook", mentions: [] },
    ]);
  });

  it("sends an image after the text, else a link to it, else a note", () => {
    const message = { text: "Look", image };
    expect(parts(message)).toMatchObject([{ text: "Look" }, { text: "", image }]);
    expect(texts(message, { images: false }, commonMark, { imageUrl: "https://d.example/f" })).toEqual([
      "Look\n\n[CPU](https://d.example/f)",
    ]);
    expect(texts(message, { images: false })).toEqual(["Look\n\n(An image cannot be shown here: CPU)"]);
  });
});

describe("a long message", () => {
  it.each([
    ["between blocks", "first paragraph\n\nsecond one here", 25, ["first paragraph", "second one here"]],
    [
      "between sentences",
      "The disk is full. It grows by the hour.",
      28,
      ["The disk is full.", "It grows by the hour."],
    ],
    ["with emphasis reopened", "**one two three four five six**", 20, ["**one two three**", "**four five six**"]],
    ["with the fence reopened", "```sh\naaa bbb\n  ccc ddd\n```", 22, ["```sh\naaa bbb\n```", "```sh\n  ccc ddd\n```"]],
    [
      "around a link",
      "see the page [a b](https://a.example) now",
      26,
      ["see the page", "[a b](https://a.example)", "now"],
    ],
    ["around an address", "see https://a.example/bc ok", 20, ["see", "https://a.example/bc", "ok"]],
    ["keeping list numbers", "7. aaaa aaaa aaa\n7. bbbb bbbb bbb", 20, ["7. aaaa aaaa aaa", "8. bbbb bbbb bbb"]],
    ["repeating the header", "|h|\n|-|\n|1|\n|2|", 20, ["| h |\n| --- |\n| 1 |", "| h |\n| --- |\n| 2 |"]],
    ["between whole characters", "👨‍👩‍👧".repeat(3), 20, ["👨‍👩‍👧".repeat(2), "👨‍👩‍👧"]],
    ["between escapes", "\\*".repeat(12), 21, ["\\*".repeat(10), "\\*\\*"]],
  ])("is split %s", (_, text, maxText, expected) => expect(texts(text, { maxText })).toEqual(expected));

  it("is counted in the platform's unit", () => {
    expect(texts("磁盘已满请尽快处理", { maxText: 20, textUnit: "bytes" })).toEqual(["磁盘已满请尽", "快处理"]);
  });

  it.each([
    ["a megabyte of words", "word and ".repeat(120_000)],
    ["a megabyte without a space", "x".repeat(1_000_000)],
    ["nested quotes", `${">".repeat(20_000)} x`],
    ["nested lists", `${"- ".repeat(20_000)}x`],
    ["nested brackets", `${"[".repeat(20_000)}x${"]".repeat(20_000)}`],
    ["nested emphasis", `${"*a ".repeat(900)}${"b* ".repeat(900)}`],
    ["a table of endless width", `${"|a".repeat(20_000)}\n${"|-".repeat(20_000)}\nx`],
    ["runs of stars", `${"*".repeat(20_000)}x${"*".repeat(20_000)}`],
  ])(
    "arrives whole as plain text when it is %s",
    (_, text) => {
      expect(texts(text, {}, plainText).join("").replace(/\s/g, "")).toBe(text.replace(/\s/g, ""));
    },
    60_000,
  );
});

describe("a rewrite", () => {
  const text = Array.from({ length: 30 }, (_, n) => `订单库${n}号连接耗尽。`).join("");
  const first = (titleLength: number, status: string, maxText: number, isRewrite: boolean) => {
    const card = { title: "库".repeat(titleLength), fields: [{ label: "Status", value: status }] };
    return texts({ text, card }, { maxText, textUnit: "bytes", cards: "native" }, commonMark, { isRewrite });
  };

  it("keeps the words that the card had while its fields grow into the room left for them", () => {
    for (let titleLength = 1; titleLength <= 120; titleLength++) {
      const [before = ""] = first(titleLength, "x".repeat(100), 704, false);
      const after = first(titleLength, "x".repeat(260), 880, true);
      expect(after).toEqual([expect.stringMatching(/…$/)]);
      expect(after[0]).toContain(before);
    }
  });

  it("has no mark where all fits", () => {
    expect(first(10, "firing", 4000, true)).toEqual([text]);
  });
});
