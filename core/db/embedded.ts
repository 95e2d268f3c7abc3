import { join, resolve } from "node:path";
import { sql } from "drizzle-orm";
import { MINUTE_MS } from "../util/clock.ts";
import { UsageError } from "../util/errors.ts";
import { lockFolder } from "../util/folder-lock.ts";
import type { Log } from "../util/log.ts";
import { databaseOn } from "./connection.ts";
import { forgetEarlierRows } from "./earlier-rows.ts";
import { migrate } from "./migrate.ts";
import { PgliteDriver } from "./pglite-driver.ts";
import { PgliteThread } from "./pglite-thread.ts";
import type { Db, Store } from "./store.ts";

export const UPKEEP_INTERVAL_MS = 5 * MINUTE_MS;

export async function openEmbeddedStore(dataDir: string, log: Log, prepare = migrate): Promise<Store> {
  // PGlite takes no lock of its own, and two processes in one folder silently lose each other's commits.
  const unlock = await lockFolder(dataDir);
  if (!unlock) {
    throw new UsageError(
      `Another Dutyroom is using the data folder ${dataDir}. Stop it first, or give this one a folder of its own.`,
    );
  }
  const driver = new PgliteDriver(() => new PgliteThread(join(resolve(dataDir), "db"), log));
  const db = databaseOn(driver);
  const upkeep = setInterval(() => keepUp(db, log), UPKEEP_INTERVAL_MS).unref();
  const close = async () => {
    clearInterval(upkeep);
    await driver.close();
    await unlock();
  };
  try {
    // A backup that a crash cut short has left its journal.
    await forgetEarlierRows(db);
    await prepare(db);
  } catch (cause) {
    await close();
    if (cause instanceof UsageError) throw cause;
    throw new Error(`Could not open the database in ${dataDir} (check its permissions and free space)`, { cause });
  }
  return { mode: "embedded", db, close };
}

/** Statistics are stale by autovacuum's own rule. A backup's journal may have gone by the time its turn comes. */
const TABLES = sql`
  select relid::regclass::text as name, n_mod_since_analyze > 50 + 0.1 * greatest(reltuples, 0) as "isStale"
  from pg_stat_all_tables join pg_class on pg_class.oid = relid where relkind = 'r' and schemaname <> 'dutyroom_snapshot'`;

/**
 * PGlite has no background processes, so dead rows and the write-ahead log would grow for ever. It goes table by
 * table, since alerts wait for each statement.
 */
async function keepUp(db: Db, log: Log): Promise<void> {
  try {
    const { rows } = (await db.execute(TABLES)) as { rows: { name: string; isStale: boolean }[] };
    for (const { name, isStale } of rows) {
      await db.execute(sql.raw(`vacuum ${name}`));
      if (isStale) await db.execute(sql.raw(`analyze ${name}`));
    }
    await db.execute(sql`checkpoint`);
  } catch (err) {
    log.warn({ err }, "Could not vacuum the database");
  }
}
