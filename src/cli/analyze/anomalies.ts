import { UsageError } from "../../../core/util/errors.ts";
import { findAnomalies, LEAST_HISTORY } from "../../../ops/analysis/anomalies.ts";
import { readSeries } from "../../../ops/analysis/csv/files.ts";
import { showIn } from "../../../ops/analysis/csv/numbers.ts";
import { formatUtc } from "../../../ops/analysis/csv/times.ts";
import { findOnset } from "../../../ops/analysis/onset.ts";
import { pointsOf } from "../../../ops/analysis/series.ts";
import type { Flags } from "../flags.ts";

export async function run(flags: Flags, [path = "-"]: string[]): Promise<void> {
  const { column, fileRows } = await readSeries(path);
  const count = pointsOf(column).length;
  if (count <= LEAST_HISTORY)
    throw new UsageError(`${count} values are too few to tell what is usual. Export more than ${LEAST_HISTORY}.`);
  const anomalies = findAnomalies(column).map((found) => ({ ...found, row: fileRows[found.row] }));
  if (flags.json) return console.log(JSON.stringify({ anomalies }));

  const show = (value: number) => showIn(column.written, value);
  console.log(`Unusual episodes in ${count} values of ${column.name}: ${anomalies.length || "none"}`);
  for (const { row, time, value } of anomalies) console.log(`  ${formatUtc(time)}  ${show(value)}  (row ${row})`);
  const onset = findOnset(column);
  if (!onset) return;
  const levels = `from ${show(onset.before)} to ${show(onset.after)}`;
  console.log(`A lasting ${onset.kind} ${levels} began at ${formatUtc(onset.time)}.`);
}
