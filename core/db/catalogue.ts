import { type SQL, sql } from "drizzle-orm";
import { NEUTRAL_SETTINGS, setAll } from "./settings.ts";
import type { Db } from "./store.ts";

/** Says which migrations have run, so it describes the data and is no part of it. */
const MIGRATIONS = "applied_migrations";

export interface Column {
  name: string;
  /** As SQL spells it. */
  type: string;
}

export interface Table {
  name: string;
  /** Without generated columns, which the database computes again. */
  columns: Column[];
}

/** Both drivers answer a raw statement in this shape. */
export const rowsOf = async <Row>(db: Db, query: SQL): Promise<Row[]> =>
  ((await db.execute(query)) as { rows: Row[] }).rows;

export const listed = (items: SQL[]): SQL => sql.join(items, sql`, `);

/** For the rest of the transaction, values read and print alike on every server, and no time limit ends the work. */
export async function useNeutralSettings(tx: Db): Promise<void> {
  const unlimited = { statement_timeout: "0", idle_in_transaction_session_timeout: "0" };
  await tx.execute(setAll({ ...NEUTRAL_SETTINGS, ...unlimited }, "transaction"));
}

/** Every table of the schema, but for those that belong to an extension. */
export function tablesIn(db: Db): Promise<Table[]> {
  return rowsOf<Table>(
    db,
    sql`select relname as name,
          json_agg(json_build_object('name', attname, 'type', format_type(atttypid, atttypmod)) order by attnum) as columns
        from pg_class join pg_attribute on attrelid = pg_class.oid
        where relnamespace = quote_ident(current_schema())::regnamespace and relkind = 'r' and relname <> ${MIGRATIONS}
          and attnum > 0 and not attisdropped and attgenerated = ''
          and not exists (select from pg_depend where objid = pg_class.oid and deptype = 'e')
        group by relname order by relname`,
  );
}

/** How many blocks of 8 kB each of these tables has on disk. */
export async function blocksIn(db: Db, tables: string[]): Promise<Record<string, number>> {
  const rows = await rowsOf<{ name: string; blocks: number }>(
    db,
    sql`select name, (pg_relation_size(quote_ident(name)::regclass) / current_setting('block_size')::int)::int as blocks
        from jsonb_array_elements_text(${JSON.stringify(tables)}::text::jsonb) name`,
  );
  return Object.fromEntries(rows.map(({ name, blocks }) => [name, blocks]));
}

/** The `ctid` at which a block starts. */
export const placeOf = (block: number): SQL => sql`${`(${block},0)`}::text::tid`;

/** The last number that each sequence gave out, or null. */
export async function sequencesIn(db: Db): Promise<Record<string, string | null>> {
  const rows = await rowsOf<{ name: string; last: string | null }>(
    db,
    sql`select sequencename as name, last_value::text as last from pg_sequences
        where schemaname = current_schema() order by 1`,
  );
  return Object.fromEntries(rows.map(({ name, last }) => [name, last]));
}

export function foreignKeysIn(db: Db): Promise<{ owner: string; name: string; definition: string }[]> {
  return rowsOf(
    db,
    sql`select relname as owner, conname as name, pg_get_constraintdef(pg_constraint.oid) as definition
        from pg_constraint join pg_class on pg_class.oid = conrelid
        where contype = 'f' and connamespace = quote_ident(current_schema())::regnamespace`,
  );
}

export const hasTable = async (db: Db, name: string): Promise<boolean> =>
  (await rowsOf(db, sql`select 1 where to_regclass(${name}) is not null`)).length > 0;

/** The hashes of the migrations that have run; none in a database that Dutyroom has never started on. */
export async function migrationsIn(db: Db): Promise<string[]> {
  if (!(await hasTable(db, MIGRATIONS))) return [];
  const rows = await rowsOf<{ hash: string }>(db, sql`select hash from ${sql.identifier(MIGRATIONS)}`);
  return rows.map(({ hash }) => hash);
}

export const ping = (db: Db): Promise<unknown> => db.execute(sql`select 1`);
