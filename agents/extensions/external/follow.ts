import type { StopReason } from "@agentclientprotocol/sdk";
import { escapeMarkdown, inlineCode, literal } from "../../../core/chat/markdown.ts";
import { SECOND_MS } from "../../../core/util/clock.ts";
import type { Translate } from "../../../core/util/language.ts";
import { paragraphs } from "../../../core/util/text.ts";
import { answered, type Conclusion, cancelled, failed, limited } from "../../run/conclusion.ts";
import { footnotes } from "../../run/footnotes.ts";
import type { Hooks } from "../../run/hooks.ts";
import type { FinishedCall, Run } from "../../run/run.ts";
import type { Toolbox } from "../../toolbox/toolbox.ts";
import { describeRequest, rule } from "./permission.ts";
import { type AgentProcess, endTurn } from "./pool.ts";
import { Transcript } from "./transcript.ts";

const CANCEL_GRACE_MS = 2 * SECOND_MS;

/** Reads the agent's turn until it ends, needs people, or its process is gone. */
export async function follow(
  run: Run,
  running: AgentProcess,
  toolbox: Toolbox,
  hooks: Hooks,
): Promise<Conclusion | { broke: string; isGone: boolean }> {
  const transcript = new Transcript(run, running);
  try {
    for (;;) {
      const event = await running.link.next(run.signal);
      switch (event.kind) {
        case "update": {
          await transcript.hear(event.update);
          const limit = event.update.sessionUpdate === "usage_update" ? await hooks.limitReached(run) : undefined;
          if (!limit?.exhausted) break;
          const text = transcript.flush();
          await cancelTurn(run, running);
          return limited(run, limit, text);
        }
        case "permission": {
          const { permission } = event;
          const asking = await describeRequest(running, transcript.track(permission.toolCall), permission);
          const outcome = await rule(toolbox, run, running, asking);
          if (outcome.status !== "waiting") break;
          running.asking = asking;
          return pause(run, transcript.flush(), outcome.reason);
        }
        case "ended":
          await transcript.charge(event.response);
          endTurn(running, run.runtime.clock.now());
          return await conclude(run, hooks, transcript.flush(), event.response.stopReason);
        case "failed":
          running.link.close(event.why);
          return { broke: event.why, isGone: false };
        case "gone":
          return { broke: event.why, isGone: true };
      }
    }
  } finally {
    transcript.flush();
  }
}

/** An agent that does not stop when asked to is killed. */
export async function cancelTurn(run: Run, running: AgentProcess): Promise<void> {
  const transcript = new Transcript(run, running);
  const patience = AbortSignal.timeout(CANCEL_GRACE_MS);
  running.link.cancel();
  try {
    let event = await running.link.next(patience);
    for (; event.kind === "update" || event.kind === "permission"; event = await running.link.next(patience)) {
      if (event.kind === "update") await transcript.hear(event.update);
    }
    if (event.kind === "ended") await transcript.charge(event.response);
    endTurn(running, run.runtime.clock.now());
  } catch {
    running.link.close("It did not stop when asked to.");
  }
}

/** Why the agent was told no. It is not told the reason, so it cannot pass that on. */
function refusals(calls: FinishedCall[], t: Translate): string {
  const lines = calls.flatMap(({ tool, outcome }) =>
    outcome.status === "refused"
      ? `${t("Not run: ", "未执行：")}${inlineCode(tool)} ${escapeMarkdown(outcome.reason)}`
      : [],
  );
  return [...new Set(lines)].join("\n");
}

function pause(run: Run, text: string, waiting: string): Conclusion {
  const approve = inlineCode(/\/approve [\w-]+/.exec(waiting)?.[0] ?? "/approvals");
  const name = literal(run.agent.name);
  return {
    reason: "answered",
    isPause: true,
    text: (t) =>
      paragraphs(
        text,
        refusals(run.calls, t),
        footnotes(run, t),
        t(`⏳ ${name} is waiting for approval: ${approve}`, `⏳ ${name} 正在等待批准：${approve}`),
      ),
  };
}

async function conclude(run: Run, hooks: Hooks, said: string, stop: StopReason): Promise<Conclusion> {
  if (stop === "cancelled") return cancelled(run);
  if (stop === "refusal") return failed(run, `${run.agent.name} refused to go on.`);
  const verdict = await hooks.reviewAnswer(run, said, false);
  if ("blocked" in verdict) return failed(run, `${verdict.by} withheld the answer: ${verdict.blocked}`);
  if (stop === "max_turn_requests") {
    const why = (t: Translate) => t("I reached my own limit of steps", "已达到自身的步数上限");
    return limited(run, { why, exhausted: true }, verdict.text);
  }
  const answer = answered(run, verdict.text, stop === "max_tokens");
  const silence = (t: Translate) => !verdict.text && t("It ended its turn without a word.", "本轮已结束，没有回复。");
  return { ...answer, text: (t) => paragraphs(silence(t), answer.text(t), refusals(run.calls, t)) };
}
