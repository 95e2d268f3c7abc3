import { cleanText, clip, oneLine } from "../../../core/util/text.ts";

export type Format = "markdown" | "html" | "text";

export interface Section {
  /** The headings above it, outermost first. */
  heading: string;
  text: string;
}

interface Part {
  depth: number;
  title: string;
  text: string;
}

const LONGEST_HEADING = 120;
const FRONT_MATTER = /^---[ \t]*\n(\w[\w-]*:.*?\n)---[ \t]*(?:\n|$)/s;
/** A private-use character, which marks a heading's place while the tags are removed. */
const MARK = "\uF8FE";

export async function sectionsOf(content: string, format: Format): Promise<Section[]> {
  const text = cleanText(content).replace(/\r\n?/g, "\n");
  const parts = format === "text" ? [lead(text)] : await (format === "html" ? htmlParts : markdownParts)(text);
  let above: Part[] = [];
  return parts.flatMap((part, at) => {
    above = [...above.filter(({ depth }) => depth < part.depth), part];
    const heading = above.flatMap(({ title }) => clip(oneLine(title), LONGEST_HEADING) || []).join(" › ");
    // An empty heading with others below it is found through them.
    const isNeeded = part.text.trim() || (part.title && (parts[at + 1]?.depth ?? 0) <= part.depth);
    return isNeeded ? [{ heading, text: part.text.trim() }] : [];
  });
}

const lead = (text: string): Part => ({ depth: 0, title: "", text });

async function markdownParts(whole: string): Promise<Part[]> {
  const { fromMarkdown } = await import("mdast-util-from-markdown");
  const [matter = "", fields = ""] = FRONT_MATTER.exec(whole) ?? [];
  const text = whole.slice(matter.length);
  const headings = fromMarkdown(text).children.filter((node) => node.type === "heading");
  const startOf = (at: number) => headings[at]?.position?.start.offset;
  return [
    lead(fields + text.slice(0, startOf(0))),
    ...headings.map((node, at) => ({
      depth: node.depth,
      title: wordsOf(node),
      text: text.slice(node.position?.end.offset, startOf(at + 1)),
    })),
  ];
}

interface Node {
  type: string;
  value?: string;
  children?: Node[];
}

const wordsOf = ({ type, value, children = [] }: Node): string =>
  type === "html" ? "" : (value ?? children.map(wordsOf).join(""));

async function htmlParts(html: string): Promise<Part[]> {
  const { textOfPage } = await import("../../tools/web/html.ts");
  const marked = await textOfPage({ html: html.replaceAll(MARK, ""), headingMark: MARK });
  const [first = "", ...rest] = marked.split(new RegExp(`${MARK}(?=\\d)`));
  return [
    lead(first.replaceAll(`${MARK}/`, "")),
    ...rest.map((piece) => {
      const [title = "", ...body] = piece.slice(1).split(`${MARK}/`);
      const depth = Number(piece[0]);
      return body.length > 0 ? { depth, title, text: body.join("") } : { depth, title: "", text: title };
    }),
  ];
}
