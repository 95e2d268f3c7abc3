import Papa from "papaparse";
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
  const { data, errors } = Papa.parse<string[]>(withoutIndents(body, delimiter), { delimiter, newline: "\n" });
  const rows: Row[] = [];
  let line = 1;
  for (const [at, written] of data.entries()) {
    if (at === errors[0]?.row) {
      const text = body.split("\n", line).at(-1) ?? "";
      throw refuse({ text, line }, "has a cell that opens with a quote and does not end with one. Remove the quote");
    }
    // NFKC turns full-width digits and no-break spaces into plain ones.
    const cells = written.map((cell) => cell.normalize("NFKC").trim());
    if (cells.some(Boolean) && !/^(?:#.|```)/.test(cells[0] ?? "")) rows.push({ cells, line });
    line += written.join("").split("\n").length;
  }
  return { rows, delimiter };
}

/** People type a space after a comma, and the parser takes a quote for one only at the very start of a cell. */
const withoutIndents = (text: string, delimiter: string): string =>
  text.replace(/(?<! ) *("[^"]*")/g, (whole, quoted: string, at: number) =>
    [delimiter, "\n"].includes(text[at - 1] ?? "\n") ? quoted : whole,
  );

/**
 * The one found on most lines. Tabs and semicolons win a tie, because commas beside them are decimal marks. The
 * parser's own guess knows nothing of those, or of titles.
 */
function sniffDelimiter(text: string): string {
  const lines = text.split("\n", SNIFFED_LINES).map((line) => line.replace(/"[^"]*"/g, ""));
  const data = lines.filter((line) => /\d/.test(line) || line === lines[0]);
  const found = (delimiter: string) => data.filter((line) => line.includes(delimiter)).length;
  return DELIMITERS.find((delimiter) => found(delimiter) > data.length / 2) ?? maxBy(DELIMITERS, found) ?? ",";
}
