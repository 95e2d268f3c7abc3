import { and, eq, inArray, isNotNull, ne, or, sql } from "drizzle-orm";
import { endJob } from "../../agents/guard/jobs.ts";
import { unknown } from "../../agents/guard/outcomes.ts";
import { teamTasks } from "../../agents/teams/tables.ts";
import { voidApprovals } from "../../core/approvals/approvals.ts";
import { decidedCard } from "../../core/approvals/cards.ts";
import { type Approval, approvals, type ToolJob, toolJobs } from "../../core/approvals/tables.ts";
import { SERVER } from "../../core/audit/audit.ts";
import type { Db } from "../../core/db/store.ts";
import { post } from "../../core/outbox/post.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { headed } from "../../core/sessions/audience.ts";
import { sessionById } from "../../core/sessions/sessions.ts";
import { inbox, sessions } from "../../core/sessions/tables.ts";

export interface UnderWay {
  /** Pending, or approved and not yet begun. */
  requests: Approval[];
  /** The other tool calls that had not ended. */
  calls: ToolJob[];
}

/** What a backup caught before its end. Any of it may have run in the old installation afterwards. */
export async function underWayIn(db: Db): Promise<UnderWay> {
  const jobs = await db.select().from(toolJobs).where(ne(toolJobs.state, "ended"));
  const queued = jobs.flatMap(({ state, approvalId }) => (state === "queued" && approvalId) || []);
  const isUnusedYes = and(eq(approvals.state, "approved"), isNotNull(approvals.heldBy));
  const requests = await db
    .select()
    .from(approvals)
    .where(or(eq(approvals.state, "pending"), isUnusedYes, inArray(approvals.id, queued)))
    .orderBy(approvals.position);
  const calls = jobs.filter(({ approvalId }) => !approvalId || !queued.includes(approvalId));
  return { requests, calls };
}

/** Afterwards nothing from before the backup makes a write without a new yes. */
export async function voidUnderWay(tx: Tx, { requests, calls }: UnderWay): Promise<void> {
  const ids = requests.map(({ id }) => id);
  await tx.update(approvals).set({ restored: true }).where(inArray(approvals.id, ids));
  for (const homeId of new Set(requests.map(({ homeId }) => homeId))) await voidApprovals(tx, homeId, SERVER);
  // Nobody would notice the edit of an old card.
  for (const request of requests) {
    const say = headed(
      await sessionById(tx, request.homeId),
      decidedCard({ ...request, state: "void", restored: true }),
    );
    await post(tx, { to: request.chats, kind: "notice", say, sessionId: request.homeId });
  }

  for (const { id } of calls) {
    // Or the agent would be asked to follow it up.
    await tx.update(toolJobs).set({ stopped: true }).where(eq(toolJobs.id, id));
    await endJob(tx, id, unknown("a backup was restored that was taken before it ended."));
  }
  await lowerWaitingRuns(tx);
}

/** They are still answered, but as a viewer's, whose writes wait for approval whatever the policy allows. */
async function lowerWaitingRuns(tx: Tx): Promise<void> {
  await tx.execute(
    sql`update ${inbox} set input = jsonb_set(input, '{actor,role}', '"viewer"') from ${sessions}
        where id = session_id and done_seq < last_seq and seq > done_seq
          and input #>> '{actor,role}' in ('operator', 'admin')`,
  );
  await tx
    .update(teamTasks)
    .set({ actor: sql`jsonb_set(${teamTasks.actor}, '{role}', '"viewer"')` })
    .where(inArray(teamTasks.state, ["waiting", "running"]));
}
