import { eq, inArray } from "drizzle-orm";
import { voidApprovals } from "../../core/approvals/approvals.ts";
import { decidedCard } from "../../core/approvals/cards.ts";
import { approvals, toolJobs } from "../../core/approvals/tables.ts";
import { SERVER } from "../../core/audit/audit.ts";
import type { UnderWay } from "../../core/backup/under-way.ts";
import { notify } from "../../core/outbox/post.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { headed } from "../../core/sessions/audience.ts";
import { sessionById } from "../../core/sessions/sessions.ts";
import { endJob } from "./jobs.ts";
import { unknown } from "./outcomes.ts";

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
    await notify(tx, request.chats, say, request.homeId);
  }

  for (const { id } of calls) {
    // Or the agent would be asked to follow it up.
    await tx.update(toolJobs).set({ stopped: true }).where(eq(toolJobs.id, id));
    await endJob(tx, id, unknown("a backup was restored that was taken before it ended."));
  }
}
