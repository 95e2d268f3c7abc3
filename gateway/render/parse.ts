import type { Definition, List, Nodes, PhrasingContent, Root, RootContent } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import { type Block, BULLET, linkSpan, type Mark, type Prose, prose, type Span, textOf } from "./blocks.ts";

// The parser's time grows with the square of each of these, and it holds the event loop meanwhile.
const MAX_SOURCE_LENGTH = 100_000;
const MAX_LINES = 4_000;
const MAX_DELIMITERS_IN_PARAGRAPH = 2_000;
const MAX_TABLE_CELLS = 10_000;
const MAX_DEPTH = 40;
const TABLE_RULE = /^[-:|>\s]+$/;
const DELIMITER = /[[\]<]|\*+|~+|`+|(?<![a-z\d])_|_(?![a-z\d])/gi;
const DEEP_NESTING = /^(?:[ \t]*(?:>|(?:[-+*]|\d{1,9}[.)])[ \t])){40}|[*_]{200}[^\s*_]/m;

const MARKS = { strong: "strong", emphasis: "emphasis", delete: "strike" } as const;

/** Markdown as a flat run of blocks. What is too costly to parse, or parses to nothing, is plain text. */
export function parseBlocks(source: string): Block[] {
  const tree = isAffordable(source) ? parseTree(source) : undefined;
  const nodes = tree && nodesWithinDepth(tree);
  const blocks = tree && nodes ? new Flattener(source, nodes).blocks(tree.children, { indent: 0 }) : [];
  return blocks.length > 0 ? blocks : [prose({ text: source })];
}

function isAffordable(source: string): boolean {
  if (source.length > MAX_SOURCE_LENGTH || DEEP_NESTING.test(source)) return false;
  const lines = source.split(/\r\n?|\n/);
  const columns = lines.reduce((most, line) => Math.max(most, TABLE_RULE.test(line) ? line.split("|").length : 0), 0);
  if (lines.length > MAX_LINES || columns * lines.length > MAX_TABLE_CELLS) return false;
  // Closed fences are not searched for markup, and each list item is searched by itself.
  const paragraphs = source.replace(/^```\w*\n(?:(?! {0,3}```).*\n)*```$/gm, "").split(/\n(?:\r?\n|[-*] (?=\S))/);
  const cost = (text: string) => (text.match(DELIMITER)?.length ?? 0) ** 2;
  return paragraphs.reduce((sum, text) => sum + cost(text), 0) <= MAX_DELIMITERS_IN_PARAGRAPH ** 2;
}

function parseTree(source: string): Root | undefined {
  try {
    return fromMarkdown(source, { extensions: [gfm({ singleTilde: false })], mdastExtensions: [gfmFromMarkdown()] });
  } catch {
    // The parser recurses, so nesting far past MAX_DEPTH overflows its stack.
    return undefined;
  }
}

function nodesWithinDepth(root: Root): Nodes[] | undefined {
  const levels: Nodes[][] = [];
  for (let level: Nodes[] = [root]; level.length > 0; ) {
    if (levels.push(level) > MAX_DEPTH) return undefined;
    level = level.flatMap((node): Nodes[] => ("children" in node ? node.children : []));
  }
  return levels.flat();
}

interface Place {
  quoted?: boolean;
  /** Columns of list indentation; 0 outside a list. */
  indent: number;
}

class Flattener {
  readonly #source: string;
  /** The definitions that some link uses. */
  readonly #definitions = new Map<string, Definition>();

  constructor(source: string, nodes: Nodes[]) {
    this.#source = source;
    const references = nodes.filter((node) => node.type === "linkReference" || node.type === "imageReference");
    const wanted = new Set(references.map((node) => node.identifier));
    for (const node of nodes) {
      if (node.type === "definition" && wanted.delete(node.identifier)) this.#definitions.set(node.identifier, node);
    }
  }

