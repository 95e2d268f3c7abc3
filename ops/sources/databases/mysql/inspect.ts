import { z } from "zod";
import {
  type Connection,
  type Database,
  figure,
  type Link,
  MAX_ROWS,
  sessionRow,
  statementRow,
  unlessRejected,
  usageRow,
  waitRow,
} from "../engine.ts";
import { maskingStatement } from "../mask.ts";

/** InnoDB gives its times in the system's zone, whatever the session's is. */
const age = (time: string) =>
  `coalesce(greatest(0, timestampdiff(second, ${time}, convert_tz(now(), @@time_zone, 'SYSTEM'))), 0)`;

// Only MariaDB reads what is inside /*M! */.
const SESSIONS = `
  select p.id as id, p.user as user, coalesce(p.db, '') as \`database\`,
    case when p.command in ('Query', 'Execute') and p.user <> 'system user' then 'active'
      when p.command <> 'Sleep' then 'background'
      when t.trx_started is null then 'idle' else 'idle in transaction' end as state,
    p.time as seconds, ${age("t.trx_started")} as transactionSeconds, coalesce(left(p.info, 2000), '') as statement,
    concat_ws('/', p.host, t.trx_started, t.trx_id) as transactionMark,
    concat_ws('/', /*M! p.query_id, */ left(p.info, 2000)) as statementMark
  from information_schema.processlist p left join information_schema.innodb_trx t on t.trx_mysql_thread_id = p.id
  where p.id <> connection_id() order by p.command = 'Sleep' and t.trx_started is null limit ${MAX_ROWS}`;

// MariaDB numbers every transaction that has not written 0, so such a holder cannot be told from the others.
const rowWaits = (table: string, id: string) => `
  select r.trx_mysql_thread_id as waiter, coalesce(b.trx_mysql_thread_id, 0) as blocker,
    ${age("r.trx_wait_started")} as seconds
  from ${table} w join information_schema.innodb_trx r on r.trx_id = w.requesting_${id} and r.trx_state = 'LOCK WAIT'
  left join information_schema.innodb_trx b on b.trx_id = w.blocking_${id} and b.trx_id <> 0
  order by b.trx_state = 'LOCK WAIT', seconds desc limit ${MAX_ROWS}`;

const TABLE_WAITS = `
  select id as waiter, 0 as blocker, time as seconds from information_schema.processlist
  where state like 'Waiting for %lock' limit ${MAX_ROWS}`;

const STATEMENTS = `
  select digest_text as statement, count_star as calls, sum_timer_wait / 1e12 as totalSeconds
  from performance_schema.events_statements_summary_by_digest
  where digest_text is not null and count_star > 0 order by sum_timer_wait desc limit 5`;

const masked = maskingStatement("mysql");

/** MySQL renamed these columns in 8.0.22, and MariaDB did not. */
const upstreamRow = z.record(z.string(), z.unknown()).transform((row): Link => {
  const lag = row.Seconds_Behind_Source ?? row.Seconds_Behind_Master;
  const threads = [row.Replica_IO_Running ?? row.Slave_IO_Running, row.Replica_SQL_Running ?? row.Slave_SQL_Running];
  return {
    name: `the primary ${row.Source_Host ?? row.Master_Host}`,
    connected: threads.every((running) => running === "Yes"),
    lagSeconds: lag === null || lag === undefined ? undefined : Number(lag) - Number(row.SQL_Delay ?? 0),
  };
});

export function inspectMysql({ rows }: Connection): Database {
  const run = async (sql: string) => void (await rows(z.unknown(), sql));
  return {
    sessions: async () => (await rows(sessionRow, SESSIONS)).map(masked),
    // Without PROCESS the server refuses to list transactions, and names the grant itself.
    missingGrant: async () => undefined,
    async connections() {
      const status = await rows(z.object({ Value: figure }), "show global status like 'Threads_connected'");
      return rows(usageRow, `select ${status[0]?.Value} as used, @@max_connections as allowed`);
    },
    async waits() {
      const onRows =
        (await rows(waitRow, rowWaits("information_schema.innodb_lock_waits", "trx_id")).catch(unlessRejected)) ??
        (await rows(waitRow, rowWaits("performance_schema.data_lock_waits", "engine_transaction_id")));
      return [...onRows, ...(await rows(waitRow, TABLE_WAITS))];
    },
    async statementTotals() {
      const totals = await rows(statementRow, STATEMENTS).catch(unlessRejected);
      return totals?.length ? totals.map(masked) : { absent: "performance_schema is off or not granted" };
    },
    async links() {
      const upstream =
        (await rows(upstreamRow, "show all slaves status").catch(unlessRejected)) ??
        (await rows(upstreamRow, "show replica status"));
      const replicas = await rows(
        z.object({ host: z.string() }),
        "select host as host from information_schema.processlist where command like 'Binlog Dump%'",
      );
      return [...upstream, ...replicas.map(({ host }) => ({ name: `replica ${host}`, connected: true }))];
    },
    cancel: (id) => run(`kill query ${id}`),
    end: (id) => run(`kill connection ${id}`),
  };
}
