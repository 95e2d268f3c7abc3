import { sql } from "drizzle-orm";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { pgTable, text } from "drizzle-orm/pg-core";
import { UsageError } from "../util/errors.ts";
import { fromPackageRoot } from "./package-root.ts";
import type { Db } from "./store.ts";

const appliedMigrations = pgTable("applied_migrations", { hash: text().primaryKey() });

export const readMigrations = () => readMigrationFiles({ migrationsFolder: fromPackageRoot("migrations") });

/** All or nothing, one process at a time. drizzle's own migrator takes no lock and accepts a newer database. */
export async function migrate(db: Db, migrations = readMigrations()): Promise<void> {
  await db.transaction(async (tx) => {
    await tx.execute(sql`select pg_advisory_xact_lock(hashtext('dutyroom migrations'))`);
    await tx.execute(sql`create table if not exists ${appliedMigrations} (hash text primary key)`);
    const applied = (await tx.select().from(appliedMigrations)).map(({ hash }) => hash);
    if (applied.some((hash) => !migrations.some((known) => known.hash === hash))) {
      throw new UsageError(
        "The database is newer than this program: it has a migration that this version of Dutyroom does not know. " +
          "Upgrade Dutyroom, or restore a backup made with this version.",
      );
    }
    for (const { hash, sql: statements } of migrations.filter(({ hash }) => !applied.includes(hash))) {
      for (const statement of statements) await tx.execute(sql.raw(statement));
      await tx.insert(appliedMigrations).values({ hash });
    }
  });
}
