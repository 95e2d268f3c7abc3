import type { StopReason } from "@agentclientprotocol/sdk";
import { escapeMarkdown, inlineCode, literal } from "../../../core/chat/markdown.ts";
import { SECOND_MS } from "../../../core/util/clock.ts";
import type { Translate } from "../../../core/util/language.ts";
import { answered, type Conclusion, cancelled, failed, limited } from "../../run/conclusion.ts";
import { footnotes, paragraphs } from "../../run/footnotes.ts";
import type { Hooks } from "../../run/hooks.ts";
import type { FinishedCall, Run } from "../../run/run.ts";
import type { Toolbox } from "../../toolbox/toolbox.ts";
import { describeRequest, rule } from "./permission.ts";
import type { Seat } from "./pool.ts";
import { endTurn } from "./pool.ts";
import { Transcript } from "./transcript.ts";

const CANCEL_GRACE_MS = 2 * SECOND_MS;

/** Reads the agent's turn until it ends, needs people, or its process is gone. */
export async function follow(
  run: Run,
  seat: Seat,
  toolbox: Toolbox,
  hooks: Hooks,
): Promise<Conclusion | { broke: string; isGone: boolean }> {
  const transcript = new Transcript(run, seat);
  try {
    for (;;) {
      const happening = await seat.link.next(run.signal);
      switch (happening.kind) {
        case "update": {
          await transcript.hear(happening.update);
          const limit = happening.update.sessionUpdate === "usage_update" ? await hooks.limitReached(run) : undefined;
          if (!limit?.exhausted) break;
          const text = transcript.flush();
          await cancelTurn(run, seat);
          return limited(run, limit, text);
        }
        case "permission": {
          const { permission } = happening;
          const asking = await describeRequest(seat, transcript.track(permission.toolCall), permission);
          const outcome = await rule(toolbox, run, seat, asking);
          if (outcome.status !== "waiting") break;
          seat.asking = asking;
          return pause(run, transcript.flush(), outcome.reason);
        }
        case "ended":
          await transcript.charge(happening.response);
          endTurn(seat, run.runtime.clock.now());
          return await conclude(run, hooks, transcript.flush(), happening.response.stopReason);
        case "failed":
          seat.link.close(happening.why);
          return { broke: happening.why, isGone: false };
        case "gone":
          return { broke: happening.why, isGone: true };
      }
    }
  } finally {
    transcript.flush();
  }
}

/** An agent that does not stop when asked to is killed. */
export async function cancelTurn(run: Run, seat: Seat): Promise<void> {
  const transcript = new Transcript(run, seat);
  const patience = AbortSignal.timeout(CANCEL_GRACE_MS);
  seat.link.cancel();
  try {
    let happening = await seat.link.next(patience);
    for (; happening.kind === "update" || happening.kind === "permission"; happening = await seat.link.next(patience)) {
      if (happening.kind === "update") await transcript.hear(happening.update);
    }
    if (happening.kind === "ended") await transcript.charge(happening.response);
    endTurn(seat, run.runtime.clock.now());
  } catch {
    seat.link.close("It did not stop when asked to.");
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
