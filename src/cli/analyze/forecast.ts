import { formatDuration, SECOND_MS } from "../../../core/clock.ts";
import { UsageError } from "../../../core/errors.ts";
import { readSeries } from "../../../ops/analysis/csv/files.ts";
import { parseQuantity } from "../../../ops/analysis/csv/numbers.ts";
import { formatUtc } from "../../../ops/analysis/csv/times.ts";
import { type Forecast, forecast, LEAST_POINTS } from "../../../ops/analysis/forecast/forecast.ts";
import { peaks } from "../../../ops/analysis/forecast/peaks.ts";
import { pointsOf } from "../../../ops/analysis/series.ts";
import { rounded } from "../../../ops/analysis/stats.ts";
import type { Flags } from "../cli.ts";

export async function run(flags: Flags, [path = "-"]: string[]): Promise<void> {
  const limit = parseQuantity(flags.limit ?? "", ".");
  if (!limit) throw new UsageError("--limit needs the level that must not be reached, such as 100, 90% or 500GiB.");
  const { column } = await readSeries(path);
  if (column.scaled && limit.value !== 0 && !/\p{L}$/u.test(flags.limit ?? ""))
    throw new UsageError(`The values of ${column.name} have units. Give --limit one too, such as 500GiB or 800ms.`);

  const outlook = forecast(column, limit.value);
  if (outlook.status === "too_little_data")
    throw new UsageError(`A forecast needs ${LEAST_POINTS} values since the last clean-up. Export a longer period.`);
  const asOf = pointsOf(column).at(-1)?.time ?? 0;
  const { daily, weekly } = peaks(column, "UTC");
  if (flags.json)
    return console.log(JSON.stringify({ ...outlook, limit: limit.value, asOf, peaks: { daily, weekly } }));

  console.log(`${column.name} was ${rounded(outlook.current)} at ${formatUtc(asOf)}.`);
  console.log(describe(outlook, `${outlook.bound} of ${rounded(limit.value)}`, asOf));
  if (daily) console.log(`Daily peak: the hour from ${daily.hour}:00 UTC, ${describeLevels(daily)}.`);
  if (weekly) console.log(`Weekly peak: ${weekly.weekday}, ${describeLevels(weekly)}.`);
}

function describe(outlook: Forecast, limit: string, asOf: number): string {
  if (outlook.status === "reached") return `It has already reached the ${limit}.`;
  if (outlook.status !== "approaching") return `The ${limit} is not in sight.`;
  const { seconds, earliestSeconds, latestSeconds, perDay } = outlook;
  const span = (length: number) => formatDuration(Math.max(1, length) * SECOND_MS);
  return [
    `At ${rounded(perDay)} a day, it reaches the ${limit} in about ${span(seconds)}, on ${formatUtc(asOf + seconds)}.`,
    `Likely range: ${span(earliestSeconds)} to ${latestSeconds === null ? "never" : span(latestSeconds)}.`,
  ].join("\n");
}

const describeLevels = ({ level, typical }: { level: number; typical: number }) =>
  `at ${rounded(level)} against a typical ${rounded(typical)}`;
