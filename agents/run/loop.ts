import { inLanguage } from "../../core/util/language.ts";
import { fitForClient, isClientCall, withinCallLimit } from "../client/terms.ts";
import { type Limit, limitReached } from "../limits/limits.ts";
import { ModelError } from "../models/model.ts";
import { takeSteering } from "../steering/steer.ts";
import { waitForTeam } from "../teams/wait.ts";
import { answered, asked, type Conclusion, failed, handedOver, limited } from "./conclusion.ts";
import type { Run } from "./run.ts";
import { ToolCalls } from "./tool-calls.ts";

/** How often an answer may be sent back. */
const MOST_REWRITES = 3;

/** Ask, run the tools asked for, checkpoint, and ask again until the model answers or a limit is reached. */
export async function runLoop(run: Run): Promise<Conclusion> {
  for (let rewrites = 0; ; ) {
    await waitForTeam(run);
    const limit = await limitReached(run);
    if (limit) return limited(run, limit, limit.exhausted ? undefined : await sumUp(run, limit));
    await takeSteering(run);
    const { turn, cutOff, question, forClient } = await step(run);
    if (question) return asked(run, turn.text, question);
    if (forClient.length > 0) return handedOver(turn.text, forClient, cutOff);
    if (turn.toolCalls.length === 0) {
      const verdict = await review(run, turn.text, cutOff);
      if ("text" in verdict) return answered(run, verdict.text, cutOff);
      if (rewrites++ === MOST_REWRITES) return failed(run, `${verdict.by} withheld the answer: ${verdict.blocked}`);
      run.add({ role: "user", text: verdict.blocked });
    }
    await run.checkpoint();
  }
}

async function step(run: Run) {
  const calls = new ToolCalls(run);
  try {
    const reply = await run.crew.context.ask(run, { forbidTools: false, onToolCall: (call) => calls.startEarly(call) });
    const turn = withinCallLimit(run.client, reply.turn);
    const forClient = turn.toolCalls.filter((call) => isClientCall(run.client, call));
    const results = await calls.finish(turn.toolCalls.filter((call) => !forClient.includes(call)));
    for (const added of [turn, ...results]) run.add(added);
    return { turn, cutOff: reply.cutOff, question: calls.question, forClient };
  } finally {
    calls.close();
  }
}

/** An answer that the output limit cut off would be cut off again, so the client gets it as it is. */
async function review(run: Run, answer: string, cutOff: boolean) {
  const passed = await run.crew.hooks.beforeAnswer(run.caller, answer);
  if ("blocked" in passed) return { ...passed, by: "a hook" };
  return cutOff ? passed : { ...(await fitForClient(run.client, passed.text)), by: "a check of the requested format" };
}

/** Undefined when the model gives no summary that may be shown. */
async function sumUp(run: Run, { why }: Limit): Promise<string | undefined> {
  const text = `[The service has ended this run: "${why(inLanguage("en"))}". Without tools, sum up what you learned and what is still unknown.]`;
  run.add({ role: "user", text });
  try {
    const { turn } = await run.crew.context.ask(run, { forbidTools: true, onToolCall: () => {} });
    run.add({ ...turn, toolCalls: [] });
    const verdict = await run.crew.hooks.beforeAnswer(run.caller, turn.text);
    return "text" in verdict ? verdict.text : undefined;
  } catch (error) {
    if (error instanceof ModelError) return undefined;
    throw error;
  }
}
