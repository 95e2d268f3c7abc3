import { grouped } from "../../../core/util/collections.ts";
import { UsageError } from "../../../core/util/errors.ts";
import type { Series } from "../series.ts";
import { ZONE_NAME, zonesNamed } from "../zones.ts";
import { type Cell, type Row, refuse, splitRows } from "./cells.ts";
import { decimalMarkOf, isMissing, isQuantity, type Quantity, readQuantity } from "./numbers.ts";
import { looksLikeDate, looksLikeTime, readTimes } from "./times.ts";
import { inBrackets, NO_UNIT, type Unit, unitNamed } from "./units.ts";

const SERVICE_HEADING = /service|app|job|pod|instance|host|服务/i;
/** More than a change of the clocks or a few doubled rows would give. */
const ROWS_PER_TIME = 1.5;

interface TextColumn {
  name: string;
  cells: { text: string }[];
}

/** The data rows of one series, from 0, and what the file calls it. */
interface Part {
  labels: string[];
  rows: number[];
}

/** A query's export often has a row for each time and service, where a panel's has a column for each service. */
function splitByLabels(rows: number[], times: number[], texts: TextColumn[]): Part[] {
  const isLong = rows.length >= ROWS_PER_TIME * new Set(times).size;
  const telling = texts
    .filter(({ cells }) => isLong && new Set(cells.map(({ text }) => text)).size > 1)
    .sort((a, b) => Number(SERVICE_HEADING.test(b.name)) - Number(SERVICE_HEADING.test(a.name)));
  const labelsOf = (row = 0) => telling.map(({ cells }) => cells[row]?.text ?? "");
  return [...grouped(rows, (row) => labelsOf(row).join("\n")).values()].map((own) => ({
    labels: labelsOf(own[0]),
    rows: own,
  }));
}

/** As a column would be headed: `service|metric`. */
const headingOf = ({ labels: [service, ...more] }: Part, name: string): string =>
  service === undefined ? name : `${service}|${[...more, name].join(" ")}`;

export interface Column extends Series {
  name: string;
  /** The unit in which the file gives its latest values. */
  written: Unit;
  /** What one of the values is worth in seconds or bytes. Not 1 where they are bare numbers under a unit. */
  worth: number;
}

export interface Table {
  /** The columns of numbers, each oldest first. */
  columns: Column[];
  /** For each position in a column, its data row in the file, from 0. */
  fileRows: number[];
}

const TIME_HEADING = /^(_?time|timestamp|date|date[ _]?time|ts|epoch|时间|日期|时间戳)( ?\(.*\))?$/i;
const SUMMARY = /^((grand |sub)?total|sum|average|mean|合计|总计)(?![a-z])/i;
const ZONE_IN_HEADING = new RegExp(`(?<=^\\S+ |[([])${ZONE_NAME}`);
const TIME_OF_DAY = /^\d\d?:\d\d/;

/** Reads a time column and columns of numbers, as Grafana and spreadsheets export them. Throws `UsageError`. */
export function parseTable(text: string): Table {
  const { rows, delimiter } = splitRows(text);
  const { headings, unitRow, data } = findData(rows);
  const cellsOf = (at: number): Cell[] => data.map(({ cells, line }) => ({ text: cells[at] ?? "", line }));
  const sample = data[0]?.cells ?? [];
  const timeAt = timeColumnOf(headings, sample);
  const clockAt = sample.findIndex((cell) => TIME_OF_DAY.test(cell));
  const noteOn = (at: number) => inBrackets(unitRow[at] ?? "") ?? (unitRow[at] || inBrackets(headings[at] ?? ""));
  const times = readTimes(
    data.map(({ cells, line }) => ({ text: `${cells[timeAt] ?? ""} ${cells[clockAt] ?? ""}`.trim(), line })),
    [timeAt, clockAt]
      .flatMap((at) => [noteOn(at), ZONE_IN_HEADING.exec(headings[at] ?? "")?.[0]])
      .find((note) => note && zonesNamed(note).length > 0),
  );

  const others = headings
    .map((name, at) => ({ name: name || `column ${at + 1}`, at, cells: cellsOf(at) }))
    // An unnamed first column is the row number that pandas and R write.
    .filter(({ at }) => at !== timeAt && !(at === 0 && headings[0] === ""));
  const numeric = others.filter(({ cells }) => cells.some((cell) => isQuantity(cell.text)));
  if (numeric.length === 0) throw new UsageError("No column holds numbers. Export the values beside their times.");
  const everyCell = numeric.flatMap(({ cells }) => cells);
  const mark = decimalMarkOf(everyCell, delimiter);

  const fileRows = times.map((_, row) => row).sort((a, b) => (times[a] ?? 0) - (times[b] ?? 0));
  const texts = others.filter((column) => column.at !== clockAt && !numeric.includes(column));
  const parts = splitByLabels(fileRows, times, texts);
  const columns = numeric.flatMap(({ name, at, cells }) => {
    const quantities = cells.map((cell) => ({ cell, ...readQuantity(cell, mark) }));
    return parts.map((part): Column => {
      const own = part.rows.flatMap((row) => quantities[row] ?? []);
      const ownTimes = part.rows.map((row) => times[row] ?? Number.NaN);
      return { name: headingOf(part, name), times: ownTimes, ...inOneUnit(own, unitNamed(noteOn(at) ?? "")) };
    });
  });
  return { columns, fileRows };
}

