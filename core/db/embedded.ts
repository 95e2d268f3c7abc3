import { join, resolve } from "node:path";
import type { PGlite } from "@electric-sql/pglite";
import { drizzle } from "drizzle-orm/pglite";
import { MINUTE_MS } from "../clock.ts";
import { UsageError } from "../errors.ts";
import { lockFolder } from "../folder-lock.ts";
import type { Log } from "../log.ts";
import { migrate } from "./migrate.ts";
import { PgliteClient } from "./pglite-client.ts";
import { PgliteThread } from "./pglite-thread.ts";
import type { Store } from "./store.ts";

export const UPKEEP_INTERVAL_MS = 5 * MINUTE_MS;

export async function openEmbeddedStore(dataDir: string, log: Log, prepare = migrate): Promise<Store> {
  // PGlite takes no lock of its own, and two processes in one folder silently lose each other's commits.
  const unlock = await lockFolder(dataDir);
  if (!unlock) {
    throw new UsageError(
      `Another Dutyroom is using the data folder ${dataDir}. Stop it first, or give this one a folder of its own.`,
    );
  }
  const client = new PgliteClient(() => new PgliteThread(join(resolve(dataDir), "db"), log));
  // drizzle calls only `query` and `transaction`.
  const db = drizzle({ client: client as unknown as PGlite, casing: "snake_case" });
  const upkeep = setInterval(() => keepUp(client, log), UPKEEP_INTERVAL_MS).unref();
  const close = async () => {
    clearInterval(upkeep);
    await client.close();
    await unlock();
  };
  try {
    await prepare(db);
  } catch (cause) {
    await close();
    if (cause instanceof UsageError) throw cause;
    throw new Error(`Could not open the database in ${dataDir} (check its permissions and free space)`, { cause });
  }
  return { mode: "embedded", db, close };
}

/** PGlite has no background processes, so dead rows and the write-ahead log would grow for ever. */
async function keepUp(client: PgliteClient, log: Log): Promise<void> {
  try {
    await client.query("vacuum (analyze)");
    await client.query("checkpoint");
  } catch (err) {
    log.warn({ err }, "Could not vacuum the database");
  }
}
