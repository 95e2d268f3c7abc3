import { and, inArray, type SQL, sql } from "drizzle-orm";
import { evidence } from "../../core/checks/tables.ts";
import { rowsOf } from "../../core/db/catalogue.ts";
import { files } from "../../core/files/tables.ts";
import { runResults } from "../../core/results/tables.ts";
import { isAtRest, selectedAs } from "../../core/retention/in-use.ts";
import {
  byAge,
  deleteInSlices,
  goesWith,
  isBefore,
  isIn,
  type Policy,
  type RetentionRules,
  rowCountOf,
  slicesOf,
} from "../../core/retention/policy.ts";
import { inbox, sessionChats, sessions } from "../../core/sessions/tables.ts";
import { history, results, views } from "../history/tables.ts";
import { workspaceFiles } from "../tools/sandbox/tables.ts";
import { steers } from "../worker/tables.ts";

const period = "conversations";

/**
 * Turns have no time of their own, so they go with their input. One statement cuts a history after a whole run, which
 * never parts a call from its result.
 */
const oldInputs: Policy = {
  tables: [inbox, history, views, steers, runResults],
  period,
  async *prune(sweep) {
    const { db, before } = sweep;
    const isOld = sql`${isBefore(inbox.createdAt, before[period])} and ${isAtRest(inbox.sessionId)(sweep)}`;
    for await (const slice of slicesOf(db, inbox)) {
      yield await rowCountOf(
        db,
        sql`with gone as (delete from inbox where ${slice} and ${isOld} returning session_id, run_id),
              cut as (select session_id, max(id) as through from history join gone using (session_id, run_id) group by 1),
              turns as (delete from history using cut where history.session_id = cut.session_id and id <= through),
              summaries as (delete from history_views using cut where history_views.session_id = cut.session_id and reach <= through),
              marks as (delete from steers where run_id in (select run_id from gone)),
              endings as (delete from run_results where run_id in (select run_id from gone))
            select from gone`,
      );
    }
  },
};

/** A session goes last, once nothing of it is left and nobody has set anything on it. */
const emptySessions: Policy = {
  tables: [sessions, sessionChats, workspaceFiles],
  period,
  async *prune(sweep) {
    const { db, before } = sweep;
    const holders = sweep.rules.flatMap(({ sessionHolders = [] }) => sessionHolders);
    const isEmpty = and(
      isBefore(sessions.activeAt, before[period]),
      sql`not ${sessions.planOnly} and ${sessions.profile} is null`,
      isAtRest(sessions.id)(sweep),
      ...holders.map((holder) => sql`not ${isIn(holder, sessions.id)}`),
      sql`not exists (select from events where session_id = ${sessions.id})`,
      sql`not exists (select from sessions child where child.parent_id = ${sessions.id})`,
    );
    for await (const slice of slicesOf(db, sessions)) {
      yield await db.transaction(async (tx) => {
        // A message that is coming in holds its session's lock. The second look sees one that has just committed.
        const among = (which: SQL | undefined) =>
          tx.select({ id: sessions.id }).from(sessions).where(and(which, isEmpty));
        const locked = (await among(slice).for("update", { skipLocked: true })).map(({ id }) => id);
        if (locked.length === 0) return 0;
        const ids = (await among(inArray(sessions.id, locked))).map(({ id }) => id);
        await tx.delete(sessionChats).where(inArray(sessionChats.sessionId, ids));
        await tx.delete(sessions).where(inArray(sessions.id, ids));
        return ids.length;
      });
    }
  },
};

const oldFiles: Policy = {
  tables: [files],
  period,
  async *prune(sweep) {
    const { db, now, before } = sweep;
    const needed = sql`select distinct id from (${selectedAs("filesInUse", sweep)}) needed (id)`;
    const inUse = (await rowsOf<{ id: string | null }>(db, needed)).flatMap(({ id }) => id ?? []);
    const isOld = sql`${isBefore(files.createdAt, before[period])}
      and (${files.publicUntil} is null or ${isBefore(files.publicUntil, now)})
      and ${files.id}::text <> all(string_to_array(${inUse.join()}, ','))`;
    // Contents are stored apart from their rows, so one page stands for many megabytes.
    yield* deleteInSlices(db, files, isOld, 1);
  },
};

/** A session's newest evidence stays, or `[E1]` would come to mean something else. */
const isNotNewestEvidence = sql`exists (select from evidence newer
  where newer.session_id = ${evidence.sessionId} and newer.number > ${evidence.number})`;

export const sessionsRetention: RetentionRules = {
  sweep: {
    inputs: [
      oldInputs,
      byAge(period, results.createdAt, isAtRest(results.sessionId)),
      byAge(period, evidence.createdAt, isNotNewestEvidence, isAtRest(evidence.sessionId)),
    ],
    files: [oldFiles],
    // First those that worked for another, and then that other.
    sessions: [emptySessions, emptySessions],
    ofSessions: [history, views, evidence].map(({ sessionId }) => goesWith(sessions.id, sessionId)),
  },
  busySessions: sql`select unnest(array[id, parent_id]) from sessions where done_seq < last_seq`,
  filesInUse: sql`select jsonb_path_query(input, '$.**.attachments[*]') #>> '{}'
    from sessions join inbox on session_id = id and seq > done_seq where done_seq < last_seq`,
  sessionHolders: [inbox.sessionId],
};
