import { type SQL, sql } from "drizzle-orm";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import { theRow } from "../db/rows.ts";
import type { Db } from "../db/store.ts";
import { SECOND_MS } from "../util/clock.ts";

/** No gauge reads more rows than this, so a scrape adds little to a database that is already behind. */
export const MOST_COUNTED = 10_000;

export interface Backlog {
  depth: number;
  oldestSeconds: number;
}

/** `order` is that of an index over just the waiting rows, which keeps the planner from reading the table. */
export interface Queue {
  table: PgTable;
  waiting: SQL | undefined;
  since: PgColumn;
  order?: (PgColumn | SQL)[];
}

export const secondsSince = (oldest: SQL, now: Date) =>
  sql`coalesce(extract(epoch from ${oldest}) * 1000, ${now.getTime()})`.mapWith(
    (ms) => Math.max(0, now.getTime() - Number(ms)) / SECOND_MS,
  );

export async function backlogOf(db: Db, { table, waiting, since, order = [since] }: Queue, now: Date) {
  const front = db
    .select({ since: sql`${since}`.as("since") })
    .from(table)
    .where(waiting)
    .orderBy(...order)
    .limit(MOST_COUNTED)
    .as("front");
  const figures = { depth: sql`count(*)`.mapWith(Number), oldestSeconds: secondsSince(sql`min(since)`, now) };
  return theRow(await db.select(figures).from(front));
}
