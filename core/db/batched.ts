// For the statements that every message makes, where sending and planning one costs more than running it. Each is
// written for one input and prepared once, and all the calls that are made together run as one statement.
import { getTableColumns, type SQL, sql } from "drizzle-orm";
import { toSnakeCase } from "drizzle-orm/casing";
import type { PgTable } from "drizzle-orm/pg-core";
import { dialect, type Form, keyOf, type Row, senderOf } from "./connection.ts";
import type { Db } from "./store.ts";

/** The SQL type of each value that a call gives. */
type Types<Name extends string> = Record<Name, string>;

/** Those values, as columns of `rows`, which holds one row for each call. `place` counts the calls from 1. */
export type Given<Name extends string> = Record<Name | "rows" | "place", SQL>;

/** Returned by a statement outside a transaction, it lets that commit reach the disk with the next one. */
export const FLUSH_LATER = sql`set_config('synchronous_commit', 'off', true)`;

function givenOf<Name extends string>(types: Types<Name>): Given<Name> {
  const columns = Object.entries({ ...types, place: "integer" });
  const definitions = columns.map(([name, type]) => `"${name}" ${type}`).join(", ");
  // The planner takes the condition to leave one row. So it finds each by its index, even while the table is small.
  const rows = `(select * from jsonb_to_recordset($1::jsonb) as given(${definitions}) where place * 0 = 0) given`;
  const values = columns.map(([name]) => [name, sql.raw(`given."${name}"`)]);
  return { ...Object.fromEntries(values), rows: sql.raw(rows) };
}

let forms = 0;

function caller<Name extends string>(types: Types<Name>, described: Omit<Form, "id">) {
  const [names, form] = [Object.keys(types) as Name[], { id: ++forms, ...described }];
  return (db: Db, given: Partial<Record<Name, unknown>>) => {
    const values: Row = {};
    for (const name of names) values[name] = given[name];
    return senderOf(db).add({ form, values, key: keyOf(form, values) });
  };
}

const textOf = (statement: SQL): string => dialect.sqlToQuery(sql`${statement}`.inlineParams()).sql;

/** A read that takes no lock. Its rows come as JSON, for `decode`. All kinds of lookup can share one statement. */
export function lookup<Name extends string, Found>(
  types: Types<Name>,
  build: (given: Given<Name>) => SQL,
  decode: (row: Row) => Found,
): (db: Db, values: Partial<Record<Name, unknown>>) => Promise<Found[]> {
  const given = givenOf(types);
  const rowsOfOne = sql`to_json(array(select to_json(found) from (${build(given)}) found))`;
  const text = textOf(sql`to_json(array(select ${rowsOfOne} from ${given.rows}))`);
  const call = caller(types, { kind: "lookup", text });
  return (db, values) => call(db, values).then((rows) => rows.map(decode));
}

/**
 * A statement that returns at most one row for each call, with the same `key` columns as the call. Calls that share a
 * key take turns, and rows are changed in the order of their keys, so that two batches do not deadlock.
 */
export function change<Name extends string, Changed>(
  { types, key }: { types: Types<Name>; key: NoInfer<Name>[] },
  build: (given: Given<Name>) => SQL,
  decode: (row: Row) => Changed,
): (db: Db, values: Partial<Record<Name, unknown>>) => Promise<Changed | undefined> {
  const call = caller(types, { kind: "change", text: textOf(build(givenOf(types))), key });
  return (db, values) => call(db, values).then(([row]) => row && decode(row));
}

/**
 * Statements that return nothing to their caller, as named parts of a `with`. In a transaction they are held back until
 * its next statement or its commit, and then all kinds go as one. If that fails, so does the transaction.
 */
export function write<Name extends string>(
  { types, key }: { types: Types<Name>; key?: NoInfer<Name>[] },
  build: (given: Given<Name>) => Record<string, SQL>,
): (db: Db, values: Partial<Record<Name, unknown>>) => Promise<unknown> {
  const parts = Object.entries(build(givenOf(types))).map(([name, part]) => `${name} as (${textOf(part)})`);
  return caller(types, { kind: "write", text: parts.join(", "), key });
}

/** Sends the held writes if any has a `key`, and so locks a row. The parts of one statement run in no known order. */
export const takeRowLocks = (tx: Db): void => senderOf(tx).flushLocking();

/** The SQL types of some of a table's columns. */
export const typesOf = <Table extends PgTable, Key extends keyof Table["$inferInsert"] & string>(
  table: Table,
  keys: Key[],
) => Object.fromEntries(keys.map((key) => [key, getTableColumns(table)[key]?.getSQLType()])) as Types<Key>;

/** Inserts the given values of these columns. */
export const insertGiven = <Key extends string>(table: PgTable, keys: Key[], given: Given<NoInfer<Key>>): SQL => sql`
  insert into ${table} (${sql.raw(keys.map((key) => `"${toSnakeCase(key)}"`).join(", "))})
  select ${sql.join(
    keys.map((key) => given[key]),
    sql`, `,
  )} from ${given.rows}`;

/** A `write` of new rows. A column named here gets null, not its default, from a row without it. */
export function inserter<Table extends PgTable, Key extends keyof Table["$inferInsert"] & string>(
  table: Table,
  keys: Key[],
  onConflict = sql``,
): (db: Db, rows: Pick<Table["$inferInsert"], Key>[]) => Promise<unknown> {
  const insert = write({ types: typesOf(table, keys) }, (given) => ({
    [`inserted_${forms}`]: sql`${insertGiven(table, keys, given)} ${onConflict}`,
  }));
  return (db, rows) => Promise.all(rows.map((row) => insert(db, row)));
}

/** For a row whose JSON needs no reading. */
export const asIs = <Found>(json: unknown) => json as Found;

/** Reads a whole row of the table from the JSON that Postgres makes of it. */
export function rowOf<Table extends PgTable>(table: Table): (json: unknown) => Table["$inferSelect"] {
  const columns = Object.entries(getTableColumns(table)).map(([key, column]) => ({
    ...{ key, column },
    name: column.keyAsName ? toSnakeCase(key) : column.name,
  }));
  return (json) => {
    const row: Row = {};
    for (const { key, column, name } of columns) {
      const value = (json as Row)[name];
      row[key] = value === null ? null : column.mapFromDriverValue(value);
    }
    return row;
  };
}
