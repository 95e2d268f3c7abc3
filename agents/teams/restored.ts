import { inArray, sql } from "drizzle-orm";
import type { Tx } from "../../core/runtime/runtime.ts";
import { teamTasks } from "./tables.ts";
/** Tasks that a backup caught unfinished go on as a viewer's, whose writes wait for approval. */
export async function lowerWaitingTasks(tx: Tx): Promise<void> {
  await tx
    .update(teamTasks)
    .set({ actor: sql`jsonb_set(${teamTasks.actor}, '{role}', '"viewer"')` })
    .where(inArray(teamTasks.state, ["waiting", "running"]));
}
