import type { ToolOutcome } from "../../../../core/tool.ts";
import type { Series } from "../../../analysis/series.ts";
import type { Reader } from "../toolkit/reader.ts";
import { type MetricsTool, metricsTool, scopeArguments } from "../toolkit/tool.ts";
import { type Window, windowOf } from "../toolkit/window.ts";

/** Where, when and at what one diagnosis looks. */
export interface Scope {
  reader: Reader;
  window: Window;
  service?: string;
}

export interface Subject {
  service: string;
  instance?: string;
}

export const nameOf = ({ service, instance }: Subject): string =>
  instance && instance !== service ? `${service} (${instance})` : service;

export const diagnosticTool = (
  name: string,
  description: string,
  run: (scope: Scope) => Promise<ToolOutcome>,
): MetricsTool =>
  metricsTool({
    name,
    description,
    arguments: scopeArguments,
    run: async ({ service, since }, reader) => run({ reader, service, window: await windowOf(reader, since) }),
  });

export const nothingFound = ({ reader, service }: Scope, what: string): ToolOutcome =>
  reader.empty(service ? `${what} of service ${JSON.stringify(service)}` : what);

export function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** Point by point. A gap counts as nothing, unless all have it. */
export function added(parts: Series[]): Series {
  const times = parts[0]?.times ?? [];
  const values = times.map(() => Number.NaN);
  for (const part of parts) {
    for (const [at, value] of part.values.entries()) if (!Number.isNaN(value)) values[at] = (values[at] || 0) + value;
  }
  return { times, values };
}

/** Point by point; NaN where the whole is missing or zero. */
export const divided = (part: Series, { times, values }: Series): Series => ({
  times,
  values: values.map((whole, at) => (whole > 0 ? (part.values[at] ?? Number.NaN) / whole : Number.NaN)),
});
