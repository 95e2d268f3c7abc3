import { describeError, UsageError } from "../../../core/util/errors.ts";
import { nameOfInput, readText } from "../input.ts";
import type { Series, SeriesByService } from "../series.ts";
import { type Column, parseTable, type Table } from "./table.ts";

/** Whatever goes wrong is the file's fault, and is reported under its name. */
export async function readInput<T>(path: string, parse: (text: string) => T): Promise<T> {
  const text = await readText(path).catch((error) => {
    throw new UsageError(describeError(error));
  });
  try {
    return parse(text);
  } catch (error) {
    throw error instanceof UsageError ? new UsageError(`${nameOfInput(path)}: ${error.message}`) : error;
  }
}

export const readSeries = (path: string): Promise<{ column: Column; fileRows: Table["fileRows"] }> =>
  readInput(path, (text) => {
    const { columns, fileRows } = parseTable(text);
    const [column, second] = columns;
    if (column && !second) return { column, fileRows };
    const names = `"${column?.name}" and "${second?.name}"`;
    throw new UsageError(
      `It has ${columns.length} columns of numbers, such as ${names}. Keep the time and only one series.`,
    );
  });

export const readSeriesByService = (path: string): Promise<SeriesByService> =>
  readInput(path, (text) => {
    const services = new Map<string, Map<string, Series>>();
    // By name, so that the order of the columns breaks no tie.
    for (const column of parseTable(text).columns.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const [service, metric] = splitHeading(column.name);
      const metrics = services.get(service) ?? new Map<string, Series>();
      if (metrics.has(metric)) throw new UsageError(`Two columns are named "${column.name}". Rename or remove one.`);
      services.set(service, metrics.set(metric, inBaseUnit(column)));
    }
    return Object.fromEntries([...services].map(([service, metrics]) => [service, Object.fromEntries(metrics)]));
  });

/** So that columns in different units compare. */
function inBaseUnit({ times, values, worth, written: { unit, dimension } }: Column): Series {
  const per = /\/.*/.exec(unit)?.[0];
  return { times, values: values.map((value) => value * worth), unit: dimension && { dimension, per } };
}

const SERVICE_LABELS = ["service", "service_name", "app", "job", "pod", "instance"];

/** `service|metric`, or a Prometheus legend. Any other heading is a service of its own, as in a panel of one metric. */
function splitHeading(heading: string): [service: string, metric: string] {
  const labelled = SERVICE_LABELS.map((label) => new RegExp(`[{, ]${label}="([^"]+)"`).exec(heading)?.[1]).find(
    Boolean,
  );
  if (labelled) return [labelled, heading];
  const bar = heading.lastIndexOf("|");
  return bar > 0 ? [heading.slice(0, bar).trim(), heading.slice(bar + 1).trim()] : [heading, heading];
}
