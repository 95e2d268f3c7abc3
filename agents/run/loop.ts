import type { ToolCall } from "../../core/sessions/conversation.ts";
import { inLanguage } from "../../core/util/language.ts";
import { ModelError } from "../models/model.ts";
import { askModel } from "./ask.ts";
import { answered, type Conclusion, failed, limited } from "./conclusion.ts";
import type { Step } from "./hooks.ts";
import type { Providers } from "./providers.ts";
import type { Limit, Run } from "./run.ts";
import { type CallSetup, ToolCalls } from "./tool-calls.ts";

/** How often an answer may be sent back. */
const MOST_REWRITES = 3;

export interface LoopSetup extends CallSetup {
  providers: Providers;
}

/** Ask, run the tools asked for, checkpoint, and ask again until the model answers or a limit is reached. */
export async function runLoop(run: Run, setup: LoopSetup): Promise<Conclusion> {
  const { hooks } = setup;
  for (let rewrites = 0; ; ) {
    await hooks.each((hook) => hook.beforeStep?.(run));
    const limit = await hooks.limitReached(run);
    if (limit) return limited(run, limit, limit.exhausted ? undefined : await sumUp(run, setup, limit));
    await hooks.each((hook) => hook.addTurns?.(run, hooks));
    const step = await takeStep(run, setup);
    const ending = await hooks.first((hook) => hook.afterStep?.(run, step));
    if (ending) return ending;
    if (step.turn.toolCalls.length === 0) {
      const verdict = await hooks.reviewAnswer(run, step.turn.text, !step.cutOff);
      if ("text" in verdict) return answered(run, verdict.text, step.cutOff);
      if (rewrites++ === MOST_REWRITES) return failed(run, `${verdict.by} withheld the answer: ${verdict.blocked}`);
      run.add({ role: "user", text: verdict.blocked });
    }
    await run.checkpoint();
  }
}

async function takeStep(run: Run, setup: LoopSetup): Promise<Step> {
  const calls = new ToolCalls(run, setup);
  try {
    const asking = { forbidTools: false, onToolCall: (call: ToolCall) => calls.startEarly(call) };
    const { turn, cutOff } = await askModel(setup.providers, setup.hooks, run, asking);
    const ours = turn.toolCalls.filter((call) => !run.toolTerms.outside.some(({ name }) => name === call.name));
    for (const added of [turn, ...(await calls.finish(ours))]) run.add(added);
    return { turn, cutOff, question: calls.question };
  } finally {
    calls.close();
  }
}

/** Undefined when the model gives no summary that may be shown. */
async function sumUp(run: Run, { providers, hooks }: LoopSetup, { why }: Limit): Promise<string | undefined> {
  const text = `[The service has ended this run: "${why(inLanguage("en"))}". Without tools, sum up what you learned and what is still unknown.]`;
  run.add({ role: "user", text });
  try {
    const { turn } = await askModel(providers, hooks, run, { forbidTools: true, onToolCall: () => {} });
    run.add({ ...turn, toolCalls: [] });
    const verdict = await hooks.reviewAnswer(run, turn.text, false);
    return "text" in verdict ? verdict.text : undefined;
  } catch (error) {
    if (error instanceof ModelError) return undefined;
    throw error;
  }
}
