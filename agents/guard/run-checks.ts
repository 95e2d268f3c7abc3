import { randomUUID } from "node:crypto";
import { z } from "zod";
import {
  type BatchRequest,
  type BatchResult,
  type Checked,
  checking,
  type PlannedCall,
} from "../../core/checks/batches.ts";
import { keepEvidence } from "../../core/checks/evidence.ts";
import { defineJob } from "../../core/jobs/jobs.ts";
import type { Job } from "../../core/runtime/background.ts";
import type { Runtime, Tx } from "../../core/runtime/runtime.ts";
import { type Session, sessionById } from "../../core/sessions/sessions.ts";
import { callSignature, jsonSchemaOf, type Tool, type ToolArgs, type ToolOutcome } from "../../core/tools/tool.ts";
import { withTimeout } from "../../core/util/abort.ts";
import { formatDuration } from "../../core/util/clock.ts";
import { describeError } from "../../core/util/errors.ts";
import type { FindAgent } from "../roster/roster.ts";
import type { Call } from "../toolbox/call.ts";
import { findTool, type Toolbox } from "../toolbox/toolbox.ts";
import { parametersOf } from "./identity.ts";
import { refused } from "./outcomes.ts";

/** Each batch is many queries, and a storm of alerts must not become one of queries. */
const BATCHES_AT_ONCE = 4;

/** Makes the calls that code has asked for. */
export const checkBatches = (runtime: Runtime, findAgent: FindAgent, toolbox: Toolbox): Job =>
  checking.handledBy(runtime, {
    role: "worker",
    atOnce: BATCHES_AT_ONCE,
    async run({ reader, ...batch }, { signal, awaitedBy }) {
      const session = await sessionById(runtime.db, batch.sessionId);
      const made = await runChecks(findAgent, toolbox, session, batch.request, signal);
      return async (tx) => {
        const result = tx.redact({ ...made, checks: await numbered(tx, session, made.checks) });
        await defineJob(reader).schedule(tx, { ...batch, result }, { sessionId: session.id, awaitedBy });
      };
    },
  });

async function numbered(tx: Tx, session: Session, checks: Checked[]): Promise<Checked[]> {
  const found = checks.flatMap(({ tool, args, outcome }) =>
    outcome.status === "ok" ? { tool, args, found: outcome.evidence } : [],
  );
  let number = await keepEvidence(tx, session, found);
  return checks.map((check) => (check.outcome.status === "ok" ? { ...check, number: number++ } : check));
}

/** A call that no model chose, so the advisor has nothing to review. */
type CodeCall = Call & { byCode: true };

export const isByCode = (call: Call): call is CodeCall => "byCode" in call;

const choiceOfSource = z.object({ properties: z.object({ source: z.object({ enum: z.array(z.string()) }) }) });

/** Makes all the calls at once, through the guard. Whatever is not back by the deadline has failed. */
async function runChecks(
  findAgent: FindAgent,
  toolbox: Toolbox,
  session: Session,
  request: BatchRequest,
  stopping: AbortSignal,
): Promise<BatchResult> {
  const { actor, origin, deadlineMs, proposedBecause } = request;
  const agent = await findAgent(request.agent);
  if (!agent) {
    const outcome = refused(`This worker has no agent named ${request.agent}. Give all processes the same config.`);
    return { checks: request.checks.map((check) => ({ ...check, outcome })), agentHasModel: false };
  }
  const tools = await toolbox.toolsOf(agent);
  const caller = { agent, actor, origin, session, runId: randomUUID() };

  async function outcomeOf({ tool: name, args }: PlannedCall, signal: AbortSignal): Promise<ToolOutcome> {
    const tool = findTool(tools, { name, args });
    if ("problem" in tool) return { status: "failed", reason: tool.problem, fault: "arguments" };
    if (tool.effect === "write" && !proposedBecause) return refused("It makes changes, and a check may only read.");
    const call: CodeCall = { ...caller, signal, tool, args, concern: proposedBecause, byCode: true };
    return toolbox.call(call).catch((error: unknown) => ({
      status: "failed",
      reason: signal.aborted ? `It gave no result within ${formatDuration(deadlineMs)}.` : describeError(error),
    }));
  }

  const calls = proposedBecause ? request.checks : request.checks.flatMap((check) => fanOut(check, tools, request));
  const distinct = new Map(calls.map((call) => [callSignature(call.tool, call.args), call]));
  const checks: Checked[] = await withTimeout(deadlineMs, stopping, (signal) =>
    Promise.all([...distinct.values()].map(async (call) => ({ ...call, outcome: await outcomeOf(call, signal) }))),
  );
  return { checks, agentHasModel: agent.models.length > 0 };
}

/** One call for each worker label and each source that has the tool. */
function fanOut({ tool: name, args }: PlannedCall, tools: Tool[], { defaults = {} }: BatchRequest): PlannedCall[] {
  return tools
    .filter((tool) => tool.name === name || (tool.runOn && tool.name === `${name}_${tool.runOn}`))
    .flatMap((tool) => {
      const taken = Object.entries(defaults).filter(([key]) => key in parametersOf(tool).properties);
      const sources = choiceOfSource.safeParse(jsonSchemaOf(tool)).data?.properties.source.enum;
      const choices: ToolArgs[] = sources?.map((source) => ({ source })) ?? [{}];
      return choices.map((choice) => ({ tool: tool.name, args: { ...Object.fromEntries(taken), ...choice, ...args } }));
    });
}
