import { sql } from "drizzle-orm";
import { pino } from "pino";
import { openStore } from "../../core/db/open.ts";
import type { Db } from "../../core/db/store.ts";
import type { Site } from "./site.ts";

const TURNS_A_SESSION = 50;
const TURNS_AT_ONCE = 50_000;

/** The product must be stopped. */
export async function storePast({ store }: Site, messages: number): Promise<void> {
  const { db, close } = await openStore({ ...store, log: pino({ level: "error" }) });
  await storeTurns(db, messages);
  await db.execute(sql`vacuum (analyze)`);
  await close();
}

/** Stores old turns, each a question and its answer, in the tables that a turn reads. */
export async function storeTurns(db: Db, messages: number): Promise<void> {
  for (let first = 0; first < messages / 2; first += TURNS_AT_ONCE) {
    const turns = sql.raw(`(
      select n, md5('session' || n / ${TURNS_A_SESSION})::uuid as session, md5('run' || n)::uuid as run,
        'old-' || n / ${TURNS_A_SESSION} as chat, n % ${TURNS_A_SESSION} + 1 as seq, 'An old message, number ' || n as text
      from generate_series(${first}, ${Math.min(first + TURNS_AT_ONCE, messages / 2) - 1}) n) turns`);
    const bothWays = sql`${turns}, unnest(array['user', 'assistant']) role`;
    const last = sql.raw(`${TURNS_A_SESSION}`);
    for (const statement of [
      sql`insert into sessions (id, key, last_seq, done_seq, created_at, active_at)
        select session, 'chat:hook:' || chat, ${last}, ${last}, now(), now() from ${turns} where seq = 1`,
      sql`insert into inbox (session_id, seq, run_id, input, trace_id, created_at)
        select session, seq, run, jsonb_build_object('kind', 'note', 'text', text), '', now() from ${turns}`,
      sql`insert into received (channel, id, at) select 'hook', run, now() from ${turns}`,
      sql`insert into history (session_id, run_id, turn)
        select session, run, jsonb_build_object('role', role, 'text', text, 'toolCalls', '[]'::jsonb) from ${bothWays}`,
      sql`insert into chat_messages (channel, chat, ref, session_id, at)
        select 'hook', chat, role || n, session, now() from ${bothWays}`,
      sql`insert into outbox (id, session_id, channel, chat, kind, page, message, state, due_at, trace_id, created_at)
        select run, session, 'hook', chat, 'answer', false, jsonb_build_object('text', text), 'sent', now(), '', now()
        from ${turns}`,
    ]) {
      await db.execute(statement);
    }
    await db.execute(sql`checkpoint`);
  }
}
