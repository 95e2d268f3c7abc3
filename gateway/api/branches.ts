import { and, eq, gt, lt, min } from "drizzle-orm";
import type { Actor } from "../../core/chat/roles.ts";
import type { Db } from "../../core/db/store.ts";
import { inbox } from "../../core/sessions/tables.ts";
import { apiRuns } from "./tables.ts";

type Row = typeof apiRuns.$inferSelect;

export async function ownRun(db: Db, actor: Actor, id: string): Promise<Row | undefined> {
  const [run] = await db
    .select()
    .from(apiRuns)
    .where(and(eq(apiRuns.actorId, actor.id), eq(apiRuns.id, id)));
  return run;
}

/** The ids of the session's runs up to the one with which its client went on from `run`. Undefined if it has not. */
export async function runsBeforeNext(db: Db, run: Row): Promise<Set<string> | undefined> {
  const [later] = await db
    .select({ seq: min(apiRuns.seq) })
    .from(apiRuns)
    .where(
      and(eq(apiRuns.actorId, run.actorId), gt(apiRuns.position, run.position), eq(apiRuns.sessionId, run.sessionId)),
    );
  if (!later?.seq) return undefined;

  const before = await db
    .select({ runId: inbox.runId })
    .from(inbox)
    .where(and(eq(inbox.sessionId, run.sessionId), lt(inbox.seq, later.seq)));
  return new Set(before.map(({ runId }) => runId));
}
