import { z } from "zod";
import { text } from "../../core/config/fields.ts";
import type { Redactor } from "../../core/redact/redact.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import type { Tool } from "../../core/tools/tool.ts";
import { parseDuration, SECOND_MS } from "../../core/util/clock.ts";
import { clip } from "../../core/util/text.ts";
import { pointsOf, valuesOf } from "../analysis/series.ts";
import { rounded } from "../analysis/stats.ts";
import { listChanges } from "../changes/changes.ts";
import { postChart } from "../charts/post.ts";
import { serviceOf } from "../labels/subject.ts";
import { rangeArgument } from "../sources/metrics/prometheus/inspection/resources.ts";
import type { PrometheusSettings } from "../sources/metrics/prometheus/settings.ts";
import { chartOf } from "../sources/metrics/prometheus/toolkit/chart.ts";
import type { LabelledSeries, Range } from "../sources/metrics/prometheus/toolkit/reader.ts";
import { metricsTool, timeArgument } from "../sources/metrics/prometheus/toolkit/tool.ts";
import { rangeOf } from "../sources/metrics/prometheus/toolkit/window.ts";
import type { SourceGroup } from "../sources/source.ts";

/** As many as a chart holds, so that none is averaged away. */
const MAX_STEPS = 119;
const MOST_CHANGES = 10;

const chartArguments = {
  query: text.describe("A PromQL expression"),
  title: text.max(80).describe("A few words, in the reader's language"),
  unit: z.enum(["ratio", "bytes", "seconds", "per_second", "cores", "number"]).default("number"),
  range: rangeArgument("1h"),
  time: timeArgument.optional().describe("When the range ends. Default: now"),
  threshold: z.number().optional(),
  onset: timeArgument.optional().describe("When the trouble began"),
};

export function chartTool(runtime: Runtime, timeZone: string, group: SourceGroup<PrometheusSettings>): Tool {
  const toolFor = (sessionId: string) =>
    metricsTool({
      name: "chart",
      description: "Posts a picture of a PromQL query to this conversation's chats, with deploys marked.",
      arguments: chartArguments,
      async run({ query, title, unit, range, time, threshold, onset }, reader) {
        const to = time ? Math.floor(Date.parse(time) / SECOND_MS) : reader.now;
        const period = rangeOf(to - (parseDuration(range) ?? 0) / SECOND_MS, to, 1, MAX_STEPS);
        const found = await reader.range(query, period);
        const lines = highestFirst(found, reader.redact);
        if (lines.length === 0) return reader.empty(`values of ${query} over ${range}`);

        const chart = chartOf({ en: title, zh: title }, unit, lines, threshold);
        const drawn = lines.slice(0, chart.lines.length);
        const marks = await marksFor(runtime, period, drawn);
        const view = { timeZone, marks, onset: onset ? new Date(onset) : undefined };
        if (!(await postChart(runtime, sessionId, chart, view))) {
          return { status: "failed", reason: "This conversation has no chat to post a picture to.", fault: "request" };
        }
        const report = [
          `Posted the chart "${title}". Do not link to it.`,
          ...drawn.map(({ label, peak, last }) => `${label}: peak ${rounded(peak)}, last ${rounded(last)}`),
          ...marks.map(({ at, label }) => `Marked: ${label} at ${at.toISOString()}`),
        ];
        const partial =
          lines.length > drawn.length
            ? `Only the ${drawn.length} highest of ${lines.length} series are drawn.`
            : undefined;
        return reader.ok(report.join("\n"), { range: period, partial });
      },
    })(group, runtime.clock);
  return { ...toolFor(""), run: (args, context) => toolFor(context.sessionId).run(args, context) };
}

/** Each is named by the labels in which the series differ. */
function highestFirst(found: LabelledSeries[], redact: Redactor["redact"]) {
  const names = new Set(found.flatMap(({ labels }) => Object.keys(labels)));
  const telling = [...names].filter(
    (name) => found.length === 1 || found.some(({ labels }) => labels[name] !== found[0]?.labels[name]),
  );
  return found
    .flatMap((series) => {
      const values = valuesOf(pointsOf(series));
      const label = clip(redact(telling.flatMap((name) => series.labels[name] ?? []).join(" ")), 200) || "value";
      return values.slice(-1).map((last) => ({ ...series, label, last, peak: Math.max(...values) }));
    })
    .sort((a, b) => b.peak - a.peak);
}

/** The changes to the services drawn, or to any where they had none. One reported in several steps is marked at its first. */
async function marksFor({ db }: Runtime, { from, to }: Range, drawn: LabelledSeries[]) {
  const period = { from: new Date(from * SECOND_MS), to: new Date(to * SECOND_MS), limit: MOST_CHANGES };
  const own = await listChanges(db, { ...period, services: drawn.map(({ labels }) => serviceOf(labels)) });
  const changes = own.length > 0 ? own : await listChanges(db, period);
  const marks = changes.map(({ at, service, version, summary }) => ({
    at,
    label: [service, version ?? summary].filter(Boolean).join(" "),
  }));
  return [...new Map(marks.map((mark) => [mark.label, mark])).values()];
}
