import { eq } from "drizzle-orm";
import { SERVER } from "../../core/audit/audit.ts";
import { formatAddress } from "../../core/chat/address.ts";
import { type Account, directChatWith } from "../../core/chat/directory.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { editSchedule, pauseSchedule } from "./store.ts";
import { schedules } from "./tables.ts";
/** For an account that has lost its access. */
export async function stopReportsTo(tx: Tx, account: Account): Promise<void> {
  const chat = formatAddress(directChatWith(account));
  for (const schedule of await tx.select().from(schedules).where(eq(schedules.inConfig, false)).for("update")) {
    const { deliverTo } = schedule.definition;
    const others = deliverTo.filter((target) => target !== chat && !target.startsWith(`${chat}#`));
    if (others.length === deliverTo.length) continue;
    if (others.length > 0) await editSchedule(tx, SERVER, schedule, { ...schedule.definition, deliverTo: others });
    else await pauseSchedule(tx, SERVER, schedule, "its only reader was removed from [people]");
  }
}
