import { eq, sql } from "drizzle-orm";
import { approvals, toolJobs } from "../../core/approvals/tables.ts";
import { checking } from "../../core/checks/batches.ts";
import { isWaiting } from "../../core/jobs/queue.ts";
import { jobs } from "../../core/jobs/tables.ts";
import { backlogOf } from "../../core/metrics/backlog.ts";
import type { Scrape } from "../../core/metrics/feature-metrics.ts";
import { isUndecided } from "./decisions.ts";
export async function readApprovals({ db, now, gauge, queue }: Scrape): Promise<void> {
  const isDue = isWaiting(checking.name, sql`${now.toISOString()}::timestamptz`);
  await queue({ queue: "checks" }, { table: jobs, waiting: isDue, since: jobs.dueAt });
  await queue(
    { queue: "tool_jobs" },
    { table: toolJobs, waiting: eq(toolJobs.state, "queued"), since: toolJobs.createdAt },
  );

  const asked = {
    table: approvals,
    waiting: isUndecided(now),
    since: approvals.createdAt,
    order: [approvals.expiresAt],
  };
  const { depth, oldestSeconds } = await backlogOf(db, asked, now);
  gauge("approvals_waiting", "Approval requests that nobody has decided").set(depth);
  gauge("approvals_oldest_age_seconds", "How long the oldest approval request has waited").set(oldestSeconds);
}
