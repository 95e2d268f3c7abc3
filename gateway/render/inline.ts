import type { Markup } from "../../core/chat/markup.ts";
import type { Span } from "./blocks.ts";

/** The spans between two offsets into their text. A link that is cut becomes text. */
export function sliceSpans(spans: Span[], from: number, to: number): Span[] {
  const slice: Span[] = [];
  let start = 0;
  for (const span of spans) {
    if (start >= to) break;
    const end = start + span.text.length;
    if (end > from) {
      const text = span.text.slice(Math.max(0, from - start), to - start);
      slice.push(text === span.text ? span : { ...span, text, link: undefined });
    }
    start = end;
  }
  return slice;
}

/** Emphasis is closed on each line, since few platforms carry it over a line break. */
export function writeLines(spans: Span[], markup: Markup): string[] {
  const lines: Span[][] = [[]];
  for (const span of spans) {
    // A mark that writes nothing would let its text join a neighbour's unescaped.
    const marks = span.marks?.filter((mark) => markup[mark]("x") !== "x");
    span.text.split(/\r\n?|\n/).forEach((text, index) => {
      if (index > 0) lines.push([]);
      if (text) lines.at(-1)?.push({ ...span, text, marks });
    });
  }
  return lines.map((line) => writeSpans(line, markup, 0));
}

function writeSpans(spans: Span[], markup: Markup, depth: number): string {
  const styleOf = (span: Span) => span.marks?.[depth] ?? (span.link ? span : span.code ? "code" : "text");
  const runs: [Span, ...Span[]][] = [];
  for (const span of spans) {
    const run = runs.at(-1);
    if (run && styleOf(run[0]) === styleOf(span)) run.push(span);
    else runs.push([span]);
  }
  const written = runs.map((run) => writeRun(run, markup, depth));
  // In Markdown, a link straight after "!" would be an image.
  return written.map((text, i) => (text.startsWith("[") && written[i - 1]?.endsWith("!") ? ` ${text}` : text)).join("");
}

/** Neighbours of one style are escaped as one text, so that `@every` and `one` cannot pass separately. */
function writeRun(run: [Span, ...Span[]], markup: Markup, depth: number): string {
  const [{ marks, link, code }] = run;
  const mark = marks?.[depth];
  if (mark) {
    const inner = writeSpans(run, markup, depth + 1);
    const core = inner.trim();
    return core ? inner.replace(core, () => markup[mark](core)) : inner;
  }
  if (link) return markup.link(markup.text(link.label), link.url);
  const text = run.map((span) => span.text).join("");
  return code ? markup.code(text) : markup.text(text);
}