  blocks(nodes: RootContent[], place: Place): Block[] {
    return nodes.flatMap((node) => this.#block(node, place));
  }

  #block(node: RootContent, place: Place): Block[] {
    const { quoted, indent } = place;
    const paragraph = (spans: Span[], style: Partial<Prose> = indent ? { item: { indent, marker: "" } } : {}) =>
      textOf(spans).trim() ? [{ kind: "prose" as const, spans, quoted, ...style }] : [];
    switch (node.type) {
      case "paragraph":
        return paragraph(this.#spans(node.children));
      case "heading":
        return paragraph(this.#spans(node.children), { headingDepth: node.depth });
      case "thematicBreak":
        return paragraph([{ text: "———" }], {});
      case "blockquote":
        return this.blocks(node.children, { indent: 0, quoted: true });
      case "list":
        return this.#list(node, place);
      case "code": {
        // Words after the fence that name no language were meant to be read.
        const info = [node.lang, node.meta].filter(Boolean).join(" ");
        const isLanguage = /^[\w+#.-]{0,20}$/.test(info);
        const text = isLanguage ? node.value : `${info}\n${node.value}`;
        return text.trim() ? [{ kind: "code", text, language: (isLanguage && info) || undefined, quoted }] : [];
      }
      case "table": {
        const [header = [], ...rows] = node.children.map((row) => row.children.map((c) => this.#spans(c.children)));
        return [{ kind: "table", header, rows, quoted }];
      }
      case "footnoteDefinition":
        return ledBy(`[${node.label}] `, this.blocks(node.children, place));
      case "definition":
        // One that nothing refers to is likely a log line, such as "[error]: timeout".
        if (this.#definitions.get(node.identifier) === node) return [];
        return paragraph([{ text: this.#source.slice(node.position?.start.offset, node.position?.end.offset) }]);
      default:
        return paragraph([{ text: "value" in node ? node.value : "" }]);
    }
  }

  #list(list: List, { quoted, indent }: Place): Block[] {
    return list.children.flatMap((child, index) => {
      const marker = list.ordered ? `${(list.start ?? 1) + index}. ` : BULLET;
      const content = this.blocks(child.children, { quoted, indent: indent + marker.length });
      const blocks = typeof child.checked === "boolean" ? ledBy(child.checked ? "☑ " : "☐ ", content) : content;
      const [first, ...rest] = blocks;
      if (first?.kind === "prose" && !first.item?.marker) {
        return [{ ...first, headingDepth: undefined, item: { indent, marker } }, ...rest];
      }
      return list.ordered ? [{ ...prose({ text: marker }), quoted }, ...blocks] : blocks;
    });
  }

  #spans(nodes: PhrasingContent[], marks: Mark[] = []): Span[] {
    return nodes.flatMap((node): Span[] => {
      switch (node.type) {
        case "strong":
        case "emphasis":
        case "delete":
          return this.#spans(node.children, [...new Set([...marks, MARKS[node.type]])]);
        case "inlineCode":
          return [{ text: node.value.replace(/\r\n?|\n/g, " "), code: true, marks }];
        case "break":
          return [{ text: "\n" }];
        case "footnoteReference":
          return [{ text: `[${node.label}]`, marks }];
        case "link":
        case "image":
        case "linkReference":
        case "imageReference": {
          const { url = "", title = "" } = ("url" in node ? node : this.#definitions.get(node.identifier)) ?? {};
          const label = "children" in node ? textOf(this.#spans(node.children)) : (node.alt ?? "");
          // `user@host.example` is more often a login than a mailbox, and platforms link such text by themselves.
          if (!title && (url === `mailto:${label}` || url === `http://${label}`)) return [{ text: label, marks }];
          return [
            { ...linkSpan(label, url.replaceAll(" ", "%20")), marks },
            { text: title ? ` (${title})` : "", marks },
          ];
        }
        default:
          return [{ text: node.value, marks }];
      }
    });
  }
}

function ledBy(text: string, blocks: Block[]): Block[] {
  const [first, ...rest] = blocks;
  if (first?.kind !== "prose") return [prose({ text }), ...blocks];
  return [{ ...first, spans: [{ text }, ...first.spans] }, ...rest];
}
