import { existsSync } from "node:fs";
import { join } from "node:path";
import { ping } from "../db/catalogue.ts";
import { openStore } from "../db/open.ts";
import type { Store } from "../db/store.ts";
import { createRedactor } from "../redact/redact.ts";
import { createLog } from "../util/log.ts";

/** Where the data is kept, and the key of its audit log. */
export interface StorageConfig {
  server: { data_dir: string };
  audit: { key?: string };
}

export interface Installation {
  config: StorageConfig;
  cluster?: { databaseUrl: string };
  /** What must stay out of the log. */
  secrets: string[];
}

export const hasEmbeddedDatabase = ({ config }: Installation): boolean =>
  existsSync(join(config.server.data_dir, "db"));

/** The database as it is. Migrating it here would spoil the backup that is taken before an upgrade. */
export async function withStore<Result>(
  { config, cluster, secrets }: Installation,
  work: (store: Store) => Promise<Result>,
): Promise<Result> {
  const store = await openStore({
    dataDir: config.server.data_dir,
    databaseUrl: cluster?.databaseUrl,
    log: createLog({ level: "error", redact: createRedactor(secrets).redact }),
    prepare: async (db) => void (await ping(db)),
  });
  return work(store).finally(store.close);
}
