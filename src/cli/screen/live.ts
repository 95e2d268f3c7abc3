import stringWidth from "string-width";
import { legible, paint, type Style } from "../../terminal.ts";
import { type Call, titleOf } from "../../turn/calls.ts";
import { renderMarkdown } from "./markdown.ts";
import { detailsOf, MARKS, type Screen } from "./screen.ts";

const FRAME_MS = 80;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const COLOURS: Partial<Record<Call["status"], Style>> = { ok: "green", empty: "green", failed: "red", refused: "red" };

type Output = Pick<NodeJS.WriteStream, "columns" | "rows"> & { write(text: string): unknown };
type Passage = { markdown: string; lines?: string[] };

/** Draws a turn afresh as it grows, since Markdown's look depends on what follows, and rewrites the lines that differ. */
export function liveScreen(output: Output): Screen {
  let entries: (Passage | Call)[] = [];
  let drawn: string[] = [];
  /** How many of those lines have scrolled out of the cursor's reach. */
  let fixed = 0;
  let frames = 0;
  let timer: NodeJS.Timeout | undefined;
  // Some terminals report no size.
  const width = () => output.columns || 80;
  const heightOf = (line = "") => Math.max(1, Math.ceil(stringWidth(line) / width()));

  function linesOf(entry: Passage | Call): string[] {
    if (!("markdown" in entry)) {
      const head = `${paint(COLOURS[entry.status] ?? "yellow", MARKS[entry.status])} ${paint("dim", legible(titleOf(entry)))}`;
      return [head, ...detailsOf(entry).map((line) => `  ${line.replaceAll("\t", "    ")}`)];
    }
    entry.lines ??= renderMarkdown(entry.markdown, width());
    return entry.lines;
  }

  function draw(footer: string[]): void {
    const lines = entries.flatMap((entry, at) => {
      const isApart = at > 0 && [entry, entries[at - 1]].some((one) => one && "markdown" in one);
      return isApart ? ["", ...linesOf(entry)] : linesOf(entry);
    });
    lines.push(...footer);
    let from = fixed;
    while (from < drawn.length && drawn[from] === lines[from]) from++;
    const rowsUp = drawn.slice(from).reduce((rows, line) => rows + heightOf(line), 0);
    const fresh = lines.slice(from);
    output.write((rowsUp > 0 ? `\x1b[${rowsUp}A\r\x1b[J` : "") + fresh.map((line) => `${line}\n`).join(""));
    drawn = [...drawn.slice(0, from), ...fresh];

    let [reach, room] = [drawn.length, (output.rows || 24) - 1];
    while (reach > fixed && room >= heightOf(drawn[reach - 1])) room -= heightOf(drawn[--reach]);
    fixed = reach;
  }

  function wait(): void {
    timer ??= setInterval(() => draw([paint("dim", SPINNER.charAt(frames++ % SPINNER.length))]), FRAME_MS);
  }

  return {
    text(delta) {
      const last = entries.at(-1);
      if (last && "markdown" in last) entries[entries.length - 1] = { markdown: last.markdown + delta };
      else if (delta.trim()) entries.push({ markdown: delta });
    },
    call(call) {
      const at = entries.findIndex((entry) => "id" in entry && entry.id === call.id);
      const known = entries[at];
      // A change in height would shift the lines that can no longer be rewritten.
      const fits = known && (fixed === 0 || linesOf(known).length === linesOf(call).length);
      if (fits) entries[at] = call;
      else entries.push(call);
    },
    wait,
    end() {
      clearInterval(timer);
      draw([]);
      [entries, drawn, fixed, timer] = [[], [], 0, undefined];
    },
  };
}
