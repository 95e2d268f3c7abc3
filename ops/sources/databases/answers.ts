import { cleanText, clip, oneLine } from "../../../core/util/text.ts";
import { counted } from "../../analysis/amounts.ts";
import { MAX_READ_MIB, type Row, type Table } from "./rows.ts";

const MAX_TEXT_LENGTH = 12_000;
const MAX_CELL_LENGTH = 300;

export interface Answer {
  text: string;
  partial?: string;
}

/** The first lines that fit in an answer. */
function fitting(lines: string[]): string[] {
  let length = 0;
  return lines.filter((line) => {
    length += line.length + 1;
    return length <= MAX_TEXT_LENGTH;
  });
}

const showCell = (cell: string | null) =>
  cell === null ? "NULL" : oneLine(cleanText(clip(cell, MAX_CELL_LENGTH))).replaceAll("|", "\\|");

const showRow = (row: Row) => row.map(showCell).join(" | ");

export function showRows({ columns, rows, more, cutBy }: Table): Answer | undefined {
  if (rows.length === 0 && !cutBy) return undefined;
  const shown = fitting(rows.map(showRow));
  const left = more + rows.length - shown.length;
  const notes = [
    left > 0 && `${cutBy ? "At least " : ""}${counted(left, "more row")} not shown. Aggregate or filter.`,
    cutBy === "bytes" && `Reading stopped at ${MAX_READ_MIB} MiB. Select fewer or shorter columns.`,
    rows.flat().some((cell) => cell && cell.length > MAX_CELL_LENGTH) &&
      `Values are cut at ${MAX_CELL_LENGTH} characters.`,
  ];
  return {
    text: [counted(shown.length, "row"), showRow(columns), ...shown].join("\n"),
    partial: notes.filter(Boolean).join(" ") || undefined,
  };
}

/** Where the columns of all tables do not fit, their names alone may. */
export function showSchema({ rows, more, cutBy }: Table, word = ""): Answer | undefined {
  const tables = new Map<string, string[]>();
  for (const [table, column, type, comment] of rows) {
    if (!table?.toLowerCase().includes(word.toLowerCase())) continue;
    tables.set(table, [
      ...(tables.get(table) ?? []),
      `${column} ${type}${comment ? ` /* ${showCell(comment)} */` : ""}`,
    ]);
  }
  const isCut = more > 0 || cutBy !== undefined;
  if (tables.size === 0 && !isCut) return undefined;
  const described = [...tables].map(([table, columns]) => `${table}(${columns.join(", ")})`);
  const isWhole = tables.size === 1 || fitting(described).length === tables.size;
  const shown = isWhole ? described : fitting([...tables.keys()]);
  const notes = [
    !isWhole && `Only the names of ${shown.length} tables fit. Pass table to see columns.`,
    isCut && "The schema is too large to read whole. Query information_schema for the rest.",
  ];
  return {
    text: [counted(tables.size, "table"), ...shown].join("\n"),
    partial: notes.filter(Boolean).join(" ") || undefined,
  };
}
