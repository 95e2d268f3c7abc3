import type { Markup } from "../../core/chat/markup.ts";
import { type Block, BULLET, type Code, type Prose, type Span, type Table, tableAsList, textOf } from "./blocks.ts";
import { sliceSpans, writeLines } from "./inline.ts";

/** Writes the stretch between two offsets into a passage's text as markup that is whole by itself. */
export type Write = (from: number, to: number) => string;

/** A block as the splitter sees it. */
export interface Passage {
  /** Where the splitter looks for borders. */
  text: string;
  write: Write;
  /** Without formatting, for when the markup leaves no room for the words. */
  writeBare: Write;
  /** The offsets of links, which are cut only as a last resort. */
  links?: { from: number; to: number }[];
  /** What parts it from the passage before, in the same message; a blank line by default. */
  joint?: string;
  /** The user whom it notifies. */
  mention?: string;
}

export interface Style {
  markup: Markup;
  /** False drops all formatting; the text is still made inert by the markup. */
  formatted: boolean;
  /** Whether this much fits in one message. */
  fits(text: string): boolean;
}

/** Finished markup that fits in a message, and is never cut. */
export const finished = (markup: string): Passage => ({ text: "▪", write: () => markup, writeBare: () => markup });

export function toPassages(blocks: Block[], style: Style): Passage[] {
  const drawable = blocks.flatMap((block): (Prose | Code | Passage)[] =>
    block.kind === "table" ? tablePassage(block, style) : [block],
  );
  return drawable.map((block, index) => {
    if (!("kind" in block)) return block;
    if (block.kind === "code") return codePassage(block, style);
    const before = drawable[index - 1];
    const continuesList = before && "item" in before && before.item && before.quoted === block.quoted;
    const indent = " ".repeat(block.quoted ? 0 : (block.item?.indent ?? 0));
    return {
      ...prosePassage(block, style),
      joint: continuesList && block.item ? style.markup.lineBreak + indent : undefined,
    };
  });
}

const writeText = (text: string, markup: Markup): string => writeLines([{ text }], markup).join(markup.lineBreak);

function prosePassage({ spans, item, headingDepth, quoted }: Prose, { markup, formatted }: Style): Passage {
  const marker = item?.marker ?? "";
  const text = marker + textOf(spans);
  const bareText = marker === BULLET ? `•${text.slice(1)}` : text;
  const writeBare: Write = (from, to) => writeText(bareText.slice(from, to).trim(), markup);
  const write: Write = (from, to) => {
    if (to <= marker.length || (from > 0 && from < marker.length)) return writeBare(from, to);
    const stretch = text.slice(Math.max(from, marker.length), to);
    const start = to - marker.length - stretch.trimStart().length;
    const lines = writeLines(sliceSpans(spans, start, start + stretch.trim().length), markup);
    const inner = lines.join(headingDepth ? " " : markup.lineBreak);
    if (!inner) return "";
    const body = headingDepth ? markup.heading(inner, headingDepth) : (from === 0 ? marker : "") + inner;
    return quoted ? markup.quote(body) : body;
  };
  let offset = marker.length;
  const links = spans.flatMap((span) => {
    offset += span.text.length;
    return span.link ? [{ from: offset - span.text.length, to: offset }] : [];
  });
  return { text, links, write: formatted ? write : writeBare, writeBare };
}

function codePassage({ text, language, quoted }: Code, { markup, formatted }: Style): Passage {
  const lines = (from: number, to: number) =>
    text
      .slice(from, to)
      .replace(/^[\r\n]+/, "")
      .trimEnd();
  const writeBare: Write = (from, to) => writeText(lines(from, to), markup);
  const write: Write = (from, to) => {
    const code = lines(from, to);
    const block = code && markup.codeBlock(code, language);
    return block && quoted ? markup.quote(block) : block;
  };
  return { text, write: formatted ? write : writeBare, writeBare };
}

/** A table is cut only between rows, under a repeated header. Where one row would not fit so, it is a list. */
function tablePassage(table: Table, { markup, formatted, fits }: Style): Passage[] | Prose[] {
  const draw = markup.table?.bind(markup);
  const isRagged = table.rows.some((row) => row.length > table.header.length);
  if (!draw || !formatted || isRagged || table.rows.length === 0) return tableAsList(table);
  const cells = (row: Span[][]) => table.header.map((_, column) => writeLines(row[column] ?? [], markup).join(" "));
  const [header, rows] = [cells(table.header), table.rows.map(cells)];
  if (!rows.every((row) => fits(draw([header, row])))) return tableAsList(table);
  // Each row stands in the text as one short line.
  const ROW = "▪\n";
  const write: Write = (from, to) => {
    const shown = rows.slice(Math.ceil(from / ROW.length), Math.ceil(to / ROW.length));
    return shown.length > 0 ? draw([header, ...shown]) : "";
  };
  return [{ text: ROW.repeat(rows.length), write, writeBare: write }];
}
