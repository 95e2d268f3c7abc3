import { formatDuration, SECOND_MS } from "../../../core/util/clock.ts";
import { UsageError } from "../../../core/util/errors.ts";
import { readSeries } from "../../../ops/analysis/csv/files.ts";
import { parseQuantity, type Quantity, showIn } from "../../../ops/analysis/csv/numbers.ts";
import type { Column } from "../../../ops/analysis/csv/table.ts";
import { formatUtc } from "../../../ops/analysis/csv/times.ts";
import { type Forecast, forecast, LEAST_POINTS } from "../../../ops/analysis/forecast/forecast.ts";
import { peaks } from "../../../ops/analysis/forecast/peaks.ts";
import { pointsOf } from "../../../ops/analysis/series.ts";
import type { Flags } from "../flags.ts";

export async function run(flags: Flags, [path = "-"]: string[]): Promise<void> {
  const typed = parseQuantity(flags.limit ?? "", ".");
  if (!typed) throw new UsageError("--limit needs the level that must not be reached, such as 100, 90% or 500GiB.");
  const { column } = await readSeries(path);
  const limit = limitFor(column, typed);
  const show = (value: number) => showIn(column.written, value);

  const outlook = forecast(column, limit);
  if (outlook.status === "too_little_data")
    throw new UsageError(`A forecast needs ${LEAST_POINTS} values since the last clean-up. Export a longer period.`);
  const asOf = pointsOf(column).at(-1)?.time ?? 0;
  const { daily, weekly } = peaks(column, "UTC");
  if (flags.json) return console.log(JSON.stringify({ ...outlook, limit, asOf, peaks: { daily, weekly } }));

  console.log(`${column.name} was ${show(outlook.current)} at ${formatUtc(asOf)}.`);
  console.log(describe(outlook, `${outlook.bound} of ${show(limit)}`, asOf, show));
  const describeLevels = ({ level, typical }: { level: number; typical: number }) =>
    `at ${show(level)} against a typical ${show(typical)}`;
  if (daily) console.log(`Daily peak: the hour from ${daily.hour}:00 UTC, ${describeLevels(daily)}.`);
  if (weekly) console.log(`Weekly peak: ${weekly.weekday}, ${describeLevels(weekly)}.`);
}

function limitFor({ name, written, worth, values }: Column, { value, unit, dimension }: Quantity): number {
  if (dimension && written.dimension && dimension !== written.dimension)
    throw new UsageError(`The values of ${name} are in ${written.unit}, and --limit is in ${unit}. Give it like them.`);
  if (written.scale !== 1 && value !== 0 && !/\p{L}$/u.test(unit))
    throw new UsageError(`The values of ${name} have units. Give --limit one too, such as 500GiB or 800ms.`);
  // Prometheus keeps shares from 0 to 1.
  const isShare = unit === "%" && written.unit === "" && !values.some((one) => one > 1);
  return isShare ? value / 100 : unit ? value / worth : value;
}

function describe(outlook: Forecast, limit: string, asOf: number, show: (value: number) => string): string {
  if (outlook.status === "reached") return `It has already reached the ${limit}.`;
  if (outlook.status !== "approaching") return `The ${limit} is not in sight.`;
  const { seconds, earliestSeconds, latestSeconds, perDay } = outlook;
  const span = (length: number) => formatDuration(Math.max(1, length) * SECOND_MS);
  return [
    `At ${show(perDay)} a day, it reaches the ${limit} in about ${span(seconds)}, on ${formatUtc(asOf + seconds)}.`,
    `Likely range: ${span(earliestSeconds)} to ${latestSeconds === null ? "never" : span(latestSeconds)}.`,
  ].join("\n");
}
