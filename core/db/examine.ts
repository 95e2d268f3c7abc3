import { sql } from "drizzle-orm";
import { migrationsIn, rowsOf } from "./catalogue.ts";
import { readMigrations } from "./migrate.ts";
import { theRow } from "./rows.ts";
import type { Db } from "./store.ts";

const OLDEST_POSTGRES = 15;

/** Throws if Dutyroom cannot work with it. */
export async function describePostgres(db: Db): Promise<string> {
  const { version, isStandby, mayCreate } = theRow(
    await rowsOf<{ version: number; isStandby: boolean; mayCreate: boolean | null }>(
      db,
      sql`select current_setting('server_version_num')::int / 10000 as version, pg_is_in_recovery() as "isStandby",
            has_schema_privilege(current_schema(), 'create') as "mayCreate"`,
    ),
  );
  if (version < OLDEST_POSTGRES) throw new Error(`Postgres ${version} is too old. Use ${OLDEST_POSTGRES} or later.`);
  if (isStandby) throw new Error("This Postgres is a read-only standby. Name the primary in DUTYROOM_DATABASE_URL.");
  if (!mayCreate) throw new Error("This account cannot create tables. Make it the owner of the database.");
  return `Postgres ${version}`;
}

/** Throws if it is from a later release. */
export async function describeSchema(db: Db): Promise<string> {
  const known = readMigrations().map(({ hash }) => hash);
  const applied = await migrationsIn(db);
  if (applied.some((hash) => !known.includes(hash))) {
    throw new Error("It is newer than this program. Upgrade Dutyroom, or restore a backup made with this version.");
  }
  if (applied.length === 0) return "empty until the first start";
  return applied.length === known.length ? "up to date" : "migrated at the next start, so take a backup first";
}
