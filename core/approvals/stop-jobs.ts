import { and, eq, exists, gte, inArray, ne, or, type SQL, sql } from "drizzle-orm";
import { type Actor, hasRole } from "../chat/roles.ts";
import type { Tx } from "../runtime/runtime.ts";
import { stopRuns, stopSessions } from "../sessions/sessions.ts";
import { inbox, sessions } from "../sessions/tables.ts";
import { closeApproval, voidApprovals } from "./approvals.ts";
import { type Approval, approvals, type ToolJob, toolJobs } from "./tables.ts";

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

const isTheirsAlone = ({ request, approvers, runIds }: Approval, by: Actor): boolean =>
  request.actor.id === by.id && approvers.length === 0 && runIds.length === 1;

/** An operator's `/run` may turn out to be a write that needs no approval. */
const mayChange = ({ approvalId, writing, kind, request }: ToolJob): boolean =>
  approvalId !== null || writing || (kind === "typed" && hasRole(request.actor.role, "operator"));

/** Those whose run carries out a decision on an external agent's request, or has begun to write by itself. */
async function sessionsWriting(tx: Tx, ids: string[]): Promise<string[]> {
  const isThisRuns = and(eq(toolJobs.sessionId, sessions.id), gte(toolJobs.createdAt, inbox.createdAt));
  const writes = tx
    .select({ id: toolJobs.id })
    .from(toolJobs)
    .where(
      and(
        isThisRuns,
        eq(toolJobs.kind, "allowed"),
        sql`${toolJobs.request}->'actor'->>'id' = ${inbox.input}->'actor'->>'id'`,
      ),
    );
  const rows = await tx
    .select({ id: sessions.id })
    .from(sessions)
    .innerJoin(inbox, and(eq(inbox.sessionId, sessions.id), eq(inbox.seq, sql`${sessions.doneSeq} + 1`)))
    .where(and(inArray(sessions.id, ids), or(sql`${inbox.input}->>'resumes' is not null`, exists(writes))));
  return rows.map(({ id }) => id);
}

/**
 * A viewer can neither make a change nor deny one, so cannot break one off either. This locks what it judges, so that
 * no yes and no write can begin before the stop is committed.
 */
async function stopAsViewer(tx: Tx, sessionId: string, by: Actor): Promise<Stopped> {
  const family = await tx
    .select()
    .from(sessions)
    .where(or(eq(sessions.id, sessionId), eq(sessions.parentId, sessionId)))
    .for("no key update");
  const ids = family.map(({ id }) => id);
  const pending = await tx
    .select()
    .from(approvals)
    .where(and(eq(approvals.homeId, sessionId), eq(approvals.state, "pending")))
    .for("update");
  const jobs = await tx
    .select()
    .from(toolJobs)
    .where(and(inArray(toolJobs.sessionId, ids), ne(toolJobs.state, "ended")))
    .for("update");
  const writing = await sessionsWriting(tx, ids);

  const beyond = [...pending.filter((approval) => !isTheirsAlone(approval, by)), ...jobs.filter(mayChange)];
  const guarded = [...writing, ...beyond.map((work) => work.sessionId)];
  // A run that ends dismisses its team, with all that the members have asked for.
  const hasGuardedMember = family.some(
    (one) => one.kind === "member" && one.doneSeq < one.lastSeq && guarded.includes(one.id),
  );
  const sessionIds = hasGuardedMember ? [] : ids.filter((id) => !writing.includes(id));
  const isStoppable = (job: ToolJob) => !mayChange(job) && (job.kind === "typed" || sessionIds.includes(job.sessionId));
  const theirs = pending.filter((approval) => isTheirsAlone(approval, by));
  const jobIds = jobs.filter(isStoppable).map(({ id }) => id);

  const runs = await stopSessions(tx, inArray(sessions.id, sessionIds));
  for (const approval of theirs) await closeApproval(tx, approval, "void", by);
  const calls = await stopJobs(tx, inArray(toolJobs.id, jobIds));
  return { runs, approvals: theirs.length, calls, isPartial: guarded.length > 0 };
}
