import { voidRequestsOfRemoved } from "../core/approvals/approvals.ts";
import { audit, SERVER } from "../core/audit/audit.ts";
import { directChatWith } from "../core/chat/directory.ts";
import { followConfig, identify } from "../core/people/accounts.ts";
import type { Tx } from "../core/runtime/runtime.ts";
import type { Log } from "../core/util/log.ts";
import { revokeOrphanedKeys } from "../gateway/access/keys.ts";
import { forgetContactsOfRemoved } from "../gateway/contacts/book.ts";
import { leaveConversations } from "../gateway/pairing/pairings.ts";
import { stopReportsTo } from "../ops/schedules/removed-reader.ts";

/** Ends all that people who are no longer under `[people]` were left with. */
export async function endRemovedAccess(tx: Tx, log: Log): Promise<void> {
  for (const { account, person } of await followConfig(tx, tx.directory)) {
    const { role } = await identify(tx, tx.directory, account, person);
    const details = { person, account: `${account.channel}:${account.user}`, role };
    await audit(tx, { actor: SERVER, action: "account.removed", details });
    if (role !== "none") continue;
    await leaveConversations(tx, directChatWith(account), SERVER);
    await stopReportsTo(tx, account);
  }
  await revokeOrphanedKeys(tx, log);
  await forgetContactsOfRemoved(tx);
  await voidRequestsOfRemoved(tx);
}
