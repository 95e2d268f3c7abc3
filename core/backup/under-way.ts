import { inArray, ne, or, sql } from "drizzle-orm";
import { isOutstanding } from "../approvals/approvals.ts";
import { type Approval, approvals, type ToolJob, toolJobs } from "../approvals/tables.ts";
import type { Db } from "../db/store.ts";
import type { Tx } from "../runtime/runtime.ts";
import { inbox, sessions } from "../sessions/tables.ts";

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
  const requests = await db
    .select()
    .from(approvals)
    .where(or(isOutstanding, inArray(approvals.id, queued)))
    .orderBy(approvals.position);
  const calls = jobs.filter(({ approvalId }) => !approvalId || !queued.includes(approvalId));
  return { requests, calls };
}

/** They are still answered, but as a viewer's, whose writes wait for approval whatever the policy allows. */
export async function lowerWaitingRuns(tx: Tx): Promise<void> {
  await tx.execute(
    sql`update ${inbox} set input = jsonb_set(input, '{actor,role}', '"viewer"') from ${sessions}
        where id = session_id and done_seq < last_seq and seq > done_seq
          and input #>> '{actor,role}' in ('operator', 'admin')`,
  );
}
