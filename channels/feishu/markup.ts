import type { Markup } from "../../core/chat/markup.ts";
import { commonMark } from "../../core/chat/markups.ts";

/** Larger headings fill a phone's screen. */
const LARGEST_HEADING = 4;

const entity = (character: string): string => `&#${character.charCodeAt(0)};`;

/** Feishu documents entities, not backslashes, as the way to show a special character. */
const withEntities = (markdown: string): string =>
  markdown.replace(/\\[!-/:-@[-`{-~]|</g, (match) => entity(match.slice(-1)));

/** For places where an entity would show as it is written. */
export const withoutPings = (text: string): string => text.replace(/<(?=\s*at\b)/gi, "<\u200b");

/** The Markdown of a card. */
export const markup: Markup = {
  ...commonMark,
  text: (value) => withEntities(commonMark.text(value)),
  code: (value) => commonMark.code(withoutPings(value)),
  codeBlock: (value, language) => commonMark.codeBlock(withoutPings(value), language),
  link: (label, url) => withEntities(commonMark.link(label, url)),
  heading: (inner, depth) => commonMark.heading(inner, Math.max(depth, LARGEST_HEADING)),
  // Feishu shows five rows of a table at a time, and refuses a card with more than a few tables.
  table: undefined,
  mention: (user) => `<at id=${user}></at>`,
  // A bare newline may be dropped.
  lineBreak: "  \n",
};

/** A card's Markdown as the words of a text message, which has tags and links of its own but no escapes. */
export function toTextMessage(markdown: string, mentions: string[]): string {
  const inert = markdown
    .replace(/&#(\d{2,3});/g, (_entity, code) => String.fromCharCode(Number(code)))
    .replace(/<(?=\/?[a-z])|\](?=\()/gi, "$&\u200b");
  return mentions.reduce(
    (text, user) => text.replace(`<\u200bat id=${user}><\u200b/at>`, `<at user_id="${user}"></at>`),
    inert,
  );
}
