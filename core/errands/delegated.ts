import { and, eq, exists, or, sql } from "drizzle-orm";
import type { Actor } from "../chat/roles.ts";
import type { Tx } from "../runtime/runtime.ts";
import { stopSessions } from "../sessions/sessions.ts";
import { inbox, sessions } from "../sessions/tables.ts";

/** Marks the errand of a team's member. */
export const TEAM_READER = "teams";

/** Stops the members that work for this actor in the conversation, and the runs that wait for them. */
export async function stopTeams(tx: Tx, homeId: string, { id }: Actor): Promise<void> {
  const isMember = and(eq(sessions.parentId, homeId), eq(sessions.kind, "member"));
  const isWaiting = and(or(eq(sessions.id, homeId), eq(sessions.parentId, homeId)), sessions.parked);
  const isCurrent = and(eq(inbox.sessionId, sessions.id), eq(inbox.seq, sql`${sessions.doneSeq} + 1`));
  const isTheirs = exists(
    tx
      .select()
      .from(inbox)
      .where(and(isCurrent, sql`${inbox.input}->'actor'->>'id' = ${id}`)),
  );
  await stopSessions(tx, and(or(isMember, isWaiting), isTheirs));
}
