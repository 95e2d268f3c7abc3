import type { z } from "zod";
import { text } from "../../../../core/config/fields.ts";
import type { Redactor } from "../../../../core/redact/redact.ts";
import type { ToolOutcome } from "../../../../core/tools/tool.ts";
import { formatDuration, parseDuration, SECOND_MS } from "../../../../core/util/clock.ts";
import { clip } from "../../../../core/util/text.ts";
import { writtenDuration } from "../../../clients/settings.ts";
import { timeArgument } from "../../toolkit/survey.ts";
import { askPrometheus } from "./client.ts";
import { describeWarnings, meansMissingData, type Success } from "./reply.ts";
import { type Highest, readHighest, type Steps, showTime, summarise } from "./summary.ts";
import { type MetricsCall, type MetricsTool, prometheusTool } from "./toolkit/tool.ts";

const MAX_STEPS = 240;

// These check without converting, so that checked arguments can be stored and checked again.
const queryArguments = {
  query: text.describe("A PromQL expression"),
  time: timeArgument.optional().describe("When to evaluate it, or when the range ends. Default: now"),
  range: writtenDuration('"15m", "1h" or "7d"')
    .optional()
    .describe('How far to look back, such as "1h". Each series is then summarised as first, min, max and last'),
};

export const queryTool: MetricsTool = (group, clock) => {
  const ids = group.sources.map(({ id }) => id);
  const description = `Run a PromQL query on Prometheus (${ids.join(", ")}), at one moment or over a range.`;
  return prometheusTool({ name: "prometheus_query", description, arguments: queryArguments }, ask)(group, clock);
};

async function ask(
  { query, time, range }: z.output<z.ZodObject<typeof queryArguments>>,
  { source, now, context }: MetricsCall,
) {
  const toMs = time ? Date.parse(time) : now.getTime();
  const steps = stepsFor(toMs, parseDuration(range ?? ""));
  const reply = steps
    ? await askPrometheus(source, "query_range", { query, ...rangeForm(steps) }, context, readHighest)
    : await askPrometheus(source, "query", { query, time: showTime(toMs) }, context, readHighest);
  if (reply.status === "failed") return reply;

  const when = steps
    ? `from ${showTime(steps.fromMs)} to ${showTime(toMs)}, sampled every ${formatDuration(steps.stepMs)}`
    : `at ${showTime(toMs)}`;
  const period = steps || time ? { from: showTime(steps?.fromMs ?? toMs), to: showTime(toMs) } : undefined;
  return outcomeOf(reply, { query, scope: `Prometheus "${source.id}" ${when}`, steps, period }, context.redact);
}

/** A whole number of steps, so that the last point falls on the end of the range. */
function stepsFor(toMs: number, rangeMs: number | undefined): Steps | undefined {
  if (!rangeMs) return undefined;
  const stepMs = Math.ceil(rangeMs / MAX_STEPS / SECOND_MS) * SECOND_MS;
  return { fromMs: toMs - Math.ceil(rangeMs / stepMs) * stepMs, toMs, stepMs };
}

const rangeForm = ({ fromMs, toMs, stepMs }: Steps) => ({
  start: showTime(fromMs),
  end: showTime(toMs),
  step: String(stepMs / SECOND_MS),
});

interface Asked {
  query: string;
  scope: string;
  steps?: Steps;
  period?: { from: string; to: string };
}

function outcomeOf(
  { data, warnings, infos }: Success<Highest>,
  { query, scope, steps, period }: Asked,
  redact: Redactor["redact"],
): ToolOutcome {
  const summary = summarise(data, redact, steps);
  const warning = warnings.length > 0 && describeWarnings(warnings);
  const info = infos.length > 0 ? `\nPrometheus notes: ${clip(infos.join("; "), 1000)}` : "";
  // With a warning, no series may mean that the store which holds them is down.
  if (!summary && !warning) return { status: "empty", searched: `${query} on ${scope}${info}` };
  const partial = [summary?.leftOut, warning].filter(Boolean).join(" ") || undefined;
  const text = `${scope}: ${summary?.text ?? "no series came back"}${info}`;
  const missedSource = warnings.some(meansMissingData) || undefined;
  return { status: "ok", evidence: { text, query, range: period, partial, missedSource } };
}
