import { type SQL, sql } from "drizzle-orm";
import type { Db } from "./store.ts";

/**
 * For each place in a table that has changed since the journal began, what was there at that moment: a row as text, or
 * null. With it, the one session of an embedded database can read a snapshot in short turns, between other work.
 */
export const EARLIER_ROWS = sql.raw("dutyroom_snapshot.earlier_rows");

/** Logged like any table, so it is still right after the database has recovered from a crash. */
const JOURNAL: SQL[] = [
  sql`create schema dutyroom_snapshot`,
  sql`create table ${EARLIER_ROWS} (owner name, place tid, content text, primary key (owner, place))`,
  // A place may be used again after a vacuum, so only its first change counts.
  sql`create function dutyroom_snapshot.keep() returns trigger language plpgsql as $$ begin
        if tg_op <> 'INSERT' then
          insert into ${EARLIER_ROWS} values (tg_table_name, old.ctid, old::text) on conflict do nothing;
        end if;
        if tg_op <> 'DELETE' then
          insert into ${EARLIER_ROWS} values (tg_table_name, new.ctid, null) on conflict do nothing;
        end if;
        return null;
      end $$`,
];

/** The snapshot is of the moment at which `tx` commits. There can be one at a time. */
export async function keepEarlierRows(tx: Db, tables: string[]): Promise<void> {
  await forgetEarlierRows(tx);
  for (const statement of JOURNAL) await tx.execute(statement);
  for (const table of tables) {
    await tx.execute(
      sql`create trigger keep_earlier_rows after insert or update or delete on ${sql.identifier(table)}
          for each row execute function dutyroom_snapshot.keep()`,
    );
  }
}

/** The triggers go with their function. */
export async function forgetEarlierRows(db: Db): Promise<void> {
  await db.execute(sql`drop schema if exists dutyroom_snapshot cascade`);
}
