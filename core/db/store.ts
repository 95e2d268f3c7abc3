import type { PgDatabase, PgQueryResultHKT } from "drizzle-orm/pg-core";

export type Db = PgDatabase<PgQueryResultHKT>;

/**
 * The database, migrated and ready: PGlite in the data folder, or Postgres.
 * PGlite has one session, so inside a transaction never touch the outer `db` and never await the network.
 */
export interface Store {
  mode: "embedded" | "cluster";
  db: Db;
  close(): Promise<void>;
}
