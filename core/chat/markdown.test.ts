import fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { expect, it } from "vitest";
import { foreignText, readCommonMark } from "../../test/support/render-properties.ts";
import { codeBlock, inlineCode, link, literal } from "./markdown.ts";

const seeded = { seed: 1, numRuns: 1000 };
const lines = (text) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

it.each([
  "node_cpu_seconds_total",
  "a < b",
  "7.3%",
  "[redacted]",
  "rate(x[5m])",
  "2 * 3",
  "C:\\logs",
  "Done!",
  "-5 ms",
  "see https://g.example/_a/~b?x=1&y=2_3.",
])("leaves %s as it is", (text) => expect(literal(text)).toBe(text));

it("shows any text as itself, line by line", () => {
  fc.assert(
    fc.property(foreignText, (text) => {
      expect(lines(readCommonMark(literal(text)))).toEqual(lines(text));
    }),
    seeded,
  );
}, 60_000);

it("keeps any text inside its code, or its link", () => {
  fc.assert(
    fc.property(foreignText, (text) => {
      const flat = text.replaceAll("\n", " ");
      const url = "https://g.example/a?b=1&amp;c";
      expect(fromMarkdown(codeBlock(text, "sh")).children).toMatchObject([{ type: "code", lang: "sh", value: text }]);
      expect(fromMarkdown(inlineCode(text)).children).toMatchObject([
        { children: [{ type: "inlineCode", value: flat }] },
      ]);
      expect(fromMarkdown(link(text, url)).children).toMatchObject([
        { children: [{ url, children: [{ value: flat }] }] },
      ]);
    }),
    seeded,
  );
}, 60_000);

it("keeps an address with brackets and spaces inside its link", () => {
  expect(link("graph", "https://g.example/?q=rate(x) > 1")).toBe("[graph](https://g.example/?q=rate%28x%29%20%3E%201)");
});
