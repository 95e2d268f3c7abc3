import { and, eq, inArray, ne, or } from "drizzle-orm";
import type { Actor } from "../roles.ts";
import type { Tx } from "../runtime.ts";
import { stopRuns } from "../sessions/sessions.ts";
import { sessions } from "../sessions/tables.ts";
import { voidApprovals } from "./approvals.ts";
import { toolJobs } from "./tables.ts";

/** The background job in which a worker renews its tool jobs' leases, and learns of a stop. */
export const RENEW_JOBS = "guard:renew";

/** Cancels the tool jobs of the session and its children, on whichever worker. Returns how many that was. */
export async function stopToolJobs(tx: Tx, sessionId: string): Promise<number> {
  const family = tx
    .select({ id: sessions.id })
    .from(sessions)
    .where(or(eq(sessions.id, sessionId), eq(sessions.parentId, sessionId)));
  const stopped = await tx
    .update(toolJobs)
    .set({ stopped: true })
    .where(and(ne(toolJobs.state, "ended"), inArray(toolJobs.sessionId, family)))
    .returning({ id: toolJobs.id });
  if (stopped.length > 0) tx.publish({ type: "nudge", job: RENEW_JOBS });
  return stopped.length;
}

/** All that `/stop` ends, counted. */
export async function stopWork(tx: Tx, sessionId: string, by: Actor) {
  const runs = await stopRuns(tx, sessionId);
  const approvals = await voidApprovals(tx, sessionId, by);
  return { runs, approvals, calls: await stopToolJobs(tx, sessionId) };
}
