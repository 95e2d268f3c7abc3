export type Mark = "strong" | "emphasis" | "strike";

/** A run of text in one style. Spans do not nest, so any stretch of them can be written as whole markup. */
export interface Span {
  /** What it reads as without formatting; for a link, that includes the address. */
  text: string;
  /** Outermost first. */
  marks?: Mark[];
  code?: boolean;
  link?: { label: string; url: string };
}

export interface Prose {
  kind: "prose";
  spans: Span[];
  quoted?: boolean;
  headingDepth?: number;
  /** Its place in a list. Only an item's first paragraph has the marker. */
  item?: { indent: number; marker: string };
}

export interface Code {
  kind: "code";
  text: string;
  language?: string;
  quoted?: boolean;
}

export interface Table {
  kind: "table";
  header: Span[][];
  rows: Span[][][];
  quoted?: boolean;
}

export type Block = Prose | Code | Table;

export const BULLET = "- ";

export const prose = (...spans: Span[]): Prose => ({ kind: "prose", spans });

export const textOf = (spans: Span[]): string => spans.map((span) => span.text).join("");

/** Any other scheme can act for whoever taps it (`dtmd:` sends a message in their name), so it is shown as text. */
export function linkSpan(label: string, url: string): Span {
  const shown = label.replace(/\s+/g, " ").trim() || url;
  const text = shown === url || !url ? shown : `${shown} (${url})`;
  return /^(?:https?:\/\/|mailto:)[^\s\p{Cc}]+$/iu.test(url) ? { text, link: { label: shown, url } } : { text };
}

/** One item for each row, with every value beside its column's name. */
export function tableAsList({ header, rows, quoted }: Table): Prose[] {
  const line = (cells: Span[][]) => cells.flatMap((cell, column) => (column ? [{ text: " · " }, ...cell] : cell));
  if (rows.length === 0) return [{ ...prose(...line(header)), quoted }];
  return rows.map((row) => {
    const cells = Array.from({ length: Math.max(header.length, row.length) }, (_, column) => {
      const [name = [], value = []] = [header[column], row[column]];
      return [...name, { text: textOf(name) ? ": " : "" }, ...(textOf(value) ? value : [{ text: "–" }])];
    });
    return { kind: "prose", spans: line(cells), quoted, item: { indent: 0, marker: BULLET } };
  });
}
