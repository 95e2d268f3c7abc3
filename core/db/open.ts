import type { Log } from "../util/log.ts";
import type { Db, Store } from "./store.ts";

export { isStoreUnavailable } from "./unavailable.ts";

export interface StoreOptions {
  dataDir: string;
  /** Without one, the database is embedded in `dataDir`. */
  databaseUrl?: string;
  log: Log;
  /** The first use of the database. Default: migrating it. */
  prepare?: (db: Db) => Promise<void>;
}

export async function openStore({ dataDir, databaseUrl, log, prepare }: StoreOptions): Promise<Store> {
  return databaseUrl
    ? (await import("./cluster.ts")).openClusterStore(databaseUrl, log, prepare)
    : (await import("./embedded.ts")).openEmbeddedStore(dataDir, log, prepare);
}
