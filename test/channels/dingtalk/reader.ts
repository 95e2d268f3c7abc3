import { readCommonMark } from "../../support/render-properties.ts";
import { readMarkdown } from "../support/markdown.ts";

/** DingTalk promises no code, so the reader assumes the worst: a backtick protects nothing. */
const withoutCode = (source: string) => source.replace(/\\.|`/g, (match) => (match === "`" ? "" : match));

export const readBack = (source: string): string => readCommonMark(withoutCode(source));

/** What a phone shows of DingTalk's Markdown. Throws for what it does not render. */
export function readDingtalk(source: string) {
  if (/^[> ]*(```|\|(?: *:?-+:? *\|)+ *$)/m.test(source)) throw new Error("DingTalk draws no code block or table");
  if (/[^\n>] ?(?<! {2}|> )\n(?!\n)/.test(source)) throw new Error("A line break needs two spaces or a blank line");
  const { text, links } = readMarkdown(withoutCode(source));
  return { text, links: [...links, ...(text.match(/(?:dtmd|dingtalk):\/\/\S*/gi) ?? [])] };
}
