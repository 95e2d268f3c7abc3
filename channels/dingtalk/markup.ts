import type { Outgoing } from "../../core/chat/channel.ts";
import type { Markup } from "../../core/chat/markup.ts";
import { commonMark, markedTitle } from "../../core/chat/markups.ts";
import { oneLine } from "../../core/util/text.ts";

const LINE_BREAK = "  \n";
/** Text that reads the same whether or not a client takes it for code. */
const PLAIN_WORDS = /^[\p{L}\p{N} /#.,=_-]+$/u;

/** A `dtmd:` or `dingtalk:` address acts for whoever taps it, so a zero-width space keeps it from being one. */
export const withoutAppLinks = (value: string): string => value.replace(/(?<=dtmd|dingtalk)(?=:\/\/)/gi, "\u200b");

/** A card draws `<a atId=…>` as a mention, and may not honour a backslash before it. */
const withoutMentionTags = (value: string): string => value.replace(/(?<=at)(?=Id\s*=)/gi, "\u200b");

const text = (value: string): string => commonMark.text(withoutMentionTags(withoutAppLinks(value)));
const keepIndent = (line: string): string => line.replace(/^ +/, (indent) => "\u00A0".repeat(indent.length));

/** DingTalk documents no code, tables or strikethrough. Code is escaped, since a fence may protect nothing. */
export const markup: Markup = {
  ...commonMark,
  text,
  // The spaces keep escaped code from joining its neighbours into markup.
  code: (value) => (PLAIN_WORDS.test(value) && text(value) === value ? commonMark.code(value) : ` ${text(value)} `),
  codeBlock: (value) =>
    commonMark.quote(
      value
        .split(/\r\n?|\n/)
        .map(keepIndent)
        .map(text)
        .join(LINE_BREAK),
    ),
  strike: (inner) => inner,
  table: undefined,
  lineBreak: LINE_BREAK,
};

/** What the chat list and the phone's notification show. DingTalk refuses an empty one. */
export function previewOf({ preview, card }: Outgoing): string {
  return withoutAppLinks(markedTitle({ title: preview, severity: card?.severity })) || "Dutyroom";
}

/** All under the title. Each button's command is printed too, as a press does nothing on some clients. */
export function bodyOf({ text: prose, card }: Outgoing): string {
  const line = (label: string, value: string) =>
    label.trim() ? `${markup.strong(text(oneLine(label)))}: ${value}` : value;
  const fields = card?.fields?.map(({ label, value }) => line(label, text(oneLine(value))));
  const commands = card?.actions?.map(({ label, command }) => line(label, markup.code(command)));
  return [fields?.join(LINE_BREAK), prose, commands?.join(LINE_BREAK)].filter(Boolean).join("\n\n");
}

/** A whole message as DingTalk's `markdown` and `actionCard` types hold it; their `title` shows only as a preview. */
export function toMarkdown(message: Outgoing): { title: string; text: string } {
  const heading = message.card && markup.heading(text(markedTitle(message.card)), 3);
  return { title: previewOf(message), text: [heading, bodyOf(message)].filter(Boolean).join("\n\n") };
}
