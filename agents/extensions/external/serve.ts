import { standing } from "../../../core/approvals/cards.ts";
import type { Resumption } from "../../../core/approvals/tables.ts";
import { literal } from "../../../core/chat/markdown.ts";
import { hasRole } from "../../../core/chat/roles.ts";
import { enqueue } from "../../../core/sessions/sessions.ts";
import { inLanguage } from "../../../core/util/language.ts";
import { paragraphs } from "../../../core/util/text.ts";
import { type Conclusion, failed, limited } from "../../run/conclusion.ts";
import type { Hooks } from "../../run/hooks.ts";
import type { Run, RunInput } from "../../run/run.ts";
import type { Toolbox } from "../../toolbox/toolbox.ts";
import { Stopped } from "../../worker/claim.ts";
import type { AcpSettings } from "./config.ts";
import { cancelTurn, follow } from "./follow.ts";
import { deny, grantsOf, rule, takeDecision } from "./permission.ts";
import { type AgentProcess, NotStarted, type Pool } from "./pool.ts";
import { promptFor } from "./replay.ts";

const MOST_RESTARTS = 2;

const isResumption = (input: RunInput): input is Resumption => "resumes" in input;

export interface Serving {
  acp: AcpSettings;
  pool: Pool;
  toolbox: Toolbox;
  hooks: Hooks;
  /** Those for every agent. */
  instructions: string;
}

/** Has an external agent handle the run's input. `open` adds the question to the run, unless it ends the run. */
export async function serveExternal(
  run: Run,
  serving: Serving,
  open: () => Promise<Conclusion | undefined>,
): Promise<Conclusion> {
  const { input } = run;
  const { acp, pool, hooks } = serving;
  try {
    if (isResumption(input)) return await resume(run, serving, input.resumes);
    const isRestart = run.turns.length > 0;
    return (await refusal(run, acp, pool, hooks)) ?? (await open()) ?? (await work(run, serving, undefined, isRestart));
  } catch (error) {
    // Nobody will read the rest of its turn, so it must not go on. A paused turn is an earlier run's.
    const running = pool.find(run);
    if (running && running.idleSince === undefined && (!running.asking || isResumption(input))) {
      const isOverForGood = run.claim.signal.aborted ? run.claim.signal.reason instanceof Stopped : run.signal.aborted;
      if (isOverForGood) await cancelTurn(run, running);
      else running.link.close("Its run was given up.");
    }
    if (error instanceof NotStarted && !run.signal.aborted) return failed(run, error.message);
    throw error;
  }
}

/** Why the agent will not be given this input, if it will not. */
async function refusal(run: Run, { min_role }: AcpSettings, pool: Pool, hooks: Hooks): Promise<Conclusion | undefined> {
  const { name } = run.agent;
  run.signal.throwIfAborted();
  if (!hasRole(run.input.actor.role, min_role)) {
    return {
      reason: "failed",
      text: (t) =>
        t(
          `${literal(name)} can change files, so giving it work needs the ${min_role} role. Ask someone who has it.`,
          `${literal(name)} 可以修改文件，需要 ${min_role} 角色才能使用。请联系有该角色的人。`,
        ),
    };
  }
  if (pool.find(run)?.asking) {
    return {
      reason: "failed",
      text: (t) =>
        t(
          `${literal(name)} is waiting for an answer to its request. Decide it (/approvals) or /stop, then send this again.`,
          `${literal(name)} 正在等待审批。请先处理（/approvals）或发送 /stop，然后重发这条消息。`,
        ),
    };
  }
  const limit = await hooks.limitReached(run);
  return limit?.exhausted ? limited(run, limit) : undefined;
}

/** Takes people's decision to the process that waits for it, and follows the rest of its turn. */
async function resume(run: Run, serving: Serving, id: string): Promise<Conclusion> {
  const found = serving.pool.find(run);
  const asking = found?.asking;
  const approval = await takeDecision(run, id, asking && found);
  const { state, heldBy, request } = approval;
  // A worker that took the decision to its agent was lost afterwards.
  if (run.turns.length > 0) return work(run, serving, undefined, true);

  const running = found?.holder === heldBy ? found : undefined;
  const closed: Conclusion = {
    reason: "cancelled",
    text: (t) =>
      paragraphs(
        state === "approved" ? t("Nothing was run.", "未执行。") : literal(standing(approval, t)),
        running
          ? t(`${literal(request.agent)} has stopped.`, `${literal(request.agent)} 已停止。`)
          : t(
              `${literal(request.agent)} was lost while it waited. Ask it to go on, and it will pick up from the history.`,
              `${literal(request.agent)} 在等待期间中断。再发一条消息，它会根据历史记录继续。`,
            ),
      ),
  };
  run.add({ role: "user", text: `[Request ${id}: ${standing(approval, inLanguage("en"))}]` });
  if (!running || !asking) return asking ? { ...closed, isPause: true } : closed;

  running.asking = undefined;
  running.seenRuns.add(run.id);
  if (state === "approved") await rule(serving.toolbox, run, running, asking, id);
  else if (state === "denied") deny(asking);
  else return cancelTurn(run, running).then(() => closed);
  return work(run, serving, running, false);
}

/** Follows a turn, the `paused` one or a new one, to its end or its next pause, restarting an agent that dies. */
async function work(run: Run, serving: Serving, paused: AgentProcess | undefined, isRestart: boolean) {
  let doubt = paused?.doubt;
  for (let restarts = 0; ; restarts++) {
    let running = restarts === 0 ? paused : undefined;
    if (!running) {
      const isAgain = isRestart || restarts > 0;
      if (isAgain) doubt = noteDoubts(run) ?? doubt;
      running = await serving.pool.take(run, serving.acp);
      running.doubt = doubt;
      running.link.prompt(await promptFor(run, running, isAgain, serving.instructions));
    }
    const ending = await follow(run, running, serving.toolbox, serving.hooks);
    if (!("broke" in ending)) return ending;
    run.emit({ type: "model.failed", profile: "acp", error: ending.broke });
    run.show({ kind: "restart" });
    if (ending.isGone && restarts < MOST_RESTARTS) continue;
    // A failed run's turns leave the history, and this must not.
    const text = noteDoubts(run);
    if (text) await run.checkpoint((tx) => enqueue(tx, run.claim.session.id, { kind: "note", text }));
    return failed(
      run,
      `${run.agent.name} ${ending.isGone ? `broke off ${restarts + 1} times.` : "failed:"} ${ending.broke}`,
    );
  }
}

/** Tells the reader what a crash has left in doubt. Returns why people must now decide every request, if they must. */
function noteDoubts(run: Run): string | undefined {
  const grants = grantsOf(run.turns);
  for (const grant of grants) {
    const outcome = { status: "unknown", reason: `It broke off after it was allowed ${grant}` } as const;
    run.record({ tool: run.agent.name, args: { grant }, outcome, durationMs: 0 });
  }
  if (grants.length === 0) return undefined;
  return `The agent broke off, and this may have happened already: ${grants.reverse().join("; ")}`;
}
