import { setImmediate as yieldTurn } from "node:timers/promises";
import { z } from "zod";
import { text } from "../../../../../core/config/fields.ts";
import type { Shortage } from "../../../../../core/tools/signs.ts";
import { formatDuration, SECOND_MS } from "../../../../../core/util/clock.ts";
import { distinctBy } from "../../../../../core/util/collections.ts";
import { type Forecast, forecast } from "../../../../analysis/forecast/forecast.ts";
import { valuesWithin } from "../../../../analysis/series.ts";
import { rounded } from "../../../../analysis/stats.ts";
import type { Names } from "../../../../diagnosis/topology/names.ts";
import { percent, shortList } from "../../../toolkit/listing.ts";
import { levelsOf, type Present } from "../survey/present.ts";
import { readNames } from "../survey/scope.ts";
import { chartOf } from "../toolkit/chart.ts";
import { ofService } from "../toolkit/labels.ts";
import type { LabelledSeries, Reader } from "../toolkit/reader.ts";
import { metricsTool, serviceArgument } from "../toolkit/tool.ts";
import {
  fastestFilling,
  type History,
  highestNow,
  historyOf,
  keyOf,
  placeOf,
  RESOURCES,
  type Resource,
  rangeArgument,
  usageOf,
} from "./resources.ts";

const MOST_SERIES = 100;

const MOST_CHARTS = 6;

/** A query of the caller's has no `resource`. */
type Outlook = Forecast & { name: string; resource?: Resource; series: LabelledSeries };

/** What is forecast. `cut` says which series were left out. */
interface Subject {
  name: string;
  resource?: Resource;
  lines: LabelledSeries[];
  cut?: string;
}

export const capacityForecast = metricsTool({
  name: "capacity_forecast",
  description:
    "When disks, memory and CPU will run out at the present trend, with a range. Or when a query will reach a limit.",
  arguments: {
    service: serviceArgument,
    range: rangeArgument("7d"),
    query: text.optional().describe("PromQL to forecast instead"),
    limit: z.number().optional().describe("The value at which the query has run out"),
  },
  async run({ service, range, query, limit }, reader) {
    if ((query === undefined) !== (limit === undefined)) {
      return { status: "failed", reason: "Give query and limit together, or neither.", fault: "arguments" };
    }
    const [history, names] = await Promise.all([historyOf(reader, range), readNames(reader.aside())]);
    const found: Subject[] = query
      ? [await ofQuery(reader, ofService(query, service), history)]
      : await Promise.all(
          RESOURCES.filter(({ unit }) => unit === "ratio").map((one) => ofResource(reader, one, service, history)),
        );

    const outlooks: Outlook[] = [];
    let stopped = 0;
    for (const { name, resource, lines } of found) {
      for (const line of lines) {
        // Its trend may well have ended with it.
        if (valuesWithin(line, history.to - history.rateSeconds, history.to).length === 0) {
          stopped++;
          continue;
        }
        outlooks.push({
          name: `${placeOf(line.labels)}, ${name}`,
          resource,
          series: line,
          ...forecast(line, limit ?? 1, query ? undefined : "ceiling"),
        });
        await yieldTurn();
      }
    }
    const silence = `${stopped} series stopped reporting, so nothing is known of what they measured.`;
    if (outlooks.length === 0 && stopped > 0) return { status: "failed", reason: silence, fault: "request" };
    if (outlooks.length === 0)
      return reader.empty(query ?? `metrics with a known capacity${service ? ` of ${service}` : ""}`);
    const unknown = outlooks.filter(({ status }) => status === "too_little_data").length;
    if (unknown === outlooks.length) {
      const reason = `${history.span} of history has too few points to show a trend.`;
      return { status: "failed", reason, fault: "request" };
    }

    const show = query ? (value: number) => String(rounded(value)) : percent;
    const ending = outlooks
      .flatMap((outlook) => {
        const described = describe(outlook, show);
        return described ? { ...described, outlook } : [];
      })
      .sort((a, b) => a.seconds - b.seconds);
    const { listed, partial } = shortList(ending);
    const verdict = `${ending.length || "None"} of ${outlooks.length - unknown} running out, going by the last ${history.span}.`;
    const gaps = [
      partial,
      stopped > 0 && silence,
      unknown > 0 && `${unknown} more have too little history to say.`,
      ...new Set(found.map(({ cut }) => cut)),
    ];
    return reader.ok([verdict, ...listed.map(({ line }) => line)], {
      range: history,
      reading: {
        shortages: ending.flatMap(({ outlook }, rank) => shortageOf(outlook, names, rank < MOST_CHARTS) ?? []),
        levels: levelsOf(outlooks.flatMap((outlook) => levelOf(outlook, names))),
      },
      gaps,
    });
  },
});

async function ofQuery(reader: Reader, query: string, history: History): Promise<Subject> {
  const lines = await reader.range(query, history);
  const rest = lines.length - MOST_SERIES;
  const cut = rest > 0 ? `${MOST_SERIES} series were examined, and ${rest} more were not. Name a service.` : undefined;
  return { name: "query", lines: lines.slice(0, MOST_SERIES), cut };
}

/** Among many, the one that runs out first need not be one of the fullest. */
async function ofResource(reader: Reader, resource: Resource, service: string | undefined, history: History) {
  const [{ name }, query] = [resource, ofService(resource.query(history), service)];
  const fullest = await reader.range(highestNow(query, MOST_SERIES + 1, history), history);
  if (fullest.length <= MOST_SERIES) return { name, resource, lines: fullest };
  const fastest = await reader.range(fastestFilling(query, MOST_SERIES, history), history);
  const lines = distinctBy([...fullest, ...fastest], ({ labels }) => keyOf(labels));
  const cut = `Of a kind, only the ${MOST_SERIES} fullest and the ${MOST_SERIES} that fill fastest were examined.`;
  return { name, resource, lines, cut };
}

function levelOf({ resource, series, ...outlook }: Outlook, names: Names): Present[] {
  if (!resource || outlook.status === "too_little_data") return [];
  return [[usageOf(resource, series.labels, outlook.current, names).series, outlook.current]];
}

function shortageOf({ resource, series, ...outlook }: Outlook, names: Names, isCharted: boolean): Shortage | undefined {
  if (!resource || outlook.status === "too_little_data") return undefined;
  const usage = usageOf(resource, series.labels, outlook.current, names);
  const title = { en: `${usage.place}: ${usage.resource.en}`, zh: `${usage.place}：${usage.resource.zh}` };
  const chart = isCharted ? chartOf(title, "ratio", [{ ...series, label: usage.place }], 1) : undefined;
  if (outlook.status !== "approaching") return { ...usage, chart };
  const { perDay, seconds, earliestSeconds, latestSeconds } = outlook;
  return { ...usage, chart, trend: { perDay, seconds, earliestSeconds, latestSeconds } };
}

function describe(outlook: Outlook, show: (value: number) => string) {
  if (outlook.status === "reached")
    return { seconds: -1, line: `${outlook.name}: at its limit now (${show(outlook.current)})` };
  if (outlook.status !== "approaching") return undefined;
  const { name, current, perDay, seconds, earliestSeconds, latestSeconds } = outlook;
  const span = (seconds: number) => formatDuration(seconds * SECOND_MS);
  const range = `${span(earliestSeconds)} to ${latestSeconds === null ? "never" : span(latestSeconds)}`;
  const pace = `${perDay > 0 ? "+" : ""}${show(perDay)} a day`;
  return { seconds, line: `${name}: runs out in about ${span(seconds)} (${range}); ${show(current)} now, ${pace}` };
}
