import { it } from "vitest";
import { commonMark, plainText } from "../../core/chat/markups.ts";
import { checkRendering, readCommonMark } from "../../test/support/render-properties.ts";

const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };
const escapeHtml = (text) => text.replace(/[&<>]/g, (character) => ENTITIES[character]);
const tag = (name) => (inner) => `<${name}>${inner}</${name}>`;
const html = {
  text: escapeHtml,
  code: (value) => tag("code")(escapeHtml(value)),
  codeBlock: (value) => tag("pre")(escapeHtml(value)),
  strong: tag("b"),
  emphasis: tag("i"),
  strike: tag("s"),
  link: (label, url) => `<a href="${escapeHtml(url)}">${label}</a>`,
  heading: tag("b"),
  quote: tag("blockquote"),
  lineBreak: "\n",
};

function readHtml(text) {
  const open = [];
  const bare = text.replace(/<(\/?)(\w+)[^<>]*>/g, (_, closes, name) => {
    if (!closes) open.push(name);
    else if (open.pop() !== name) throw new Error(`Stray </${name}> in ${text}`);
    return "";
  });
  if (open.length > 0 || /[<>]|&(?!amp;|lt;|gt;)/.test(bare)) throw new Error(`Broken markup in ${text}`);
  return bare.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
}

it.each([
  ["Markdown", "none", "code_points", commonMark, readCommonMark],
  ["Markdown", "native", "json_bytes", commonMark, readCommonMark],
  ["Markdown", "alongside", "utf16", commonMark, readCommonMark],
  ["HTML", "native", "utf16", html, readHtml],
  ["HTML", "none", "bytes", html, readHtml],
  ["plain text", "none", "bytes", plainText, (text) => text],
])(
  "any message fits %s with cards %s, counted in %s, and loses nothing",
  (_, cards, textUnit, markup, readBack) => {
    checkRendering({ maxText: 2000, textUnit, markdown: true, cards, maxButtons: 3 }, markup, { readBack, runs: 100 });
  },
  120_000,
);
