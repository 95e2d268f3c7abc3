import { and, eq, gt, gte, type SQL, sql } from "drizzle-orm";
import { asIs, type Given, inserter, lookup } from "../../core/db/batched.ts";
import type { Db } from "../../core/db/store.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import type { Turn } from "../../core/sessions/conversation.ts";
import type { Session } from "../../core/sessions/sessions.ts";
import { sessions } from "../../core/sessions/tables.ts";
import { history, views } from "./tables.ts";
import { type Row, reachOf, show, type View, WHOLE } from "./view.ts";

/** Bounds the cost of a turn in a session that has run for months. */
const MOST_TURNS = 400;

/** Stands for the turns beyond that bound, and tells `ask` that it is time to summarise. */
export const NOT_LOADED: Turn = { role: "user", text: "[Some earlier messages are not shown here.]" };

const visibleIn = (session: Session) =>
  and(eq(history.sessionId, session.id), gt(history.id, session.historyAfter), eq(history.setAside, false));

/** The history as the model is shown it, which is compacted if the session is long. */
export async function loadHistory(db: Db, session: Session): Promise<{ runId: string; turn: Turn }[]> {
  const values = { sessionId: session.id, after: session.historyAfter, limit: MOST_TURNS + 1 };
  const [view, rows] = await Promise.all([loadView(db, session), newestUnhiddenRows(db, values)]);
  const shown = show(view, rows.reverse());
  return rows.length > MOST_TURNS ? [{ runId: "", turn: NOT_LOADED }, ...shown] : shown;
}

const selectView = (sessionId: SQL) =>
  sql`select view from ${views} where ${views.sessionId} = ${sessionId} order by ${views.id} desc limit 1`;

const rowsAfter = (last: (given: Given<"sessionId" | "after">) => SQL) =>
  lookup(
    { sessionId: "uuid", after: "bigint", limit: "integer" },
    (given) => sql`
      select id, run_id as "runId", turn from ${history}
      where ${history.sessionId} = ${given.sessionId} and ${history.id} > ${last(given)} and not ${history.setAside}
      order by ${history.id} desc limit ${given.limit}`,
    asIs<Row>,
  );

const newestRows = rowsAfter(({ after }) => after);

const newestUnhiddenRows = rowsAfter(
  ({ sessionId, after }) => sql`greatest(${after}, ((${selectView(sessionId)})->>'hiddenThrough')::bigint)`,
);

/** The newest `limit` turns after the row `after`, whole and oldest first. */
export async function loadRows(db: Db, session: Session, after: number, limit: number): Promise<Row[]> {
  const values = { sessionId: session.id, after: Math.max(session.historyAfter, after), limit };
  return (await newestRows(db, values)).reverse();
}

/** As stored, whatever compaction has made of them. */
export function countSteps(db: Db, session: Session, runId: string): Promise<number> {
  const isStep = sql`${history.turn}->>'role' = 'assistant'`;
  return db.$count(history, and(visibleIn(session), eq(history.runId, runId), isStep));
}

export async function hasTurnsOf(db: Db, session: Session, runId: string): Promise<boolean> {
  return (await db.$count(history, and(eq(history.sessionId, session.id), eq(history.runId, runId)))) > 0;
}

const newestView = lookup(
  { id: "uuid" },
  ({ id }) => selectView(id),
  ({ view }) => view as View,
);

export async function loadView(db: Db, session: Session): Promise<View> {
  return (await newestView(db, session))[0] ?? WHOLE;
}

export async function saveView(tx: Tx, sessionId: string, view: View): Promise<void> {
  await tx.insert(views).values({ sessionId, view, reach: reachOf(view) });
}

const insertTurns = inserter(history, ["sessionId", "runId", "turn"]);

export async function appendHistory(tx: Tx, sessionId: string, runId: string, turns: Turn[]): Promise<void> {
  await insertTurns(
    tx,
    turns.map((turn) => ({ sessionId, runId, turn })),
  );
}

export async function setRunAside(tx: Tx, session: Session, runId: string): Promise<void> {
  const rows = await tx
    .update(history)
    .set({ setAside: true })
    .where(and(visibleIn(session), eq(history.runId, runId)))
    .returning({ id: history.id });
  if (rows.length === 0) return;
  const first = Math.min(...rows.map(({ id }) => id));
  await tx.delete(views).where(and(eq(views.sessionId, session.id), gte(views.reach, first)));
}

export async function forgetHistory(tx: Tx, sessionId: string): Promise<void> {
  const latest = sql`(select coalesce(max(id), 0) from history where session_id = ${sessionId})`;
  await tx.update(sessions).set({ historyAfter: latest }).where(eq(sessions.id, sessionId));
  await tx.delete(views).where(eq(views.sessionId, sessionId));
}
