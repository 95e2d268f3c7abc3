import { grouped } from "../../../core/util/collections.ts";

const SERVICE_HEADING = /service|app|job|pod|instance|host|服务/i;
/** More than a change of the clocks or a few doubled rows would give. */
const ROWS_PER_TIME = 1.5;

interface TextColumn {
  name: string;
  cells: { text: string }[];
}

/** The data rows of one series, from 0, and what the file calls it. */
export interface Part {
  labels: string[];
  rows: number[];
}

/** A query's export often has a row for each time and service, where a panel's has a column for each service. */
export function splitByLabels(rows: number[], times: number[], texts: TextColumn[]): Part[] {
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
export const headingOf = ({ labels: [service, ...more] }: Part, name: string): string =>
  service === undefined ? name : `${service}|${[...more, name].join(" ")}`;
