import stringWidth from "string-width";
import { type Block, type Prose, type Span, type Table, tableAsList } from "../../../gateway/render/blocks.ts";
import { parseBlocks } from "../../../gateway/render/parse.ts";
import { legible, paint, printable, type Style } from "../../terminal.ts";

const STYLES = { strong: "bold", emphasis: "italic", strike: "strikethrough" } as const;
/** A word, a run of blanks, a line break, or one character of a script that puts no blanks between its words. */
const PIECE =
  /\n|[^\S\n]+|[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}][，。；：！？、）]*|[^\s\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]+/gu;
const GAP = "  ";

/** Styled lines. Prose is wrapped to `width`; code and long words are left to the terminal, so they can be copied. */
export function renderMarkdown(source: string, width: number): string[] {
  const blocks = parseBlocks(legible(source)).flatMap((block): Block[] =>
    block.kind === "table" && drawTable(block).some((row) => stringWidth(row) > width) ? tableAsList(block) : [block],
  );
  return blocks.flatMap((block, at) => {
    const isTight = at === 0 || [block, blocks[at - 1]].every((one) => one?.kind === "prose" && one.item);
    const lines = block.quoted ? draw(block, width - 2).map((line) => paint("dim", "│ ") + line) : draw(block, width);
    return isTight ? lines : ["", ...lines];
  });
}

function draw(block: Block, width: number): string[] {
  if (block.kind === "table") return drawTable(block);
  if (block.kind === "prose") return drawProse(block, width);
  return block.text.split("\n").map((line) => GAP + styled({ text: line, code: true }));
}

/** Made printable again, since an entity such as `&#x202e;` becomes its character only when parsed. */
function styled({ text, marks = [], code, link }: Span, ...more: Style[]): string {
  const styles = [...marks.map((mark) => STYLES[mark]), ...more];
  if (code) styles.push("cyan");
  if (link) styles.push("underline");
  return styles.reduce((inner, style) => paint(style, inner), printable(text).replaceAll("\t", "    "));
}

function drawProse({ spans, item, headingDepth }: Prose, width: number): string[] {
  const lead = " ".repeat(item?.indent ?? 0) + (item?.marker.replace("- ", "• ") ?? "");
  const lines: string[] = [];
  let [line, used, blank] = [lead, lead.length, ""];
  function breakLine(): void {
    lines.push(line);
    [line, used, blank] = [" ".repeat(lead.length), lead.length, ""];
  }
  for (const span of spans) {
    // Inline code is often a command, which is kept on one line.
    for (const text of span.code ? [span.text] : (span.text.match(PIECE) ?? [])) {
      const piece = headingDepth ? styled({ ...span, text }, "bold", "magenta") : styled({ ...span, text });
      if (text === "\n") breakLine();
      else if (!text.trim()) blank += piece;
      else {
        if (used > lead.length && used + stringWidth(blank + piece) > width) breakLine();
        [line, used, blank] = [line + blank + piece, used + stringWidth(blank + piece), ""];
      }
    }
  }
  return [...lines, line];
}

function drawTable({ header, rows }: Table): string[] {
  const cellsOf = (row: Span[][], ...more: Style[]) =>
    row.map((cell) => cell.map((span) => styled({ ...span, text: span.text.replaceAll("\n", " ") }, ...more)).join(""));
  const [head, body] = [cellsOf(header, "bold"), rows.map((row) => cellsOf(row))];
  const widths = head.map((_, column) => Math.max(...[head, ...body].map((row) => stringWidth(row[column] ?? ""))));
  const rule = widths.map((width) => paint("dim", "─".repeat(width)));
  const padded = (cell: string, column: number) =>
    cell + " ".repeat(Math.max(0, (widths[column] ?? 0) - stringWidth(cell)));
  return [head, rule, ...body].map((row) => row.map(padded).join(GAP).trimEnd());
}
