import { and, eq } from "drizzle-orm";
import { stopWork } from "../../core/approvals/stop-jobs.ts";
import { type Actor, hasRole } from "../../core/chat/roles.ts";
import { theRow } from "../../core/db/rows.ts";
import type { Db } from "../../core/db/store.ts";
import { post, replyingTo } from "../../core/outbox/post.ts";
import { runResults } from "../../core/results/tables.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import { sessionById } from "../../core/sessions/sessions.ts";
import { inbox, sessions } from "../../core/sessions/tables.ts";
import { type ApiRun, type Entry, entryOf } from "./runs.ts";

export async function isQueued(db: Db, { sessionId, seq }: Entry): Promise<boolean> {
  return seq > (await sessionById(db, sessionId)).doneSeq + 1;
}

/** Stops this run and no other of its session. False when there was nothing to stop. */
export function stopRun(runtime: Runtime, run: ApiRun, by: Actor): Promise<boolean> {
  const { sessionId } = run;
  const itsSession = eq(sessions.id, sessionId);
  return transact(runtime, async (tx) => {
    const { doneSeq } = theRow(await tx.select().from(sessions).where(itsSession).for("no key update"));
    const entry = await entryOf(tx, run);
    if (!entry || entry.seq <= doneSeq || entry.input.kind === "note") return false;
    // It takes an operator's decision to an external agent.
    if ("resumes" in entry.input && !hasRole(by.role, "operator")) return false;
    if (entry.seq > doneSeq + 1) await withdraw(tx, entry, by);
    else if (run.incident) {
      // The incident's investigation and its requests for approval are other people's too.
      await tx.update(sessions).set({ stopSeq: entry.seq }).where(itsSession);
      tx.publish({ type: "stop", sessionId });
    } else return (await stopWork(tx, sessionId, by)).runs > 0;
    return true;
  });
}

/** No worker has seen an input that is still queued, so a note can take its place. */
async function withdraw(tx: Tx, { sessionId, seq, runId, input }: Entry, by: Actor): Promise<void> {
  // Whoever follows an approval finds its run by these.
  const { follows, resumes } = input as { follows?: string; resumes?: string };
  const note = { kind: "note" as const, text: `[${by.name} withdrew a request before its turn.]`, follows, resumes };
  await tx
    .update(inbox)
    .set({ input: note })
    .where(and(eq(inbox.sessionId, sessionId), eq(inbox.seq, seq)));
  const said = { text: "Stopped before it began.", ending: "cancelled" } as const;
  await tx.insert(runResults).values({ runId, ...said, details: {}, endedAt: tx.now });
  if ("origin" in input && input.origin)
    await post(tx, { to: [replyingTo(input.origin)], kind: "answer", say: said, sessionId });
  tx.record(sessionId, { type: "run.ended", runId, reason: "cancelled" });
}
