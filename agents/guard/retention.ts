import { sql } from "drizzle-orm";
import { approvals, toolJobs } from "../../core/approvals/tables.ts";
import { isAtRest } from "../../core/retention/in-use.ts";
import { byAge, type RetentionRules } from "../../core/retention/policy.ts";

const period = "conversations";

export const guardRetention: RetentionRules = {
  sweep: {
    messages: [
      byAge(period, toolJobs.createdAt, sql`state = 'ended'`, isAtRest(toolJobs.sessionId)),
      byAge(period, approvals.expiresAt, sql`state <> 'pending'`, isAtRest(approvals.homeId)),
    ],
  },
  busySessions: sql`select unnest(array[session_id, home_id]) from approvals where state = 'pending'
    union all select session_id from tool_jobs where state <> 'ended'`,
};
