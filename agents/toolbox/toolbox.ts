import { z } from "zod";
import { didYouMean } from "../../core/config/suggest.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import type { ToolCall } from "../../core/sessions/conversation.ts";
import { isPrivate } from "../../core/sessions/of-chats.ts";
import type { CallerFault, Tool, ToolArgs, ToolContext, ToolOutcome } from "../../core/tools/tool.ts";
import { withSignal } from "../../core/util/abort.ts";
import { formatDuration, SECOND_MS } from "../../core/util/clock.ts";
import { firstAnswer } from "../../core/util/collections.ts";
import { describeError, Refusal } from "../../core/util/errors.ts";
import { matchesGlob } from "../../core/util/glob.ts";
import { clip } from "../../core/util/text.ts";
import type { Agent } from "../roster/roster.ts";
import type { Call, Reviewer, ToolStage } from "./call.ts";
import { TOOL_STAGES, type ToolContribution } from "./contribution.ts";

const DEFAULT_TIMEOUT_MS = 30 * SECOND_MS;

function faultOf(error: unknown): CallerFault | undefined {
  if (!(error instanceof Refusal)) return undefined;
  return error.status === 400 || error.status === 404 ? "arguments" : "request";
}

/** A tool that ignores its signal must not hold the run. */
function runUntilAborted(tool: Tool, args: ToolArgs, context: ToolContext): Promise<ToolOutcome> {
  const { signal } = context;
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener("abort", () => reject(signal.reason));
    tool.run(tool.parameters.parse(args), context).then(resolve, reject);
  });
}

/** Every tool call, whoever makes it, passes through the same stages in the same order. */
export class Toolbox {
  readonly #runtime: Runtime;
  readonly #features: ToolContribution[] = [];
  readonly #chosen = new WeakMap<Agent, { all: Tool[]; tools: Tool[] }>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** Features are opened with the toolbox in hand, so what they offer comes afterwards. */
  add(features: ToolContribution[]): void {
    this.#features.push(...features);
  }

  /** Those that are the same for every agent. */
  get fixedTools(): Tool[] {
    return this.#features.flatMap(({ tools = [] }) => tools);
  }

  /** Also those that the agent may not use. */
  async everyTool(agent: Agent): Promise<Tool[]> {
    const found = await Promise.all(this.#features.flatMap(({ toolsFor }) => (toolsFor ? [toolsFor(agent)] : [])));
    return this.fixedTools.concat(...found);
  }

  /** In a stable order, and the very same list while nothing changes. Of two with one name, the earlier counts. */
  async toolsOf(agent: Agent): Promise<Tool[]> {
    const all = await this.everyTool(agent);
    const before = this.#chosen.get(agent);
    if (before?.all.length === all.length && before.all.every((tool, at) => tool === all[at])) return before.tools;
    const isAllowed = ({ name }: Tool) => agent.settings.tools.some((pattern) => matchesGlob(pattern, name));
    const tools = all.filter((tool, at) => isAllowed(tool) && all.findIndex(({ name }) => name === tool.name) === at);
    this.#chosen.set(agent, { all, tools });
    return tools;
  }

  /** Throws if no feature gives the stage, so that a call never passes one by. */
  stage(name: (typeof TOOL_STAGES)[number]): ToolStage {
    const stage = this.#features.find(({ stages }) => stages?.[name])?.stages?.[name];
    if (!stage) throw new Error(`No feature gives the tool stage ${name}.`);
    return stage;
  }

  call(call: Call): Promise<ToolOutcome> {
    const from = (at: number) => (next: Call) => {
      const name = TOOL_STAGES[at];
      return name ? this.stage(name)(next, from(at + 1)) : this.execute(next);
    };
    return from(0)(call);
  }

  readonly reviewRequest: Reviewer = (call) => firstAnswer(this.#features, (feature) => feature.reviewRequest?.(call));

  /** Runs the tool here, past every stage. Throws only when the caller's signal aborts. */
  async execute(call: Call): Promise<ToolOutcome> {
    const { tool, args, session, actor, agent, runId, origin, signal: callerSignal } = call;
    const objection = (tool: Tool, args: ToolArgs) =>
      firstAnswer(this.#features, (feature) => feature.objection?.({ ...call, tool, args }));
    const timeoutMs = tool.timeoutMs ?? DEFAULT_TIMEOUT_MS;
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(), timeoutMs);
    const context = { sessionId: session.id, isPrivate: isPrivate(session), actor, agent: agent.name, runId, origin };
    const { redact } = this.#runtime;
    const startedAt = performance.now();
    let outcome: ToolOutcome;
    try {
      outcome = await withSignal([callerSignal, timeout.signal], (signal) =>
        runUntilAborted(tool, args, { ...context, approvers: call.approvers, signal, redact, objection }),
      );
    } catch (error) {
      callerSignal.throwIfAborted();
      const reason = timeout.signal.aborted
        ? `${tool.name} gave no result within ${formatDuration(timeoutMs)}.`
        : describeError(error);
      outcome = { status: "failed", reason, fault: faultOf(error) };
    } finally {
      clearTimeout(timer);
    }
    const durationMs = performance.now() - startedAt;
    this.#runtime.telemetry.report("toolRan", { tool: tool.name, status: outcome.status, durationMs });
    return redact(outcome);
  }
}

/** The tool that a request names, or what to tell whoever made the request. Nothing is guessed. */
export function findTool(tools: Tool[], { name, args, malformed }: Omit<ToolCall, "id">): Tool | { problem: string } {
  const names = tools.map((known) => known.name);
  const tool = tools[names.indexOf(name)];
  if (!tool) return { problem: `There is no tool named ${name}.${didYouMean(name, names)}` };
  if (malformed !== undefined) return { problem: `The arguments are not a JSON object: ${clip(malformed, 200)}` };
  const { error } = tool.parameters.safeParse(args);
  return error ? { problem: `The arguments are wrong:\n${z.prettifyError(error)}` } : tool;
}
