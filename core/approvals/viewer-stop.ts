import { and, eq, exists, gte, inArray, ne, or, sql } from "drizzle-orm";
import { type Actor, hasRole } from "../chat/roles.ts";
import type { Tx } from "../runtime/runtime.ts";
import { inbox, sessions } from "../sessions/tables.ts";
import { type Approval, approvals, type ToolJob, toolJobs } from "./tables.ts";

/** What a viewer's stop may end. A viewer can neither make a change nor deny one, so cannot break one off either. */
export interface Reach {
  sessionIds: string[];
  approvals: Approval[];
  jobIds: string[];
  /** Something goes on that only an operator can stop. */
  isPartial: boolean;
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

/** Locks what it judges, so that no yes and no write can begin before the stop is committed. */
export async function reachOfViewer(tx: Tx, sessionId: string, by: Actor): Promise<Reach> {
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
  return {
    sessionIds,
    approvals: pending.filter((approval) => isTheirsAlone(approval, by)),
    jobIds: jobs.filter(isStoppable).map(({ id }) => id),
    isPartial: guarded.length > 0,
  };
}
