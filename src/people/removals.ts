import { and, eq, isNotNull, isNull, notInArray } from "drizzle-orm";
import { closeApproval } from "../../core/approvals/approvals.ts";
import { approvals } from "../../core/approvals/tables.ts";
import { audit, SERVER } from "../../core/audit/audit.ts";
import { formatAddress } from "../../core/chat/address.ts";
import { type Account, directChatWith } from "../../core/chat/directory.ts";
import { followConfig, identify } from "../../core/people/accounts.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import { apiKeys } from "../../gateway/access/tables.ts";
import { leaveConversations } from "../../gateway/pairing/pairings.ts";
import { editSchedule, pauseSchedule } from "../../ops/schedules/store.ts";
import { schedules } from "../../ops/schedules/tables.ts";

/** Ends all that people who are no longer under `[people]` were left with. Runs before anybody is heard. */
export function endRemovedAccess(runtime: Runtime): Promise<void> {
  return transact(runtime, async (tx) => {
    for (const { account, person } of await followConfig(tx, tx.directory)) {
      const { role } = await identify(tx, tx.directory, account, person);
      const details = { person, account: `${account.channel}:${account.user}`, role };
      await audit(tx, { actor: SERVER, action: "account.removed", details });
      if (role !== "none") continue;
      await leaveConversations(tx, directChatWith(account), SERVER);
      await stopReportsTo(tx, account);
    }
    await revokeKeys(tx, runtime);
    await withdrawRequests(tx);
  });
}

async function stopReportsTo(tx: Tx, account: Account): Promise<void> {
  const chat = formatAddress(directChatWith(account));
  for (const schedule of await tx.select().from(schedules).where(eq(schedules.inConfig, false)).for("update")) {
    const { deliverTo } = schedule.definition;
    const others = deliverTo.filter((target) => target !== chat && !target.startsWith(`${chat}#`));
    if (others.length === deliverTo.length) continue;
    if (others.length > 0) await editSchedule(tx, SERVER, schedule, { ...schedule.definition, deliverTo: others });
    else await pauseSchedule(tx, SERVER, schedule, "its only reader was removed from [people]");
  }
}

async function revokeKeys(tx: Tx, { log }: Runtime): Promise<void> {
  const isOrphaned = and(isNotNull(apiKeys.person), notInArray(apiKeys.person, [...tx.directory.people.keys()]));
  const revoked = await tx
    .update(apiKeys)
    .set({ revokedAt: tx.now })
    .where(and(isOrphaned, isNull(apiKeys.revokedAt)))
    .returning();
  for (const { id, name, person } of revoked) {
    await audit(tx, { actor: SERVER, action: "key.revoked", details: { id, name } });
    log.warn(`The API key "${name}" is revoked, since ${person} made it and is no longer under [people].`);
  }
}

async function withdrawRequests(tx: Tx): Promise<void> {
  for (const approval of await tx.select().from(approvals).where(eq(approvals.state, "pending")).for("update")) {
    if (tx.directory.isRemoved(approval.request.actor.id)) await closeApproval(tx, approval, "void", SERVER);
  }
}
