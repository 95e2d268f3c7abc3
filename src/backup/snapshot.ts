import { randomUUID } from "node:crypto";
import { desc, type SQL, sql } from "drizzle-orm";
import { auditLog } from "../../core/audit/tables.ts";
import type { Db } from "../../core/db/store.ts";
import { UsageError } from "../../core/errors.ts";
import { listed, migrationsIn, rowsOf, sequencesIn, type Table, tablesIn, useNeutralSettings } from "./catalogue.ts";

const PAGE_BYTES = 16 * 2 ** 20;
const MOST_ROWS_A_PAGE = 2000;

/** The database at one moment. */
export interface Snapshot extends Awaited<ReturnType<typeof outline>> {
  /** Each row is a JSON list of texts. */
  pagesOf(table: Table): AsyncIterable<{ json: string }[]>;
}

/** The snapshot can be read until `work` ends. */
export type TakeSnapshot = (db: Db, work: (snapshot: Snapshot) => Promise<void>) => Promise<void>;

export const nothingToBackUp = (place: string) =>
  new UsageError(`Dutyroom has stored nothing in ${place}. Give this command the config and variables of the server.`);

/** For Postgres, and for an embedded database that nobody else is waiting for. */
export const inOneTransaction: TakeSnapshot = (db, work) =>
  db.transaction(
    async (tx) => {
      await useNeutralSettings(tx);
      async function* pagesOf(table: Table) {
        const from = sql`${sql.identifier(table.name)}`;
        const pageRows = await rowsAPage(tx, table, from);
        await tx.execute(sql`declare backup no scroll cursor for select ${asJson(table)} from ${from}`);
        yield* untilEmpty(() => rowsOf(tx, sql.raw(`fetch ${pageRows} from backup`)));
        await tx.execute(sql`close backup`);
      }
      await work({ ...(await outline(tx)), pagesOf });
    },
    { isolationLevel: "repeatable read", accessMode: "read only" },
  );

/**
 * For an embedded database that is serving. Its one session would be held for as long as the backup takes, so it is
 * held only to copy the tables, which is many times quicker. The copies are read between the server's own queries.
 */
export const fromCopies: TakeSnapshot = async (db, work) => {
  const copies = new Map<Table, SQL>();
  const found = await db.transaction(async (tx) => {
    const found = await outline(tx);
    for (const table of found.tables) {
      const copy = sql`${sql.identifier(`backup ${randomUUID()}`)}`;
      await tx.execute(
        sql`create temporary table ${copy} as
            select row_number() over () as backup_row, * from ${sql.identifier(table.name)}`,
      );
      copies.set(table, copy);
    }
    return found;
  });

  async function* pagesOf(table: Table) {
    const copy = copies.get(table);
    if (!copy) throw new Error(`${table.name} was not copied`);
    const pageRows = await rowsAPage(db, table, copy);
    await db.execute(sql`create index on ${copy} (backup_row)`);
    yield* untilEmpty((rowsRead) =>
      db.transaction(async (tx) => {
        await useNeutralSettings(tx);
        const next = sql`backup_row between ${rowsRead + 1} and ${rowsRead + pageRows}`;
        return rowsOf(tx, sql`select ${asJson(table)} from ${copy} where ${next}`);
      }),
    );
  }
  await work({ ...found, pagesOf }).finally(() => db.execute(sql`drop table ${listed([...copies.values()])}`));
};

async function outline(tx: Db) {
  const { length: migrations } = await migrationsIn(tx);
  if (migrations === 0) throw nothingToBackUp("this database");
  const [last] = await tx.select({ keyId: auditLog.keyId }).from(auditLog).orderBy(desc(auditLog.seq)).limit(1);
  return { migrations, keyId: last?.keyId ?? null, tables: await tablesIn(tx), sequences: await sequencesIn(tx) };
}

/** Every type has a text form that Postgres reads back exactly, so no value passes through a JavaScript type. */
const asJson = ({ columns }: Table) =>
  sql`array_to_json(array[${listed(columns.map(({ name }) => sql`${sql.identifier(name)}::text`))}])::text as json`;

async function* untilEmpty(readPage: (rowsRead: number) => Promise<{ json: string }[]>) {
  for (let rowsRead = 0; ; ) {
    const page = await readPage(rowsRead);
    if (page.length === 0) return;
    rowsRead += page.length;
    yield page;
  }
}

/** As many as fit if all are as large as the largest, since a row may hold a whole file. */
async function rowsAPage(db: Db, { columns }: Table, from: SQL): Promise<number> {
  const sizes = columns.map(({ name, type }) => {
    const sizeOf = ["text", "bytea"].includes(type) ? sql`octet_length` : sql`pg_column_size`;
    return sql`coalesce(${sizeOf}(${sql.identifier(name)}), 0)`;
  });
  const [largest] = await rowsOf<{ bytes: number | null }>(
    db,
    sql`select max(${sql.join(sizes, sql` + `)}) as bytes from ${from}`,
  );
  return Math.min(MOST_ROWS_A_PAGE, Math.ceil(PAGE_BYTES / (largest?.bytes || 1)));
}
