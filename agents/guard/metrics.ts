import { and, eq, gt, lte } from "drizzle-orm";
import { approvals, toolJobs } from "../../core/approvals/tables.ts";
import { checkBatches } from "../../core/checks/tables.ts";
import { backlogOf } from "../../core/metrics/backlog.ts";
import type { Scrape } from "../../core/metrics/feature-metrics.ts";
export async function readApprovals({ db, now, gauge, queue }: Scrape): Promise<void> {
  const isDue = and(eq(checkBatches.state, "waiting"), lte(checkBatches.dueAt, now));
  await queue({ queue: "checks" }, { table: checkBatches, waiting: isDue, since: checkBatches.dueAt });
  await queue(
    { queue: "tool_jobs" },
    { table: toolJobs, waiting: eq(toolJobs.state, "queued"), since: toolJobs.createdAt },
  );

  const waiting = and(eq(approvals.state, "pending"), gt(approvals.expiresAt, now));
  const asked = { table: approvals, waiting, since: approvals.createdAt, order: [approvals.expiresAt] };
  const { depth, oldestSeconds } = await backlogOf(db, asked, now);
  gauge("approvals_waiting", "Approval requests that nobody has decided").set(depth);
  gauge("approvals_oldest_age_seconds", "How long the oldest approval request has waited").set(oldestSeconds);
}
