import { z } from "zod";
import { text } from "../../../../../core/config/fields.ts";
import {
  defineTool,
  type Tool,
  type ToolArgs,
  type ToolContext,
  type ToolOutcome,
} from "../../../../../core/tools/tool.ts";
import { type Clock, SECOND_MS } from "../../../../../core/util/clock.ts";
import { outcomeOf } from "../../../../clients/rest-api.ts";
import type { Named } from "../../../../clients/settings.ts";
import type { SourceGroup } from "../../../source.ts";
import { timeArgument } from "../../../toolkit/survey.ts";
import type { PrometheusSettings } from "../settings.ts";
import { Reader } from "./reader.ts";

/** Lets the client's timeout, which says what to do, come before the runner's. */
const TIMEOUT_MARGIN_MS = 2 * SECOND_MS;

// These check without converting, so that checked arguments can be stored and checked again.
export const serviceArgument = text.optional().describe("Default: all services");
export const sinceArgument = timeArgument.optional().describe("When the trouble began. Default: 15 minutes ago");
export const scopeArguments = { service: serviceArgument, since: sinceArgument };

interface Definition<Shape extends z.ZodRawShape> {
  name: string;
  description: string;
  /** `source` is added where there is a choice. */
  arguments: Shape;
}

export type MetricsTool = (group: SourceGroup<PrometheusSettings>, clock: Clock) => Tool;

export interface MetricsCall {
  source: Named<PrometheusSettings>;
  now: Date;
  context: ToolContext;
}

/** A read-only tool on the chosen Prometheus. A query that fails ends it with that failure. */
export function prometheusTool<Shape extends z.ZodRawShape>(
  definition: Definition<Shape>,
  run: (args: z.output<z.ZodObject<Shape>>, call: MetricsCall) => Promise<ToolOutcome>,
): MetricsTool {
  const own = z.object(definition.arguments);
  return ({ sources, runOn, suffix }, clock) => {
    const ids = sources.map(({ id }) => id);
    const source = z.enum(ids).optional().describe(`Which Prometheus to ask. Default: ${ids[0]}`);
    const shape: z.ZodRawShape = ids.length > 1 ? { ...definition.arguments, source } : definition.arguments;
    return defineTool<ToolArgs>({
      name: `${definition.name}${suffix}`,
      description: definition.description,
      effect: "read",
      parameters: z.strictObject(shape),
      timeoutMs: Math.max(...sources.map(({ timeout }) => timeout)) + TIMEOUT_MARGIN_MS,
      runOn,
      async run(args, context) {
        const chosen = sources.find(({ id }) => id === args.source) ?? sources[0];
        return outcomeOf(async () => run(own.parse(args), { source: chosen, now: clock.now(), context }));
      },
    });
  };
}

/** One that reads for itself, and sees only the series of its `service` if it is given one. */
export const metricsTool = <Shape extends z.ZodRawShape>(
  definition: Definition<Shape> & { run(args: z.output<z.ZodObject<Shape>>, reader: Reader): Promise<ToolOutcome> },
): MetricsTool =>
  prometheusTool(definition, (args, { source, now, context }) => {
    const only = "service" in args && typeof args.service === "string" ? args.service : undefined;
    return definition.run(args, new Reader(source, now, context, { only }));
  });
