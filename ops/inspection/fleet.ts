import { z } from "zod";
import { TimedOut, withDeadline } from "../../core/abort.ts";
import { formatDuration, SECOND_MS } from "../../core/clock.ts";
import { describeError } from "../../core/errors.ts";
import { inLanguage } from "../../core/language.ts";
import { clip, oneLine } from "../../core/text.ts";
import {
  defineTool,
  describeOutcome,
  type Tool,
  type ToolArgs,
  type ToolContext,
  type ToolOutcome,
} from "../../core/tool.ts";
import { commonCause } from "../diagnosis/findings/findings.ts";
import { likeliestCause } from "../diagnosis/findings/words.ts";
import { CLEARLY_WRONG } from "../diagnosis/signals/strength.ts";
import type { Incident } from "../incidents/tables.ts";
import { scopeArguments } from "../sources/prometheus/toolkit/tool.ts";
import { describeSign, shortList, worstFirst } from "./listing.ts";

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

interface Checked {
  vantage: string;
  tool: string;
  outcome: ToolOutcome;
}

export function fleetTool(vantages: Vantage[], openIncidents: (service?: string) => Promise<Incident[]>): Tool[] {
  const checks = vantages.flatMap(({ name, tools }) =>
    tools
      .filter((tool) => [...HEALTH_CHECKS, ROLL_CALL.name].some((check) => tool.name.startsWith(check)))
      .map((tool) => ({ vantage: name, tool })),
  );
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
        const checked = await Promise.all(
          checks.map(async ({ vantage, tool }) => ({
            vantage,
            tool: tool.name,
            outcome: masked(await attempt(tool, vantage, args, context), context),
          })),
        );
        return verdictOf(
          checked.filter(({ tool, outcome }) => tool !== ROLL_CALL.name || !["ok", "empty"].includes(outcome.status)),
          uncovered.map(({ name }) => name),
          await openIncidents(args.service),
        );
      },
    }),
  ];
}

async function attempt(tool: Tool, source: string, args: ToolArgs, context: ToolContext): Promise<ToolOutcome> {
  if (tool.runOn)
    return {
      status: "refused",
      reason: `it is reached only from a worker labelled ${tool.runOn}. Call its tools one by one.`,
    };
  const own = tool.name === ROLL_CALL.name ? ROLL_CALL.args : args;
  const objection = await context.objection?.(tool, { ...own, source });
  if (objection) return { status: "refused", reason: objection };
  try {
    return await withDeadline(CHECK_TIMEOUT_MS, context.signal, (signal) =>
      tool.run(tool.parameters.parse(own), { ...context, signal }),
    );
  } catch (error) {
    context.signal.throwIfAborted();
    return {
      status: "failed",
      reason:
        error instanceof TimedOut ? `No result within ${formatDuration(CHECK_TIMEOUT_MS)}.` : describeError(error),
    };
  }
}

/** The verdict shortens reasons, and half a secret could no longer be recognised. */
const masked = (outcome: ToolOutcome, { redact }: ToolContext): ToolOutcome =>
  "reason" in outcome ? { ...outcome, reason: redact(outcome.reason) } : outcome;

const isGrave = ({ severity, status }: Incident): boolean => severity === "critical" && status !== "stale";

/** An alert may watch what no check measures, so an open incident counts too. */
async function verdictOf(checked: Checked[], uncovered: string[], open: Incident[]): Promise<ToolOutcome> {
  const evidence = checked.flatMap(({ outcome }) => (outcome.status === "ok" ? [outcome.evidence] : []));
  const having = (...statuses: ToolOutcome["status"][]) =>
    checked.filter(({ outcome }) => statuses.includes(outcome.status));
  const failed = having("failed", "refused");
  const failures = perVantage(failed, ({ outcome }) => ` - ${clip(oneLine(describeOutcome(outcome)), 300)}`);
  if (evidence.length === 0) {
    if (failed.length > 0)
      return { status: "failed", reason: `The fleet's health is unknown.\n${failures.join("\n")}` };
    if (open.length === 0)
      return { status: "empty", searched: `anything to measure in ${perVantage(checked).join("; ")}` };
  }

  const signs = worstFirst(evidence.flatMap(({ reading }) => reading?.signs ?? []));
  const { listed, partial } = shortList(signs);
  const caveats = checked.flatMap(({ tool, outcome }) =>
    outcome.status === "ok" && outcome.evidence.partial ? [`${tool}: ${clip(outcome.evidence.partial, 300)}`] : [],
  );
  const incidents = shortList(open.toSorted((a, b) => Number(isGrave(b)) - Number(isGrave(a))));
  const names = [
    ...listed.map(({ service }) => service),
    ...incidents.listed.map(({ id, service }) => service ?? `#${id}`),
  ];
  const troubled = [...new Set(names)].join(", ");
  const verdict = () => {
    const unseen = failed.length > 0 ? ` ${failed.length} of ${checked.length} checks could not look.` : "";
    if (signs.some(({ strength }) => strength >= CLEARLY_WRONG) || open.some(isGrave))
      return `Unhealthy: ${troubled}.${unseen}`;
    if (failed.length > 0) return `Unknown:${unseen}`;
    if (signs.length + open.length > 0) return `Needs attention: ${troubled}.`;
    return caveats.length > 0 ? "No fault found, but some checks saw only a part." : "Healthy: no check found a fault.";
  };
  const cause = await commonCause(evidence.flatMap(({ reading }) => reading ?? []));
  const section = (title: string, entries: string[]) => (entries.length > 0 ? [`${title}: ${entries.join("; ")}`] : []);
  const lines = [
    verdict(),
    ...listed.map(describeSign),
    ...(cause ? [likeliestCause(cause, inLanguage("en"))] : []),
    ...section(
      "Open incidents",
      incidents.listed.map(({ id, title, severity }) => `#${id} ${title} (${severity})`),
    ),
    ...section("Checked", perVantage(having("ok"))),
    ...section("Nothing to measure", perVantage(having("empty"))),
    ...section("No health check exists for", uncovered),
  ];
  return {
    status: "ok",
    evidence: {
      text: lines.join("\n"),
      query: perVantage(checked).join("\n"),
      partial: [...failures, ...caveats, partial, incidents.partial].filter(Boolean).join("\n") || undefined,
      missedSource: failed.length > 0 || evidence.some(({ missedSource }) => missedSource) || undefined,
      reading: { signs: listed.map(({ chart: _chart, ...sign }) => sign) },
    },
  };
}

/** "main (check_cpu, check_disk)", and a note on the first of those checks. */
function perVantage(checked: Checked[], note: (first: Checked) => string = () => ""): string[] {
  return checked.flatMap((check) => {
    const fellows = checked.filter(({ vantage }) => vantage === check.vantage);
    return fellows[0] === check
      ? [`${check.vantage} (${fellows.map(({ tool }) => tool).join(", ")})${note(check)}`]
      : [];
  });
}
