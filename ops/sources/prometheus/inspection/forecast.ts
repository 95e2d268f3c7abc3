import { setImmediate as yieldTurn } from "node:timers/promises";
import { z } from "zod";
import { formatDuration, SECOND_MS } from "../../../../core/clock.ts";
import { text } from "../../../../core/config/fields.ts";
import type { Shortage } from "../../../../core/signs.ts";
import { type Forecast, forecast } from "../../../analysis/forecast/forecast.ts";
import { valuesWithin } from "../../../analysis/series.ts";
import { rounded } from "../../../analysis/stats.ts";
import type { Names } from "../../../diagnosis/topology/names.ts";
import { percent, shortList } from "../../../inspection/listing.ts";
import { levelsOf, type Present } from "../survey/present.ts";
import { readNames } from "../survey/scope.ts";
import { chartOf } from "../toolkit/chart.ts";
import { ofService } from "../toolkit/labels.ts";
import type { LabelledSeries } from "../toolkit/reader.ts";
import { metricsTool, serviceArgument } from "../toolkit/tool.ts";
import { highestNow, historyOf, placeOf, RESOURCES, type Resource, rangeArgument, usageOf } from "./resources.ts";

const MOST_SERIES = 100;

const MOST_CHARTS = 6;

/** A query of the caller's has no `resource`. */
type Outlook = Forecast & { name: string; resource?: Resource; series: LabelledSeries };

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
    const subjects: { name: string; query: string; resource?: Resource }[] = query
      ? [{ name: "query", query: ofService(query, service) }]
      : RESOURCES.filter(({ unit }) => unit === "ratio").map((resource) => ({
          resource,
          name: resource.name,
          query: highestNow(ofService(resource.query(history), service), MOST_SERIES + 1, history),
        }));
    const found = await Promise.all(
      subjects.map(async ({ query, ...subject }) => ({ ...subject, lines: await reader.range(query, history) })),
    );

    const outlooks: Outlook[] = [];
    let stopped = 0;
    for (const { name, resource, lines } of found) {
      for (const line of lines.slice(0, MOST_SERIES + 1)) {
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
      return {
        status: "failed",
        reason: `${history.span} of history has too few points to show a trend.`,
        fault: "request",
      };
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
      found.some(({ lines }) => lines.length > MOST_SERIES) &&
        `Only about ${MOST_SERIES} series of a kind were examined. Name a service.`,
    ];
    return reader.ok([verdict, ...listed.map(({ line }) => line)].join("\n"), {
      range: history,
      reading: {
        shortages: ending.flatMap(({ outlook }, rank) => shortageOf(outlook, names, rank < MOST_CHARTS) ?? []),
        levels: levelsOf(outlooks.flatMap((outlook) => levelOf(outlook, names))),
      },
      partial: gaps.filter(Boolean).join(" "),
    });
  },
});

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
