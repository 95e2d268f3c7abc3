import { and, inArray, type SQL, sql } from "drizzle-orm";
import { history, results, views } from "../../agents/history/tables.ts";
import { questions, queueNotices, steers } from "../../agents/steering/tables.ts";
import { teamTasks } from "../../agents/teams/tables.ts";
import { workspaceFiles } from "../../agents/tools/sandbox/tables.ts";
import { approvals, toolJobs } from "../../core/approvals/tables.ts";
import { checkBatches, evidence } from "../../core/checks/tables.ts";
import { rowsOf } from "../../core/db/catalogue.ts";
import { files } from "../../core/files/tables.ts";
import { events } from "../../core/mirror/tables.ts";
import { outbox } from "../../core/outbox/tables.ts";
import { runResults } from "../../core/results/tables.ts";
import { isAtRest } from "../../core/retention/in-use.ts";
import {
  byAge,
  deleteInSlices,
  goesWith,
  isBefore,
  isIn,
  type Policy,
  rowCountOf,
  slicesOf,
} from "../../core/retention/policy.ts";
import { searchEntries } from "../../core/search/tables.ts";
import { inbox, sessionChats, sessions } from "../../core/sessions/tables.ts";
import { DAY_MS, later } from "../../core/util/clock.ts";
import { chatMessages, focuses, pairings } from "../../gateway/affinity/tables.ts";
import { apiRuns } from "../../gateway/api/tables.ts";
import { codes } from "../../gateway/pairing/tables.ts";
import { scheduleRuns } from "../../ops/schedules/tables.ts";

const period = "conversations";

/**
 * Turns have no time of their own, so they go with their input. One statement cuts a history after a whole run, which
 * never parts a call from its result.
 */
const oldInputs: Policy = {
  tables: [inbox, history, views, steers, runResults],
  period,
  async *prune({ runtime: { db }, before }) {
    const isOld = sql`${isBefore(inbox.createdAt, before[period])} and ${isAtRest(inbox.sessionId)}`;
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
  async *prune({ runtime: { db }, before }) {
    const holders = [inbox.sessionId, pairings.sessionId, codes.sessionId, teamTasks.homeId];
    const isEmpty = and(
      isBefore(sessions.activeAt, before[period]),
      sql`not ${sessions.planOnly} and ${sessions.profile} is null`,
      isAtRest(sessions.id),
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

/** However short the period, somebody has this long after the last try to notice and send it again. */
const TIME_TO_RETRY_MS = 7 * DAY_MS;

const oldDeliveries: Policy = {
  tables: [outbox],
  period,
  prune({ runtime: { db }, now, before }) {
    const isGivenUp = sql`state in ('unknown', 'failed') and ${isBefore(outbox.dueAt, later(now, -TIME_TO_RETRY_MS))}`;
    const isOld = sql`${isBefore(outbox.createdAt, before[period])} and ${isAtRest(outbox.sessionId)}`;
    return deleteInSlices(db, outbox, sql`(state = 'sent' or ${isGivenUp}) and ${isOld}`);
  },
};

const FILES_IN_USE = sql`
  select file_id::text as id from downloads
  union select message->'image'->>'fileId' from outbox where state = 'pending' or state in ('unknown', 'failed')
  union select jsonb_path_query(input, '$.**.attachments[*]') #>> '{}'
    from sessions join inbox on session_id = id and seq > done_seq where done_seq < last_seq
  union select event->'image'->>'fileId'
    from sessions home join sessions own on own.id = home.id or own.parent_id = home.id
    join events on session_id = own.id where home.incident is not null`;

const oldFiles: Policy = {
  tables: [files],
  period,
  async *prune({ runtime: { db }, now, before }) {
    const inUse = (await rowsOf<{ id: string | null }>(db, FILES_IN_USE)).flatMap(({ id }) => id ?? []);
    const isOld = sql`${isBefore(files.createdAt, before[period])}
      and (${files.publicUntil} is null or ${isBefore(files.publicUntil, now)})
      and ${files.id}::text <> all(string_to_array(${inUse.join()}, ','))`;
    // Contents are stored apart from their rows, so one page stands for many megabytes.
    yield* deleteInSlices(db, files, isOld, 1);
  },
};

/** The newest line stays, since the next is numbered after it. */
const isNotNewestEvent = sql`${events.seq} < (select max(seq) from events)`;

/** So does a session's newest evidence, or `[E1]` would come to mean something else. */
const isNotNewestEvidence = sql`exists (select from evidence newer
  where newer.session_id = ${evidence.sessionId} and newer.number > ${evidence.number})`;

const isNotNewestRun = sql`exists (select from schedule_runs newer
  where newer.schedule_id = ${scheduleRuns.scheduleId} and newer.position > ${scheduleRuns.position})`;

/** What refers to a row goes before it. */
export const conversationPolicies: Policy[] = [
  byAge(period, apiRuns.createdAt, isAtRest(apiRuns.sessionId)),
  byAge(period, scheduleRuns.endedAt, sql`not busy and review_at is null`, isNotNewestRun),
  byAge(period, toolJobs.createdAt, sql`state = 'ended'`, isAtRest(toolJobs.sessionId)),
  byAge(period, approvals.expiresAt, sql`state <> 'pending'`, isAtRest(approvals.homeId)),
  byAge(period, checkBatches.dueAt, sql`state = 'taken'`, isAtRest(checkBatches.sessionId)),
  byAge(period, teamTasks.endedAt, isAtRest(teamTasks.homeId)),
  oldDeliveries,
  byAge(period, chatMessages.at, isAtRest(chatMessages.sessionId)),
  byAge(period, searchEntries.at, sql`kind = 'message'`, isAtRest(searchEntries.sessionId)),
  byAge(period, events.at, isNotNewestEvent, isAtRest(events.sessionId)),
  oldInputs,
  byAge(period, results.createdAt, isAtRest(results.sessionId)),
  byAge(period, evidence.createdAt, isNotNewestEvidence, isAtRest(evidence.sessionId)),
  oldFiles,
  // First those that worked for another, and then that other.
  emptySessions,
  emptySessions,
  ...[history, views, evidence, questions, queueNotices, focuses].map(({ sessionId }) =>
    goesWith(sessions.id, sessionId),
  ),
];