/** `stated` is the unit of the numbers that have none. */
function inOneUnit(quantities: (Quantity & { cell: Cell })[], stated = NO_UNIT) {
  const { unit, scale, dimension } = quantities.findLast((quantity) => quantity.unit) ?? NO_UNIT;
  if (!unit)
    return { values: quantities.map(({ value }) => value), written: { ...stated, scale: 1 }, worth: stated.scale };
  const alien = quantities.find((quantity) => dimension && (quantity.dimension ?? dimension) !== dimension);
  if (alien)
    throw refuse(alien.cell, `cannot be compared with the column's values in ${unit}. Give each its own column`);
  const values = quantities.map((quantity) => quantity.value * (quantity.unit ? 1 : stated.scale));
  return { values, written: { unit, scale, dimension }, worth: 1 };
}

const holdsNoData = (row?: Row) => row?.cells.every((cell) => !looksLikeTime(cell) && !isQuantity(cell));
const namesTime = (row?: Row) => row?.cells.some((cell) => TIME_HEADING.test(cell));

/** It stands between the heading and the data, and has a unit in it, or the row above is clearly the heading. */
function isUnitRow(row?: Row, above?: Row): boolean {
  if (!row || !above || !holdsNoData(row) || !holdsNoData(above) || namesTime(row)) return false;
  const hasUnit = row.cells.slice(1).some((cell) => cell && unitNamed(inBrackets(cell) ?? cell));
  const leavesTimeBlank = !row.cells[0] && above.cells.length === row.cells.length && above.cells.every(Boolean);
  return above.cells.filter(Boolean).length > 1 && Boolean(namesTime(above) || hasUnit || leavesTimeBlank);
}

/** The heading is the row just above the data, or above their units. Titles, repeated headings and rows of totals are left out. */
function findData(rows: Row[]): { headings: string[]; unitRow: string[]; data: Row[] } {
  const isData = ({ cells }: Row) => {
    const timeAt = cells.findIndex(looksLikeTime);
    return timeAt >= 0 && cells.some((cell, at) => at !== timeAt && isQuantity(cell));
  };
  const named = rows.findIndex((row, at) => namesTime(row) && rows[at + 1]?.cells.some(looksLikeTime));
  let start = named >= 0 ? named + 1 : rows.findIndex(isData);
  while (named < 0 && rows[start - 1]?.cells.every((cell, at) => (at ? isMissing(cell) : looksLikeTime(cell)))) start--;
  const first = rows[start];
  if (!first) {
    const example = 'such as "2026-03-31 09:30:00,12.5"';
    throw new UsageError(`No row holds a time and a number. Give a CSV file with a heading and rows ${example}.`);
  }
  const unitRow = (isUnitRow(rows[start - 1], rows[start - 2]) && rows[start - 1]?.cells) || [];
  const above = rows[start - (unitRow.length > 0 ? 2 : 1)]?.cells;
  const headings = above && above.length > 1 ? above : first.cells.map((_, at) => `column ${at + 1}`);
  const data = rows
    .slice(start)
    .filter(({ cells }) => !SUMMARY.test(cells[0] ?? "") || cells.some(looksLikeDate))
    .filter(
      ({ cells }) => ![headings, unitRow].some((row) => row.length > 0 && row.every((cell, at) => cell === cells[at])),
    );
  const wide = data.find(({ cells }) => cells.slice(headings.length).some(Boolean));
  if (wide) {
    const problem = `has more cells than the ${headings.length} headings. Put quotes around values that hold a comma`;
    throw refuse({ text: wide.cells.join(","), line: wide.line }, problem);
  }
  return { headings, unitRow, data };
}

function timeColumnOf(headings: string[], sample: string[]): number {
  const guesses = [
    sample.findIndex((cell, at) => looksLikeTime(cell) && TIME_HEADING.test(headings[at] ?? "")),
    sample.findIndex(looksLikeDate),
    headings.findIndex((heading) => TIME_HEADING.test(heading)),
    sample.findIndex((cell) => /^1\d{9}(\d{3})?$/.test(cell)),
  ];
  return guesses.find((at) => at >= 0) ?? 0;
}
