import { z } from "zod";
import type { PlannedCall } from "../../core/checks/batches.ts";
import {
  defineTool,
  failure,
  type Tool,
  type ToolArgs,
  type ToolContext,
  type ToolOutcome,
} from "../../core/tools/tool.ts";
import { TimedOut, withDeadline } from "../../core/util/abort.ts";
import { type Clock, formatDuration, SECOND_MS } from "../../core/util/clock.ts";
import { describeError } from "../../core/util/errors.ts";
import type { Incident } from "../incidents/tables.ts";
import { scopeArguments } from "../sources/metrics/prometheus/toolkit/tool.ts";
import { fleetVerdict } from "./fleet-verdict.ts";
import { lookBack } from "./lasting.ts";
import { FORECAST } from "./shortages.ts";

/** The tools of one source, or the probes, or the objectives. */
export interface Vantage {
  name: string;
  tools: Tool[];
}

export const HEALTH_CHECKS = [
  ...["check_targets", "check_certificates", "check_requests", "check_latency", "check_slo"],
  ...[
    "check_cpu",
    "check_memory",
    "check_disk",
    "check_gc",
    "check_saturation",
    "check_health",
    "gc_log_analysis",
    "log_new_patterns",
    "trace_compare",
  ],
  ...["k8s_pods", "k8s_nodes", "db_activity", "db_locks", "db_replication", "redis_health"],
  ...["probe_http", "probe_tcp", "probe_dns", "probe_certificate"],
];
/** It measures nothing, and is asked only to see that it answers. */
export const ROLL_CALL = { name: "alertmanager_read", args: { list: "silences" } };
const CHECK_TIMEOUT_MS = 25 * SECOND_MS;

export function fleetTool(
  vantages: Vantage[],
  openIncidents: (service?: string) => Promise<Incident[]>,
  clock: Pick<Clock, "now">,
): Tool[] {
  const able = (wanted: PlannedCall[]) =>
    vantages.flatMap(({ name, tools }) =>
      wanted.flatMap(({ tool: check, args }) =>
        tools.filter((tool) => tool.name.startsWith(check)).map((tool) => ({ vantage: name, tool, args })),
      ),
    );
  const checksOf = ({ service, since }: { service?: string; since?: string }) =>
    able([
      ...HEALTH_CHECKS.map((tool) => ({ tool, args: { service, since } })),
      { tool: FORECAST.tool, args: { ...FORECAST.args, service } },
      { tool: "capacity_utilisation", args: { range: "1h", service } },
      { tool: ROLL_CALL.name, args: ROLL_CALL.args },
    ]);
  const checks = checksOf({});
  if (checks.every(({ tool }) => tool.name === ROLL_CALL.name)) return [];
  const uncovered = vantages.filter(
    ({ name, tools }) => tools.length > 0 && !checks.some(({ vantage }) => vantage === name),
  );
  return [
    defineTool({
      name: "fleet_health",
      description:
        "Runs the health checks of every source and gives one verdict. Start here when asked whether all is well.",
      effect: "read",
      parameters: z.strictObject(scopeArguments),
      timeoutMs: CHECK_TIMEOUT_MS + 5 * SECOND_MS,
      async run(args, context) {
        const make = (some: typeof checks) =>
          Promise.all(
            some.map(async ({ vantage, tool, args }) => ({
              vantage,
              tool: tool.name,
              args: { source: vantage },
              outcome: masked(await attempt(tool, vantage, args, context), context),
            })),
          );
        const longer = lookBack(clock.now()).map((look) => ({
          ...look,
          args: { ...look.args, service: args.service },
        }));
        const [checked, lookedBack] = await Promise.all([make(checksOf(args)), make(able(longer))]);
        return fleetVerdict(
          checked.filter(({ tool, outcome }) => tool !== ROLL_CALL.name || !["ok", "empty"].includes(outcome.status)),
          lookedBack,
          uncovered.map(({ name }) => name),
          await openIncidents(args.service),
        );
      },
    }),
  ];
}

async function attempt(tool: Tool, source: string, args: ToolArgs, context: ToolContext): Promise<ToolOutcome> {
  const objection = tool.runOn
    ? `it is reached only from a worker labelled ${tool.runOn}. Call its tools one by one.`
    : await context.objection?.(tool, { ...args, source });
  if (objection) return { status: "refused", reason: objection };
  try {
    return await withDeadline(CHECK_TIMEOUT_MS, context.signal, (signal) =>
      tool.run(tool.parameters.parse(args), { ...context, signal }),
    );
  } catch (error) {
    context.signal.throwIfAborted();
    return failure(
      error instanceof TimedOut ? `No result within ${formatDuration(CHECK_TIMEOUT_MS)}.` : describeError(error),
    );
  }
}

/** The verdict shortens reasons, and half a secret could no longer be recognised. */
const masked = (outcome: ToolOutcome, { redact }: ToolContext): ToolOutcome =>
  "reason" in outcome ? { ...outcome, reason: redact(outcome.reason) } : outcome;
