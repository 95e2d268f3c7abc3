import { UsageError } from "../../../core/util/errors.ts";
import { maxBy } from "../stats.ts";

export interface Cell {
  text: string;
  line: number;
}

export interface Row {
  cells: string[];
  line: number;
}

const DELIMITERS = ["\t", ";", ",", "|"];
const SNIFFED_LINES = 50;

export const refuse = ({ text, line }: Cell, problem: string): UsageError =>
  new UsageError(`Line ${line}: ${JSON.stringify(text.slice(0, 60))} ${problem}.`);

/** Splits text whose lines end in "\n", leaving out blank rows, `#` comments and Markdown's fences. */
export function splitRows(text: string): { rows: Row[]; delimiter: string } {
  const declared = /^"?sep=(.)"?.*/i.exec(text);
  const body = text.slice(declared?.[0].length);
  const delimiter = declared?.[1] ?? sniffDelimiter(body);
  const separator = `\\u${delimiter.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const field = new RegExp(`(?: *"([^"]*(?:""[^"]*)*)" *|([^${separator}\\n]*))(${separator}|\\n|$)`, "gy");
  const rows: Row[] = [];
  let row: Row = { cells: [], line: 1 };
  let line = 1;
  for (const [, quoted, bare = "", end] of body.matchAll(field)) {
    // NFKC turns full-width digits and no-break spaces into plain ones.
    row.cells.push((quoted?.replaceAll('""', '"') ?? bare).normalize("NFKC").trim());
    if (quoted) line += quoted.split("\n").length - 1;
    if (end === delimiter) continue;
    if (row.cells.some(Boolean) && !/^(?:#.|```)/.test(row.cells[0] ?? "")) rows.push(row);
    row = { cells: [], line: ++line };
  }
  return { rows, delimiter };
}

/** The one found on most lines. Tabs and semicolons win a tie, because commas beside them are decimal marks. */
function sniffDelimiter(text: string): string {
  const lines = text.split("\n", SNIFFED_LINES).map((line) => line.replace(/"[^"]*"/g, ""));
  const data = lines.filter((line) => /\d/.test(line) || line === lines[0]);
  const found = (delimiter: string) => data.filter((line) => line.includes(delimiter)).length;
  return DELIMITERS.find((delimiter) => found(delimiter) > data.length / 2) ?? maxBy(DELIMITERS, found) ?? ",";
}
