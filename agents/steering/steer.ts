import { and, asc, eq, gt, or, sql } from "drizzle-orm";
import type { Command } from "../../core/commands/command.ts";
import type { Db } from "../../core/db/store.ts";
import { TEAM_READER } from "../../core/errands/delegated.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { enqueue } from "../../core/sessions/sessions.ts";
import { inbox, sessions } from "../../core/sessions/tables.ts";
import type { Hooks } from "../run/hooks.ts";
import { type Run, signed } from "../run/run.ts";
import type { Claim } from "../worker/claim.ts";
import { steers } from "../worker/tables.ts";
import { sayToAgent, withoutIncident } from "./say.ts";

export const steerCommand: Command = {
  name: "steer",
  usage: "TEXT",
  freeText: true,
  summary: (t) => t("add to what I am working on", "给当前任务补充说明"),
  role: "viewer",
  async run(call) {
    const { tx, session } = call;
    const text = withoutIncident(call);
    if (!text) return (t) => t("Say what to add: /steer look at the database", "请写明补充内容：/steer 看看数据库");
    const target = await runningIn(tx, session.id);
    const runId = await sayToAgent(call, text, target?.sessionId);
    if (!target) return undefined;
    await tx.insert(steers).values({ runId, targetRunId: target.runId, saidIn: session.id });
    return (t) => t("Noted. I will take that in at my next step.", "收到，我会在下一步参考。");
  },
};

/** The session's own run, else that of a session that works for it, but never a team's member. */
async function runningIn(db: Db, sessionId: string) {
  const running = await db
    .select({ sessionId: inbox.sessionId, runId: inbox.runId })
    .from(sessions)
    .innerJoin(inbox, and(eq(inbox.sessionId, sessions.id), eq(inbox.seq, sql`${sessions.doneSeq} + 1`)))
    .where(
      and(
        or(eq(sessions.id, sessionId), eq(sessions.parentId, sessionId)),
        sql`${inbox.input}->>'kind' in ('message', 'task')`,
        sql`${inbox.input}->'errand'->>'reader' is distinct from ${TEAM_READER}`,
      ),
    );
  return running.find((run) => run.sessionId === sessionId) ?? running[0];
}

async function steersOf(db: Db, { session, entry }: Claim, taken: boolean) {
  const rows = await db
    .select({ runId: inbox.runId, input: inbox.input, at: inbox.createdAt })
    .from(steers)
    .innerJoin(inbox, eq(inbox.runId, steers.runId))
    .where(
      and(
        eq(steers.targetRunId, entry.runId),
        eq(steers.taken, taken),
        eq(inbox.sessionId, session.id),
        gt(inbox.seq, entry.seq),
      ),
    )
    .orderBy(asc(inbox.seq));
  return rows.flatMap(({ input, ...row }) => (input.kind === "message" ? [{ ...row, ...input }] : []));
}

/** A resumed run keeps the role that steering had lowered it to. */
export async function recallSteering(run: Run): Promise<void> {
  for (const { actor } of await steersOf(run.runtime.db, run.claim, true)) run.lowerRole(actor.role);
}

/** A message joins the history in the commit that marks it as taken, so it is seen exactly once. */
export async function takeSteering(run: Run, hooks: Hooks): Promise<void> {
  for (const { runId, actor, origin, text, at } of await steersOf(run.runtime.db, run.claim, false)) {
    const verdict = await hooks.reviewPrompt({ ...run.caller, actor, origin }, text, "added");
    if ("text" in verdict) {
      run.lowerRole(actor.role);
      run.add({ role: "user", text: signed(verdict.text, actor, at) });
      run.emit({ type: "run.steered", by: actor, text: verdict.text });
    }
    // One that a hook blocks waits for its own turn, where its sender is told why.
    const change = "text" in verdict ? { taken: true } : { targetRunId: null };
    await run.checkpoint((tx) => tx.update(steers).set(change).where(eq(steers.runId, runId)));
  }
}

/** A steer's own turn has come. If no run took it, it goes back to where it was said, or is answered here. */
export function settleSteer(claim: Claim): Promise<true> | undefined {
  const { steer, session, entry } = claim;
  if (!steer || (!steer.taken && steer.saidIn === session.id)) return undefined;
  const sendBack = async (tx: Tx) => void (steer.taken || (await enqueue(tx, steer.saidIn, entry.input)));
  return claim.finish(sendBack).then(() => true);
}
