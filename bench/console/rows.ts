import { createHash } from "node:crypto";
import pg from "pg";

/** Row `n` of every table belongs to session `n`, and happened at the same time `at`, within the last 25 days. */
const SESSION = "(left(md5(n::text), 8) || '-0000-4000-8000-' || lpad(n::text, 12, '0'))::uuid";
const ACTOR = "jsonb_build_object('id', 'person:user' || n % 40, 'name', 'user' || n % 40, 'role', 'operator')";
const SERVICE = "'service-' || n % 60";
const SHEET = "jsonb_build_object('tone', 'ok', 'verdict', 'All is well')";
const quoted = (json: unknown) => `'${JSON.stringify(json)}'::jsonb`;
const oneIn = (count: number, rare: string, usual: string) =>
  `case when n % ${count} = 0 then '${rare}' else '${usual}' end`;

export const sessionId = (n: number) =>
  `${createHash("md5").update(String(n)).digest("hex").slice(0, 8)}-0000-4000-8000-${String(n).padStart(12, "0")}`;

/** For each table, the SQL of each column. */
const TABLES: Record<string, Record<string, string>> = {
  incidents: {
    ...{ title: `'HighErrorRate on ' || ${SERVICE}`, service: SERVICE, severity: oneIn(10, "critical", "warning") },
    ...{ status: oneIn(1000, "open", "resolved"), alert_count: "1", '"group"': "n", audience: "''", agent: "'sre'" },
    ...{ targets: quoted([]), joinable_until: "at", started_at: "at", opened_at: "at" },
    acknowledged_at: "at + n % 600 * interval '1 s'",
    resolved_at: "case when n % 1000 > 0 then at + n % 3600 * interval '1 s' end",
  },
  sessions: {
    ...{ id: SESSION, incident: "case when n % 4 = 0 then n end", created_at: "at", active_at: "at" },
    kind: "case when n % 4 = 0 then 'incident' when n % 100 = 1 then 'schedule' else 'chat' end",
    key: "case when n % 4 = 0 then 'incident:' when n % 100 = 1 then 'schedule:' else 'chat:hook:' end || n",
  },
  events: {
    ...{ seq: "n + (select coalesce(max(seq), 0) from events)", session_id: SESSION, at: "at" },
    event: `jsonb_build_object('type', 'message.in', 'actor', ${ACTOR}, 'text', 'Why is ' || ${SERVICE} || ' slow?',
      'origin', ${quoted({ channel: "hook", chat: "ops" })})`,
  },
  audit_log: {
    ...{
      seq: "n + (select coalesce(max(seq), 0) from audit_log)",
      previous: "md5((n - 1)::text)",
      mac: "md5(n::text)",
    },
    entry: `jsonb_build_object('at', at, 'actor', ${ACTOR}, 'action', ${oneIn(100, "key.created", "tool.ran")},
      'details', jsonb_build_object('tool', 'check_requests', 'service', ${SERVICE}))`,
  },
  outbox: {
    ...{ id: "gen_random_uuid()", channel: "'hook'", chat: "'ops'", kind: "'answer'", page: "false", trace_id: "n" },
    ...{ message: quoted({ text: "It is the database." }), state: oneIn(10, "failed", "sent"), due_at: "at" },
    created_at: "at",
  },
  alert_deliveries: {
    ...{ source: "'am'", content: "repeat(md5(n::text), 10)", state: oneIn(100, "unreadable", "handled") },
    ...{ trace_id: "n", received_at: "at" },
  },
  approvals: {
    ...{ id: "n", session_id: SESSION, home_id: SESSION, call_key: "n", run_ids: "'{}'", fingerprint: "''" },
    request: `jsonb_build_object('agent', 'sre', 'actor', ${ACTOR}, 'tool', 'restart', 'args', ${quoted({})})`,
    ...{ follow_up: "false", chats: quoted([]), state: oneIn(10, "denied", "approved"), approvers_needed: "1" },
    ...{ created_at: "at", expires_at: "at" },
  },
  team_tasks: {
    ...{
      home_id: SESSION,
      asker_id: SESSION,
      run_id: SESSION.replaceAll("n::", "(n / 4)::"),
      askers: "'{sre}'",
      actor: ACTOR,
    },
    ...{ name: "'task-' || n % 4", after: "'{}'", member: "'logs'", stand_in: "'sre'", state: "'done'" },
    ...{ messages: quoted([]), reported: "true", created_at: "at", ended_at: "at" },
  },
  usage: {
    ...{ at: "at", run_id: SESSION, session_id: SESSION, actor_id: "'person:user' || n % 40", estimated: "false" },
    ...{ agent: "'agent-' || n % 5", model: "'model-' || n % 3", cost_usd: "n % 50 / 1000.0", duration_ms: "n % 9000" },
    ...{ input_tokens: "n % 8000", cached_tokens: "0", output_tokens: "n % 500" },
  },
  schedule_runs: {
    ...{ id: SESSION, schedule_id: "(select id from schedules)", state: "'succeeded'", output: "'All is well'" },
    ...{ due_at: "at", started_at: "at", ended_at: "at" },
  },
  reports: {
    ...{ id: SESSION, session_id: SESSION, name: "'report-' || n % 20", timezone: "'UTC'", late: "false" },
    ...{ sheets: `jsonb_build_object('en', ${SHEET}, 'zh', ${SHEET})`, due_at: "at", created_at: "at" },
  },
};

async function withClient<Result>(databaseUrl: string, use: (client: pg.Client) => Promise<Result>) {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  return use(client).finally(() => client.end());
}

/** Needs one schedule to be there. */
export const storeRows = (databaseUrl: string, count: number) =>
  withClient(databaseUrl, async (client) => {
    for (const [table, columns] of Object.entries(TABLES)) {
      await client.query(`insert into ${table} (${Object.keys(columns)}) select ${Object.values(columns)}
        from generate_series(1, ${count}) n,
          lateral (select now() - interval '25 days' * (1 - n::float / ${count}) as at) time`);
    }
    await client.query("vacuum analyze");
    await client.query("checkpoint");
  });

/** The server tidies up as it runs, and must not have made the lists short. */
export const fewestRows = (databaseUrl: string) =>
  withClient(databaseUrl, async (client) => {
    const counts = Object.keys(TABLES).map((table) => `(select count(*) from ${table})`);
    return Number((await client.query(`select least(${counts}) as fewest`)).rows[0].fewest);
  });
