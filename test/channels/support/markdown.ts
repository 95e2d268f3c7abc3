import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";

const INLINE = new Set(["text", "inlineCode", "strong", "emphasis", "delete", "link", "html"]);

/** What a platform with GitHub-like Markdown shows: all the `text`, the `prose` outside code, and `links`' targets. */
export function readMarkdown(source: string) {
  const seen = { text: "", prose: "", links: [] as string[], imageAlts: [] as string[] };
  const visit = (node: Nodes) => {
    if ("url" in node) seen.links.push(node.url);
    if (node.type === "image") seen.imageAlts.push(node.alt ?? "");
    if ("value" in node && node.type !== "html") seen.text += node.value;
    seen.prose += node.type === "text" ? node.value : " ";
    if ("children" in node) node.children.forEach(visit);
    if (node.type !== "text") seen.prose += " ";
    if (!INLINE.has(node.type)) seen.text += "\n";
  };
  visit(fromMarkdown(source, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }));
  return { ...seen, text: seen.text.trim() };
}
