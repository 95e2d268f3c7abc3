import type { SQL } from "drizzle-orm";
import type { Db } from "./store.ts";

/** The row of a statement that always yields exactly one, such as an upsert or a count. */
export function theRow<Row>([row]: Row[]): Row {
  if (row === undefined) throw new Error("A statement that must return a row returned none");
  return row;
}

/** The rows of a statement written in SQL. Both drivers give them, and drizzle's common type does not say so. */
export const rowsOf = async <Row>(db: Db, query: SQL): Promise<Row[]> =>
  ((await db.execute(query)) as { rows: Row[] }).rows;
