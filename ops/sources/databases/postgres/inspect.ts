import { z } from "zod";
import {
  type Connection,
  type Database,
  figure,
  MAX_ROWS,
  Rejected,
  sessionRow,
  statementRow,
  unlessRejected,
  usageRow,
  waitRow,
} from "../engine.ts";
import { maskingStatement } from "../mask.ts";

const age = (time: string) => `greatest(0, extract(epoch from now() - ${time}))`;

const SESSIONS = `
  select pid as id, coalesce(usename, '') as user, datname as database,
    case when backend_type is null then 'hidden'
      when backend_type <> 'client backend' then 'background'
      when state like 'idle in transaction%' then 'idle in transaction'
      when state = 'active' then 'active' else 'idle' end as state,
    ${age("state_change")} as seconds, ${age("xact_start")} as "transactionSeconds",
    case when backend_type is null then '' else left(query, 2000) end as statement,
    concat(extract(epoch from backend_start), '/', extract(epoch from xact_start)) as "transactionMark",
    concat(extract(epoch from query_start)) as "statementMark"
  from pg_stat_activity where datname is not null and pid <> pg_backend_pid()
  order by xact_start nulls last limit ${MAX_ROWS}`;

const CONNECTIONS = `
  select count(*) as used,
    current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int as allowed
  from pg_stat_activity
  where datname is not null and usename is not null and coalesce(backend_type, 'client backend') = 'client backend'`;

// pg_locks has no waitstart before Postgres 14. In a queue each waits for all before it, so the pairs are capped per
// waiter, keeping first the blockers that are not waiting themselves.
const WAITS = `
  with waiting as (select pid, (to_jsonb(l) ->> 'waitstart')::timestamptz as began from pg_locks l where not granted)
  select pid as waiter, blocker, ${age("coalesce(began, query_start)")} as seconds
  from waiting join pg_stat_activity using (pid), lateral (
    select blocker from unnest(pg_blocking_pids(pid)) blocker order by blocker in (select pid from waiting) limit 5
  ) blockers order by seconds desc limit ${MAX_ROWS}`;

const POSITION = "case when pg_is_in_recovery() then pg_last_wal_replay_lsn() else pg_current_wal_lsn() end";

// A replica that has applied all it received is not behind, however old its last transaction is.
const LINKS = `
  select concat('replica ', application_name, ' ', host(client_addr)) as name, true as connected,
    extract(epoch from replay_lag) as lag, pg_wal_lsn_diff(${POSITION}, replay_lsn) as backlog
  from pg_stat_replication where state is distinct from 'backup'
  union all select 'slot ' || slot_name, active, null, pg_wal_lsn_diff(${POSITION}, restart_lsn) from pg_replication_slots
  union all select 'the primary', exists (select from pg_stat_wal_receiver),
    case when pg_last_wal_receive_lsn() > pg_last_wal_replay_lsn() then ${age("pg_last_xact_replay_timestamp()")} else 0 end,
    greatest(0, pg_wal_lsn_diff(pg_last_wal_receive_lsn(), pg_last_wal_replay_lsn()))
  where pg_is_in_recovery()`;

const optionalFigure = figure.nullable().transform((value) => value ?? undefined);
const linkRow = z
  .object({ name: z.string().trim(), connected: z.boolean(), lag: optionalFigure, backlog: optionalFigure })
  .transform(({ lag, backlog, ...link }) => ({ ...link, lagSeconds: lag, backlogBytes: backlog }));

const masked = maskingStatement("postgres");

export function inspectPostgres({ rows }: Connection): Database {
  async function holds(condition: string): Promise<boolean> {
    const [row] = await rows(z.object({ holds: z.boolean() }), `select ${condition} as holds`);
    return row?.holds === true;
  }

  async function signal(call: string): Promise<void> {
    if (!(await holds(call))) throw new Rejected("the session has already ended");
  }

  return {
    sessions: async () => (await rows(sessionRow, SESSIONS)).map(masked),
    missingGrant: async () => ((await holds("pg_has_role('pg_read_all_stats', 'usage')")) ? undefined : "pg_monitor"),
    connections: () => rows(usageRow, CONNECTIONS),
    waits: () => rows(waitRow, WAITS),
    async statementTotals() {
      // The column was renamed in Postgres 13.
      const totals = await rows(
        statementRow,
        `select coalesce(left(query, 2000), '') as statement, calls,
          coalesce(to_jsonb(s) ->> 'total_exec_time', to_jsonb(s) ->> 'total_time')::float / 1000 as "totalSeconds"
        from pg_stat_statements s where calls > 0 order by 3 desc limit 5`,
      ).catch(unlessRejected);
      return totals?.map(masked) ?? { absent: "pg_stat_statements is not available" };
    },
    links: () => rows(linkRow, LINKS),
    cancel: (id) => signal(`pg_cancel_backend(${id})`),
    end: (id) => signal(`pg_terminate_backend(${id})`),
  };
}
