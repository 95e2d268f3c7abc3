import { randomUUID } from "node:crypto";
import { getTableColumns, type SQL, sql } from "drizzle-orm";
import { toSnakeCase } from "drizzle-orm/casing";
import { PgDialect, type PgTable } from "drizzle-orm/pg-core";
import type { Db } from "./store.ts";

interface Statement<Result> {
  execute(values: Record<string, unknown>): Promise<Result>;
}

export type Slots<Name extends string> = Record<Name, SQL>;

/** drizzle takes no SQL as a limit, so a query with a `limit` slot passes this. */
export const LIMIT = sql.placeholder("limit");

/** Returned by a statement outside a transaction, it lets that commit reach the disk with the next one. */
export const FLUSH_LATER = sql`set_config('synchronous_commit', 'off', true)`;

const SLOTS = new Proxy({}, { get: (_none, name) => sql`${sql.placeholder(String(name))}` });

/**
 * For the few queries that every message makes, where building and planning one costs more than running it. `build` is
 * called once. Values reach the driver as they are, so JSON must be given as text. Queries that are started together
 * share a round trip. A prepared `select` must be quick and take no lock, since others may wait behind it.
 */
export function prepared<Name extends string, Result>(
  build: (db: Db, slots: Slots<Name>) => { prepare(name: string): Statement<Result> },
): (db: Db, values: Record<Name, unknown>) => Promise<Result> {
  const name = randomUUID();
  const byDriver = new Map<unknown, Statement<Result>>();
  return (db, values) => {
    const { session } = db._;
    const statement = byDriver.get(session.constructor) ?? build(db, SLOTS as Slots<Name>).prepare(name);
    byDriver.set(session.constructor, statement);
    // drizzle ties a prepared query to one connection, which would put it outside the caller's transaction.
    const here: Statement<Result> = Object.create(statement, { client: { value: Reflect.get(session, "client") } });
    return here.execute(values);
  };
}

/** One prepared insert for any number of rows. A column named here gets null, not its default, from a row without it. */
export function inserter<Table extends PgTable, Key extends keyof Table["$inferInsert"] & string>(
  table: Table,
  keys: Key[],
): (db: Db, rows: Pick<Table["$inferInsert"], Key>[]) => Promise<void> {
  const list = (each: (key: Key) => string) => sql.raw(keys.map(each).join(", "));
  const insert = prepared((db, { rows }: Slots<"rows">) => {
    const query = new PgDialect().sqlToQuery(sql`
      insert into ${table} (${list((key) => `"${toSnakeCase(key)}"`)})
      select * from jsonb_to_recordset(${rows}::text::jsonb)
        as given(${list((key) => `"${key}" ${getTableColumns(table)[key]?.getSQLType()}`)})`);
    return { prepare: (name) => db._.session.prepareQuery(query, undefined, name, false) };
  });
  return async (db, rows) => {
    if (rows.length > 0) await insert(db, { rows: JSON.stringify(rows) });
  };
}
