import type { PromptResponse, SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk";
import { z } from "zod";
import { readable } from "../../../core/redact/cut.ts";
import { describeOutcome, type ToolOutcome } from "../../../core/tools/tool.ts";
import { clip, clipMiddle, oneLine } from "../../../core/util/text.ts";
import { tokenCount } from "../../models/tokens.ts";
import { liveText } from "../../run/live-text.ts";
import type { Run } from "../../run/run.ts";
import { recordUsage } from "../../usage/record.ts";
import { toolName } from "./permission.ts";
import type { AgentProcess } from "./pool.ts";

const LONGEST_RESULT = 8000;
const LONGEST_TITLE = 120;

/** Not in the stable protocol yet, so it is read with care. */
const reported = z.object({
  usage: z.object({
    inputTokens: tokenCount,
    outputTokens: tokenCount,
    cachedReadTokens: tokenCount.catch(0),
    totalTokens: tokenCount.catch(0),
  }),
});

/** Turns what an external agent does into a run's progress, history, mirror events and usage. */
export class Transcript {
  readonly #run: Run;
  readonly #running: AgentProcess;
  readonly #live: ReturnType<typeof liveText>;
  /** What it has said since its last tool call finished. */
  #text = "";

  constructor(run: Run, running: AgentProcess) {
    this.#run = run;
    this.#running = running;
    this.#live = liveText(run.runtime.redact, (progress) => run.show(progress));
  }

  async hear(update: SessionUpdate): Promise<void> {
    if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text") {
      this.#text += update.content.text;
      this.#live.onText(update.content.text);
    } else if (update.sessionUpdate === "tool_call" || update.sessionUpdate === "tool_call_update") {
      const call = this.track(update);
      if (call.status === "completed" || call.status === "failed") await this.#finish(call);
    } else if (update.sessionUpdate === "usage_update" && update.cost?.currency === "USD") {
      const usd = update.cost.amount - this.#running.spentUsd;
      if (usd <= 0) return;
      this.#running.spentUsd = update.cost.amount;
      await this.#spend({ inputTokens: 0, cachedTokens: 0, outputTokens: 0 }, usd);
    }
  }

  /** An update holds only what has changed. Returns the whole call. */
  track(update: ToolCallUpdate) {
    const known = this.#running.calls.get(update.toolCallId);
    const changes = Object.fromEntries(Object.entries(update).filter(([, value]) => value != null));
    const call = { ...(known ?? { ...update, startedAt: performance.now() }), ...changes };
    this.#running.calls.set(call.toolCallId, call);
    if (known) return call;
    this.#live.endRemark();
    this.#run.show({ kind: "tool", name: this.#titleOf(call) });
    return call;
  }

  /** Ends the agent's message so far, and returns its text. */
  flush(): string {
    const text = this.#takeText();
    if (text) this.#run.add({ role: "assistant", text, toolCalls: [] });
    return text;
  }

  async charge(response: PromptResponse): Promise<void> {
    const usage = reported.safeParse(response).data?.usage;
    if (!usage) return;
    const { outputTokens, cachedReadTokens: cachedTokens } = usage;
    // Some agents leave cached tokens out of their input, and none out of the total.
    const inputTokens = Math.max(usage.inputTokens, usage.totalTokens - outputTokens);
    await this.#spend({ inputTokens, cachedTokens, outputTokens }, this.#running.spentUsd > 0 ? 0 : undefined);
    const { agent, claim } = this.#run;
    const names = { profile: "acp", model: agent.name };
    this.#run.emit({ type: "model.replied", ...names, inputTokens, outputTokens, durationMs: claim.ageMs });
  }

  #spend(tokens: { inputTokens: number; cachedTokens: number; outputTokens: number }, usd?: number): Promise<void> {
    const { runtime, caller, agent } = this.#run;
    return recordUsage(runtime, caller, agent.name, { ...tokens, estimated: false }, usd);
  }

  #titleOf(call: ToolCallUpdate): string {
    return clip(oneLine(this.#run.runtime.redact(call.title ?? toolName(this.#running, call))), LONGEST_TITLE);
  }

  #takeText(): string {
    const text = this.#run.runtime.redact(this.#text).trim();
    this.#text = "";
    return text;
  }

  async #finish(call: ToolCallUpdate & { startedAt: number }): Promise<void> {
    const run = this.#run;
    this.#running.calls.delete(call.toolCallId);
    const [name, title] = [toolName(this.#running, call), this.#titleOf(call)];
    const args = { title, ...(call.rawInput != null && { input: call.rawInput }) };
    const text = clipMiddle(readable(resultOf(call), run.runtime.redact), LONGEST_RESULT);
    const failed = call.status === "failed";
    // A failed command is an ordinary step of the agent's work, and no gap in its answer.
    const outcome: ToolOutcome = failed
      ? { status: "failed", reason: text || "It failed.", fault: "arguments" }
      : { status: "ok", evidence: { text: text || "Done.", query: title } };

    const id = `acp_${run.id.slice(0, 8)}_${run.turns.length}`;
    run.add({ role: "assistant", text: this.#takeText(), toolCalls: [{ id, name, args }] });
    run.add({ role: "tool", callId: id, name, text: describeOutcome(outcome), failed });
    run.record({ tool: name, args, outcome, durationMs: Math.round(performance.now() - call.startedAt) });
    this.#live.onRestart();
    await run.checkpoint();
  }
}

function resultOf({ content, rawOutput }: ToolCallUpdate): string {
  const parts = (content ?? []).flatMap((part) => {
    if (part.type === "diff") return `Edit of ${part.path}`;
    return part.type === "content" && part.content.type === "text" ? part.content.text : [];
  });
  if (parts.length > 0 || rawOutput == null) return parts.join("\n");
  return typeof rawOutput === "string" ? rawOutput : JSON.stringify(rawOutput);
}
