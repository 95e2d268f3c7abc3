import { compile, type FormatCallback, type SelectorDefinition } from "html-to-text";
import { Parser } from "htmlparser2";
import { offThread } from "../../../ops/analysis/threads.ts";

const UNSEEN = "script style svg template noscript img";
const BLOCKS = "p div hr title tr ul ol dl dt dd table section article header footer nav blockquote";
/** The converter recurses for each open element, and its parser searches them all at every end tag. */
const DEEPEST = 200;

const formatted = (tags: string, format: string): SelectorDefinition[] =>
  tags.split(" ").map((selector) => ({ selector, format }));

interface Page {
  html: string;
  /** Put before each heading with its depth, and after it with a slash. */
  headingMark?: string;
}

/** A large page takes up to a second, which no alert should wait for. */
export const textOfPage = offThread(import.meta.url, htmlToText);

/** The words of a page, with its links and line breaks, in a time that grows only as the page does. */
export function htmlToText({ html, headingMark }: Page): string {
  const between =
    (marksOf: (element: Parameters<FormatCallback>[0]) => [string, string], isBlock = true): FormatCallback =>
    (element, walk, builder) => {
      const [before, after] = marksOf(element);
      if (isBlock) builder.openBlock();
      builder.addInline(before);
      walk(element.children, builder);
      builder.addInline(after);
      if (isBlock) builder.closeBlock();
    };
  const convert = compile({
    wordwrap: false,
    whitespaceCharacters: " \t\r\n\f\u00a0",
    // The whole document, so that its title is kept.
    baseElements: { selectors: [] },
    formatters: {
      title: between(({ name = "" }) => (headingMark ? [headingMark + name[1], `${headingMark}/`] : ["", ""])),
      item: between(() => ["- ", ""]),
      cell: between(() => [" | ", " "], false),
      link: between(({ attribs }) => ["", /^[^#]+/.exec(attribs.href ?? "")?.[0].replace(/.+/s, " ($&)") ?? ""], false),
    },
    selectors: [
      ...formatted(UNSEEN, "skip"),
      ...formatted(BLOCKS, "block"),
      ...formatted("h1 h2 h3 h4 h5 h6", "title"),
      ...formatted("li", "item"),
      ...formatted("td th", "cell"),
      ...formatted("a", "link"),
    ],
  });
  const lines = shallowPieces(html).flatMap((piece) => convert(piece).split("\n"));
  return lines.flatMap((line) => line.trimEnd() || []).join("\n");
}

/** Cuts a page wherever it gets too deep, as one does that never closes its tags. */
function shallowPieces(html: string): string[] {
  const pieces: string[] = [];
  for (let rest = html; rest; ) {
    let [depth, end] = [0, rest.length];
    const parser = new Parser({
      onopentag() {
        if (++depth <= DEEPEST) return;
        end = parser.startIndex;
        parser.pause();
      },
      onclosetag: () => depth--,
    });
    parser.write(rest);
    pieces.push(rest.slice(0, end));
    rest = rest.slice(end);
  }
  return pieces;
}
