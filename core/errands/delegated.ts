import { randomUUID } from "node:crypto";
import { and, eq, exists, or, sql } from "drizzle-orm";
import type { Actor } from "../chat/roles.ts";
import type { Tx } from "../runtime/runtime.ts";
import { type Session, stopSessions } from "../sessions/sessions.ts";
import { inbox, sessions } from "../sessions/tables.ts";

/** Marks the errand of a team's member. */
export const TEAM_READER = "teams";

const MEMBER_KEY = /\/task\/([0-9]{1,9})\/[0-9a-f-]{36}$/;

/** It begins with the home's key, so a member's session is exactly as private as its home. */
export const memberKey = (home: Session, taskId: number): string => `${home.key}/task/${taskId}/${randomUUID()}`;

export function taskIdOf({ key, parentId }: Pick<Session, "key" | "parentId">): number | undefined {
  const id = parentId && MEMBER_KEY.exec(key)?.[1];
  return id ? Number(id) : undefined;
}

/** Stops the members that work for this actor in the conversation, and the runs that wait for them. */
export async function stopTeams(tx: Tx, homeId: string, { id }: Actor): Promise<void> {
  const isMember = and(eq(sessions.parentId, homeId), sql`${sessions.key} ~ ${MEMBER_KEY.source}`);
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
