import { and, desc, eq, isNull, lt, max, ne, sql } from "drizzle-orm";
import { z } from "zod";
import { approvals } from "../../core/approvals/tables.ts";
import { type Actor, hasRole } from "../../core/chat/roles.ts";
import { lookup, rowOf } from "../../core/db/batched.ts";
import type { Db } from "../../core/db/store.ts";
import { inbox, sessions } from "../../core/sessions/tables.ts";
import { Refusal } from "../../core/util/errors.ts";
import { apiRuns } from "./tables.ts";

/** Work that an API client can follow: its own message, or what comes of an approval, under the approval's id. */
export interface ApiRun {
  id: string;
  sessionId: string;
  session: string;
  incident: number | null;
  /** The message's place in the inbox. */
  seq?: number | null;
  /** `outcome`: the approval is from another's conversation, so what the agent says next is not for this client. */
  approval?: "whole" | "outcome";
}

export type Entry = typeof inbox.$inferSelect;

const { id, position, sessionId, session, seq, createdAt } = apiRuns;
const selectRuns = (db: Db) =>
  db
    .select({ id, position, sessionId, session, seq, createdAt, incident: sessions.incident })
    .from(apiRuns)
    .innerJoin(sessions, eq(sessions.id, sessionId));

/** Newest first. */
export const listRuns = (db: Db, actor: Actor, limit: number, before?: number) =>
  selectRuns(db)
    .where(and(eq(apiRuns.actorId, actor.id), before === undefined ? undefined : lt(position, before)))
    .orderBy(desc(position))
    .limit(limit);

/** The actor's private sessions that it gave a name, the last spoken in first. */
export function listConversations(db: Db, actor: Actor, query: { name?: string; limit: number; cursor?: number }) {
  const { name, limit, cursor } = query;
  const latest = max(position);
  const title = sql<string>`coalesce((select left(event->>'text', 200) from events
    where events.session_id = ${sessions.id} and event->>'type' = 'message.in' order by seq limit 1), '')`;
  return db
    .select({ name: session, sessionId: sessions.id, title, activeAt: sessions.activeAt, position: latest })
    .from(apiRuns)
    .innerJoin(sessions, eq(sessions.id, sessionId))
    .where(
      and(
        eq(apiRuns.actorId, actor.id),
        isNull(sessions.incident),
        name ? eq(session, name) : ne(sessions.kind, "one_off"),
      ),
    )
    .groupBy(session, sessions.id)
    .having(cursor === undefined ? undefined : lt(latest, cursor))
    .orderBy(desc(latest))
    .limit(limit);
}

/** Another's run is refused as one that does not exist. */
export async function findRun(db: Db, actor: Actor, runId: string): Promise<ApiRun> {
  const [run] = z.uuid().safeParse(runId).success
    ? await selectRuns(db).where(and(eq(id, runId), eq(apiRuns.actorId, actor.id)))
    : await approvalAsRun(db, actor, runId.toLowerCase());
  if (!run) throw new Refusal(404, "no_such_run", "This key has no run with that id. GET /api/runs lists its runs.");
  return run;
}

async function approvalAsRun(db: Db, actor: Actor, approvalId: string): Promise<ApiRun[]> {
  const [found] = await db
    .select({
      request: approvals.request,
      resume: approvals.resume,
      sessionId: sessions.id,
      incident: sessions.incident,
    })
    .from(approvals)
    .innerJoin(sessions, eq(sessions.id, approvals.homeId))
    .where(eq(approvals.id, approvalId));
  if (!found) return [];
  const { request, resume, ...home } = found;
  const isOwn = request.actor.id === actor.id;
  if (!isOwn && !hasRole(actor.role, "operator")) return [];
  const session = (isOwn && request.origin?.thread) || "default";
  // An external agent's task reports to whoever handed it over.
  const isWhole = (isOwn || home.incident) && resume?.kind !== "task";
  return [{ id: approvalId, ...home, session, approval: isWhole ? "whole" : "outcome" }];
}

const entryAt = lookup(
  { sessionId: "uuid", seq: "integer" },
  ({ sessionId, seq }) => sql`select * from ${inbox} where ${inbox.sessionId} = ${sessionId} and ${inbox.seq} = ${seq}`,
  rowOf(inbox),
);

/** The run's input. An approval has one only once its call has been made. */
export async function entryOf(db: Db, run: ApiRun): Promise<Entry | undefined> {
  if (!run.approval) return run.seq ? (await entryAt(db, run))[0] : undefined;
  if (run.approval !== "whole") return undefined;
  const isIt = sql`coalesce(${inbox.input}->>'resumes', ${inbox.input}->>'follows') = ${run.id}`;
  const [entry] = await db
    .select()
    .from(inbox)
    .where(and(eq(inbox.sessionId, run.sessionId), isIt));
  return entry;
}
