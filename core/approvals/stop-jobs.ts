import { and, eq, inArray, ne, or, type SQL } from "drizzle-orm";
import { type Actor, hasRole } from "../chat/roles.ts";
import type { Tx } from "../runtime/runtime.ts";
import { stopRuns, stopSessions } from "../sessions/sessions.ts";
import { sessions } from "../sessions/tables.ts";
import { closeApproval, voidApprovals } from "./approvals.ts";
import { toolJobs } from "./tables.ts";
import { reachOfViewer } from "./viewer-stop.ts";

/** The background job in which a worker renews its tool jobs' leases, and learns of a stop. */
export const RENEW_JOBS = "guard:renew";

/** Cancels the tool jobs of the session and its children, on whichever worker. Returns how many that was. */
export function stopToolJobs(tx: Tx, sessionId: string): Promise<number> {
  const family = tx
    .select({ id: sessions.id })
    .from(sessions)
    .where(or(eq(sessions.id, sessionId), eq(sessions.parentId, sessionId)));
  return stopJobs(tx, inArray(toolJobs.sessionId, family));
}

async function stopJobs(tx: Tx, which: SQL): Promise<number> {
  const stopped = await tx
    .update(toolJobs)
    .set({ stopped: true })
    .where(and(ne(toolJobs.state, "ended"), which))
    .returning({ id: toolJobs.id });
  if (stopped.length > 0) tx.publish({ type: "nudge", job: RENEW_JOBS });
  return stopped.length;
}

export interface Stopped {
  runs: number;
  approvals: number;
  calls: number;
  /** Something goes on that only an operator can stop. */
  isPartial?: boolean;
}

/** All that `/stop` ends, counted. */
export async function stopWork(tx: Tx, sessionId: string, by: Actor): Promise<Stopped> {
  if (!hasRole(by.role, "operator")) return stopAsViewer(tx, sessionId, by);
  const runs = await stopRuns(tx, sessionId);
  const approvals = await voidApprovals(tx, sessionId, by);
  return { runs, approvals, calls: await stopToolJobs(tx, sessionId) };
}

async function stopAsViewer(tx: Tx, sessionId: string, by: Actor): Promise<Stopped> {
  const { sessionIds, approvals, jobIds, isPartial } = await reachOfViewer(tx, sessionId, by);
  const runs = await stopSessions(tx, inArray(sessions.id, sessionIds));
  for (const approval of approvals) await closeApproval(tx, approval, "void", by);
  return { runs, approvals: approvals.length, calls: await stopJobs(tx, inArray(toolJobs.id, jobIds)), isPartial };
}
