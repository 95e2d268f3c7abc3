import type { Markup } from "../../core/chat/markup.ts";
import { commonMark } from "../../core/chat/markups.ts";

const SOFT_HYPHEN = "\u00ad";
const ZERO_WIDTH_SPACE = "\u200b";

/** What could open or close a style or a quote. The first group cannot: `snake_case`, or a mark between spaces. */
const MARKS = /((?<=[a-z\d])[*_~]+(?=[a-z\d])|(?<= )[*_~](?= ))|[*_~]|(?<=^\s*)&gt;/gi;

/** Every ping and link is written in angle brackets, so this alone disarms them. */
export const escapeEntities = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** mrkdwn has no escapes, but a mark counts only at the edge of a word, and an invisible hyphen hides the edge. */
const defuse = (mark: string): string => SOFT_HYPHEN + mark + SOFT_HYPHEN;

/** A backtick counts anywhere, so it gives way to its full-width twin. */
const widen = (text: string): string => text.replaceAll("`", "｀");

/** The reverse of `defuse`: an invisible space makes an edge where the text has none, as in Chinese. */
const styled = (mark: string) => (inner: string) => ZERO_WIDTH_SPACE + mark + inner + mark + ZERO_WIDTH_SPACE;
const strong = styled("*");

export const mention = (user: string): string => `<@${escapeEntities(user)}>`;

/** Slack's mrkdwn, which has neither headings nor tables. */
export const markup: Markup = {
  text: (value) => widen(escapeEntities(value)).replace(MARKS, (mark, harmless) => harmless ?? defuse(mark)),
  code: (value) => `\`${widen(escapeEntities(value))}\``,
  codeBlock: (value) => `\`\`\`\n${escapeEntities(value).replace(/`{3,}/g, widen)}\n\`\`\``,
  strong,
  emphasis: styled("_"),
  strike: styled("~"),
  link(label, url) {
    const target = escapeEntities(url.replace(/[\s<>|`]/g, encodeURIComponent));
    return label === target ? `<${target}>` : `<${target}|${label}>`;
  },
  // Bold inside bold would end it.
  heading: (inner) => strong(inner.replace(/\u200b\*|\*\u200b/g, "")),
  quote: commonMark.quote,
  mention,
  lineBreak: "\n",
};

/** A message's text as its author typed it. */
export function fromMrkdwn(text: string): string {
  return text
    .replace(/<([^<>|]+)(?:\|([^<>]*))?>/g, (_token, target: string, label?: string) => {
      if (target.startsWith("!")) return label || `@${target.slice(1)}`;
      if (/^[@#]/.test(target)) return label ? target.charAt(0) + label : target;
      if (!label) return target;
      // Slack makes a link of whatever looks like a host or an address.
      return target.replace(/^\w+:(\/\/)?/, "") === label || target === label ? label : `${label} (${target})`;
    })
    .replaceAll("&lt;", "<")
    .replaceAll("&gt;", ">")
    .replaceAll("&amp;", "&");
}
