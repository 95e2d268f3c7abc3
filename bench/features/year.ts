import { createHash } from "node:crypto";
import { appendFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { sql } from "drizzle-orm";
import { pino } from "pino";
import { MIRROR_CURSOR } from "../../agents/memory/recall/messages.ts";
import { tagsOfMessage } from "../../agents/memory/recall/visibility.ts";
import { addEntries, EVERYONE } from "../../agents/search/entries.ts";
import { audit, SERVER } from "../../core/audit/audit.ts";
import { extendChain } from "../../core/audit/chain.ts";
import { auditKeyOf } from "../../core/audit/key.ts";
import { openStore } from "../../core/db/open.ts";
import type { Db } from "../../core/db/store.ts";
import { SECRET } from "../servers.ts";
import type { Install } from "./install.ts";
import { below, type Size, sentence, times } from "./sizes.ts";

const YEAR_MS = 365 * 86_400_000;
const BATCH = 5000;

/** The id of copy `n` of a kind of thing, in SQL and here. It has the digits that make it a valid UUID. */
const idSql = (kind: string, n = "n") =>
  `overlay(overlay(md5('${kind}' || ${n}) placing '4' from 13) placing '8' from 17)::uuid`;
export const idOf = (kind: string, n: number) =>
  createHash("md5")
    .update(`${kind}${n}`)
    .digest("hex")
    .replace(/(.{8})(.{4}).(.{3}).(.{3})/, "$1-$2-4$3-8$4-");

const sessionWith = (key: string) => `(select id from sessions where key = '${key}')`;
const merged = (column: string, pairs: string) => `${column} || jsonb_build_object(${pairs})`;

/** Which examples to copy, how often, and the SQL of the columns that differ in copy `n`, which happened at `moment`. */
type Copies = [table: string, where: string, count: number, columns?: Record<string, string>];

/** A tenth of all talk is in the one chat that the commands are sent to. The rest is in threads of nine turns. */
function talk({ messages, people }: Size): Copies[] {
  const [turns, example, ops] = [messages / 2, sessionWith("chat:hook:example"), sessionWith("chat:hook:ops")];
  const [chat, ref] = ["case when n % 10 = 0 then 'ops' else 'group' || n / 10 end", `${idSql("message")}::text`];
  const turn = {
    session_id: `case when n % 10 = 0 then ${ops} else ${idSql("chat", "n / 10")} end`,
    run_id: idSql("run"),
  };
  const said = `case when event ? 'text' then ${merged("event", "'text', words")} else event end`;
  const copies = (table: string, columns: Record<string, string>): Copies => [
    table,
    `session_id = ${example}`,
    turns,
    { ...turn, ...columns },
  ];
  const thread = { id: idSql("chat", "n - 1"), key: "'chat:hook:group' || n - 1", chat: "'group' || n - 1" };
  return [
    ["sessions", `id = ${example}`, turns / 10, { ...thread, last_seq: "n * 10", done_seq: "n * 10" }],
    copies("inbox", { seq: "n" }),
    copies("history", { turn: merged("turn", "'text', words") }),
    copies("events", {
      event: `case when event ? 'runId' then ${merged("event", `'runId', ${turn.run_id}`)} else ${said} end`,
    }),
    copies("outbox", { id: "gen_random_uuid()", chat, reply_to: ref }),
    copies("chat_messages", { chat, ref: "ref || n" }),
    copies("usage", { actor_id: `'person:user' || n % ${people}` }),
    ["api_runs", "true", turns / 20, { id: idSql("api") }],
    ["outbox", "channel = 'api'", turns / 20, { id: "gen_random_uuid()", reply_to: idSql("api") }],
  ];
}

/** Copy `n` is incident `n + 1`, with three alerts. One in 400 is still acknowledged, and the rest are over. */
function incidents({ incidents: count, services, silences, lessons }: Size): Copies[] {
  const [service, name] = [`'service-' || n::bigint * n % 7919 % ${services}`, "'Alert' || n % 37"];
  const [own, ofSession] = ["incident_id = 1", `session_id = ${sessionWith("incident:1")}`];
  const [of, isOver] = [{ incident_id: "n + 1", session_id: idSql("incident") }, "n % 400 > 0"];
  const alert = (instance: number): Copies => [
    "alerts",
    own,
    count,
    {
      ...{ ...of, name, key: `md5(${name} || ${service} || ${instance})`, firing: `not ${isOver}`, stale_at: "null" },
      ...Object.fromEntries(
        ["state", "told"].map((one) => [one, `case when ${isOver} then 'resolved' else 'firing' end`]),
      ),
      alert: merged(
        "alert",
        `'name', ${name}, 'summary', words, 'labels',
        jsonb_build_object('alertname', ${name}, 'service', ${service}, 'instance', 'host-${instance}')`,
      ),
    },
  ];
  const incident = {
    ...{ ...of, service, title: `${name} || ': ' || words`, group: "md5(n::text)", alert_count: "3", stale_at: "null" },
    status: `case when ${isOver} then 'resolved' else 'acknowledged' end`,
    acknowledged_at: "moment + n % 600 * interval '1 s'",
    resolved_at: `case when ${isOver} then moment + (600 + n % 3000) * interval '1 s' end`,
  };
  return [
    ["incidents", "id = 1", count, incident],
    ["sessions", "incident = 1", count, { id: of.session_id, key: "'incident:' || n + 1", incident: "n + 1" }],
    ["session_chats", ofSession, count, { ...of, under: "'incident:' || n + 1" }],
    ["events", `${ofSession} and event->>'kind' is distinct from 'notice' and not event ? 'state'`, count, of],
    ["evidence", ofSession, count, of],
    ["timeline", own, count, of],
    ...times(3, alert),
    ["causes", own, count / 4, { incident_id: "n * 4", cause: "'cause ' || n % 90", studied_at: "moment" }],
    ["silences", "true", silences, { incident_id: "n * 4" }],
    ["alert_deliveries", "source = 'paged'", count / 2],
    ["lessons", "true", lessons, { name: "'lesson-' || n" }],
    ["lesson_versions", "true", lessons, { lesson_id: "n + 1", skill: "replace(skill, 'example', 'lesson-' || n)" }],
  ];
}

function others(size: Size): Copies[] {
  const schedule = `n % ${size.schedules} + 1`;
  return [
    ["schedules", "true", size.schedules, { id: idSql("schedule"), name: "'daily-' || n", next_run_at: "next_run_at" }],
    ["schedule_runs", "true", size.reports, { id: idSql("report"), schedule_id: idSql("schedule", schedule) }],
    ["reports", "true", size.reports, { id: idSql("report"), name: `'daily-' || ${schedule}` }],
    ["changes", "true", size.changes, { identity: "n", service: `'service-' || n % ${size.services}`, version: "n" }],
    ["approvals", "true", size.approvals, { id: "'old-' || n", call_key: "n" }],
    [
      "tool_jobs",
      "approval_id is not null",
      size.approvals,
      { id: idSql("job"), approval_id: "'old-' || n", once_key: "n" },
    ],
    [
      "team_tasks",
      "true",
      size.tasks,
      { run_id: idSql("team", "n / 4"), name: "'task-' || n", home_id: idSql("incident", "n / 4 + 1") },
    ],
    [
      "memory_notes",
      "true",
      size.notes,
      { text: "words", owner: `case when n < 20 then 'team' else 'person:user' || n % ${size.people} end` },
    ],
    ["api_keys", "name = 'example'", size.keys, { id: idSql("key"), name: "'key-' || n", hash: "md5(n::text)" }],
  ];
}

/** The copies are spread over the past year. A time that is not given is the copy's moment, where the example has one. */
async function copy(db: Db, [table, where, count, given = {}]: Copies) {
  const columns = await db
    .select({ name: sql<string>`column_name`, type: sql<string>`data_type` })
    .from(sql`information_schema.columns`)
    .where(sql`table_schema = 'public' and table_name = ${table} and is_identity = 'NO'`);
  const differing =
    table === "events" ? { ...given, seq: "(select max(seq) from events) + row_number() over ()" } : given;
  const values = columns.map(
    ({ name, type }) =>
      differing[name] ??
      (type.startsWith("timestamp") ? `case when "${name}" is not null then moment end` : `"${name}"`),
  );
  await db.execute(sql.raw(`create table example as select * from ${table} where ${where}`));
  if ((await db.$count(sql`example`)) === 0) throw new Error(`No row of ${table} has ${where}.`);
  // The offsets keep the planner from reordering, so that rows are stored oldest first.
  await db.execute(
    sql.raw(`insert into ${table} (${columns.map(({ name }) => `"${name}"`)}) select ${values}
      from generate_series(1, ${Math.ceil(count)}) n,
        lateral (select now() - interval '1 hour' - interval '365 days' * (1 - n / ${Math.ceil(count)}.0) as moment,
          (select words from sentences where line = n % 997) offset 0) copy,
        lateral (select * from example where n > 0 offset 0) example`),
  );
  await db.execute(sql`drop table example`);
}

const PLAYBOOK = `matchers = ['alertname="Example"']\nchecks = [{ tool = "host_memory" }]`;
const SKILL = "---\nname: example\ndescription: When the pool is exhausted.\n---\nRaise it.";

/** What only a fault in a real system would bring about. */
const UNLIVED = [
  sql`update causes set studied_at = now()`,
  sql`insert into lessons (name, incident_id, signature, proposed_version, used_at, created_at)
    values ('example', 1, '', 1, now(), now())`,
  sql`insert into lesson_versions (lesson_id, version, skill, playbook, proposed_by, proposed_at)
    values (1, 1, ${SKILL}, ${PLAYBOOK}, 'user0', now())`,
  sql`insert into files (id, name, media_type, content, public_until, created_at)
    values (${idOf("file", 1)}, 'chart.png', 'image/png', repeat('x', 50000)::bytea, now() + interval '1 day', now())`,
];

/** What follows from the copies. */
const DERIVED = [
  `insert into verdicts (incident_id, playbook, digest, service, kind, likely, says, evidence, at)
    select id, '', '', service, 'memory', true, service || ': memory grows', '{1}', opened_at from incidents`,
  `update sessions set last_seq = 1e8, done_seq = 1e8,
    history_after = (select max(id) - 400 from history) where key = 'chat:hook:ops'`,
  `insert into daily_usage (day, scope, tokens, usd) select at::date, 'actor:' || actor_id, sum(input_tokens), 0
    from usage group by 1, 2 on conflict do nothing`,
  `insert into events (seq, session_id, at, event) select (select max(seq) + 1 from events), session_id, now(),
    ${merged("event", `'image', jsonb_build_object('fileId', '${idOf("file", 1)}', 'alt', 'A chart')`)}
    from events where session_id = ${sessionWith("incident:1")} and event->>'kind' = 'findings' limit 1`,
  `update search_counters set value = (select max(seq) from events) where name = '${MIRROR_CURSOR}'`,
];

async function inBatches(count: number, store: (numbers: number[]) => Promise<void>) {
  for (let from = 0; from < count; from += BATCH) await store(times(Math.min(BATCH, count - from), (n) => from + n));
}

/** The index is built once at the end, which is several times quicker than keeping it up. */
async function storeSearch(db: Db, { messages, incidents }: Size) {
  const [index] = await db
    .select({ name: sql<string>`indexname`, definition: sql<string>`indexdef` })
    .from(sql`pg_indexes`)
    .where(sql`tablename = 'search_entries' and indexdef like '%gin%'`);
  await db.execute(sql.raw(`drop index ${index?.name}`));
  const said = (part: number) => ({
    title: "somebody",
    text: sentence(),
    at: new Date(Date.now() - YEAR_MS * (1 - part)),
  });
  const message = (n: number) => {
    const tags = tagsOfMessage({ channel: "hook", chat: n % 10 ? `group${Math.floor(n / 20)}` : "ops" }, null);
    return { ...said(n / messages), source: `message:${n}`, tags, sessionId: idOf("chat", Math.floor(n / 20)) };
  };
  const incident = (n: number) => ({
    ...said(n / incidents),
    source: `incident:${n + 2}`,
    incident: n + 2,
    tags: [EVERYONE],
  });
  await inBatches(messages, (numbers) => addEntries(db, "message", numbers.map(message)));
  await inBatches(incidents, (numbers) => addEntries(db, "incident", numbers.map(incident)));
  await db.execute(sql.raw(`${index?.definition}`));
}

const storeAudit = (db: Db, { auditEntries, services }: Size) =>
  inBatches(auditEntries, (numbers) =>
    db.transaction(async (plain) => {
      const tx = Object.assign(plain, { now: new Date(), audited: [], redact: <Value>(value: Value) => value });
      for (const _ of numbers)
        await audit(tx, { actor: SERVER, action: "tool.called", details: { service: `service-${below(services)}` } });
      await extendChain(tx, auditKeyOf(SECRET));
    }),
  );

/** The newest line of the mirror's files is their cursor, so the past is not written to them again. */
async function markExported(db: Db, folder: string): Promise<number> {
  const [last] = await db
    .select({ seq: sql`seq`.mapWith(Number), at: sql`at`.mapWith((at) => new Date(at)) })
    .from(sql`events`)
    .orderBy(sql`seq desc`)
    .limit(1);
  const days = readdirSync(folder).filter((name) => name.endsWith(".ndjson"));
  appendFileSync(join(folder, `${days.sort().at(-1)}`), `${JSON.stringify(last)}\n`);
  return last?.seq ?? 0;
}

/** Multiplies the examples into a year's work, and returns the mirror's last `seq`. The program must be stopped. */
export async function storeYear({ store, size }: Install): Promise<number> {
  const { db, close } = await openStore({ ...store, log: pino({ level: "error" }) });
  await db.execute(sql`create table sentences (line integer primary key, words text)`);
  await db.execute(sql`insert into sentences
    select line - 1, words from json_array_elements_text(${JSON.stringify(times(997, sentence))}::text::json) with ordinality one(words, line)`);
  for (const statement of UNLIVED) await db.execute(statement);
  for (const copies of [...incidents(size), ...others(size), ...talk(size)]) await copy(db, copies);
  for (const statement of DERIVED) await db.execute(sql.raw(statement));
  await storeSearch(db, size);
  await storeAudit(db, size);
  const lastSeq = await markExported(db, join(store.dataDir, "mirror"));
  for (const statement of ["drop table sentences", "vacuum (analyze)", "checkpoint"])
    await db.execute(sql.raw(statement));
  await close();
  return lastSeq;
}
