import { desc, isNotNull, type SQL, sql } from "drizzle-orm";
import { auditLog } from "../audit/tables.ts";
import {
  type Column,
  listed,
  migrationsIn,
  rowsOf,
  sequencesIn,
  type Table,
  tablesIn,
  useNeutralSettings,
} from "../db/catalogue.ts";
import type { Db } from "../db/store.ts";
import { UsageError } from "../util/errors.ts";

const PAGE_BYTES = 4 * 2 ** 20;
const MOST_ROWS_A_PAGE = 2000;

/** A stretch of the backup's text, in which each row is a line: a JSON list of texts. */
export interface Page {
  text: string;
  /** How many end in it. */
  rows: number;
}

export const pageOf = (rows: { json: string }[]): Page => ({
  text: rows.map(({ json }) => `${json}\n`).join(""),
  rows: rows.length,
});

/** The database at one moment. */
export interface Snapshot extends Awaited<ReturnType<typeof outline>> {
  pagesOf(table: Table): AsyncIterable<Page>;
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
        const pageRows = await rowsAPage(tx, table);
        await tx.execute(sql`declare backup no scroll cursor for select ${asJson(table)} from ${from}`);
        const fetchPage = () => rowsOf<{ json: string }>(tx, sql.raw(`fetch ${pageRows} from backup`));
        for (let page = await fetchPage(); page.length > 0; page = await fetchPage()) yield pageOf(page);
        await tx.execute(sql`close backup`);
      }
      await work({ ...(await outline(tx)), pagesOf });
    },
    { isolationLevel: "repeatable read", accessMode: "read only" },
  );

export async function outline(tx: Db) {
  const { length: migrations } = await migrationsIn(tx);
  if (migrations === 0) throw nothingToBackUp("this database");
  // The entries at the end are unkeyed while a restored log waits for its key.
  const [last] = await tx
    .select({ keyId: auditLog.keyId })
    .from(auditLog)
    .where(isNotNull(auditLog.keyId))
    .orderBy(desc(auditLog.seq))
    .limit(1);
  return { migrations, keyId: last?.keyId ?? null, tables: await tablesIn(tx), sequences: await sequencesIn(tx) };
}

/** Every type has a text form that Postgres reads back exactly, so no value passes through a JavaScript type. */
export const asJson = ({ columns }: Table) =>
  sql`array_to_json(array[${listed(columns.map(({ name }) => sql`${sql.identifier(name)}::text`))}])::text as json`;

export const isString = ({ type }: Column): boolean => type === "text" || type === "bytea";

/** As it is stored, so that no large value has to be unpacked. */
export function bytesOfRow({ columns }: Table): SQL {
  const sizes = columns.map((column) => {
    const sizeOf = isString(column) ? sql`octet_length` : sql`pg_column_size`;
    return sql`coalesce(${sizeOf}(${sql.identifier(column.name)}), 0)`;
  });
  return sql.join(sizes, sql` + `);
}

/** As many as fit if all are as large as the largest, since a row may hold a whole file. */
async function rowsAPage(db: Db, table: Table): Promise<number> {
  const [largest] = await rowsOf<{ bytes: number | null }>(
    db,
    sql`select max(${bytesOfRow(table)}) as bytes from ${sql.identifier(table.name)}`,
  );
  return Math.min(MOST_ROWS_A_PAGE, Math.ceil(PAGE_BYTES / (largest?.bytes || 1)));
}
