import { type SQL, sql } from "drizzle-orm";
import type { AnyPgColumn } from "drizzle-orm/pg-core";

/** Each part is short, and has an index of its own. */
const WAITING = sql`
  select unnest(array[id, parent_id]) from sessions where done_seq < last_seq
  union all select unnest(array[session_id, home_id]) from approvals where state = 'pending'
  union all select session_id from tool_jobs where state <> 'ended'
  union all select session_id from check_batches where state <> 'taken'
  union all select home_id from team_tasks where state in ('waiting', 'running')
  union all select session_id from outbox where state = 'pending'
  union all select (commission->>'sessionId')::uuid from schedule_runs where busy
  union all select session_id from downloads
  union all select session_id from plugin_requests`;

/** Something is under way in the session, or waits for a person or a platform. */
export const isBusy = (sessionId: AnyPgColumn | SQL): SQL => sql`((${sessionId} in (${WAITING})) is true)`;

/** Nothing of a session is pruned while it, or the one that it works for, is busy or an incident's. */
export const isAtRest = (sessionId: AnyPgColumn): SQL => sql`not exists (
  select from sessions own left join sessions home on home.id = own.parent_id
  where own.id = ${sessionId}
    and (coalesce(own.incident, home.incident) is not null or ${isBusy(sql`coalesce(home.id, own.id)`)} or ${isBusy(sql`own.id`)}))`;
