import type { Runtime } from "../../core/runtime/runtime.ts";
import type { Cost, Model, ModelListener, ModelReply, ModelRequest, Usage } from "../models/model.ts";
import type { Caller } from "../toolbox/call.ts";
import { recordUsage } from "./record.ts";

export interface MeteredReply extends ModelReply {
  cost: Cost;
  durationMs: number;
}

const UNHEARD: ModelListener = { onText() {}, onRestart() {}, onToolCall() {} };

/** Asks the model and records what that cost, however it ends. */
export async function askMetered(
  runtime: Runtime,
  caller: Caller,
  model: Model,
  request: ModelRequest,
  listener = UNHEARD,
): Promise<MeteredReply> {
  async function record(usage: Usage, durationMs?: number) {
    const cost = model.cost(usage, runtime.clock.now());
    await recordUsage(runtime, caller, model.modelId, { ...usage, estimated: cost.estimated }, cost.usd, durationMs);
    return cost;
  }
  const inVain: Usage[] = [];
  const startedAt = performance.now();
  try {
    const reply = await model.reply(
      request,
      { ...listener, onSpentInVain: (usage) => inVain.push(usage) },
      caller.signal,
    );
    const durationMs = Math.round(performance.now() - startedAt);
    for (const lesson of reply.learnt ?? []) {
      runtime.log.warn({ profile: model.profile }, `The vendor refused a request, so from now on ${lesson}`);
    }
    return { ...reply, cost: await record(reply.usage, durationMs), durationMs };
  } finally {
    for (const usage of inVain) await record(usage);
  }
}

/** For the mirror. */
export const repliedEvent = ({ profile, modelId }: Model, { usage, cost, durationMs }: MeteredReply) => ({
  ...{ type: "model.replied" as const, profile, model: modelId, durationMs },
  ...{ inputTokens: usage.inputTokens, outputTokens: usage.outputTokens },
  ...{ costUsd: cost.usd, ...(cost.estimated && { costEstimated: true }) },
});
