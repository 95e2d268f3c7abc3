import { existsSync } from "node:fs";
import { join } from "node:path";
import { openStore } from "../../core/db/open.ts";
import type { Store } from "../../core/db/store.ts";
import { createRedactor } from "../../core/redact/redact.ts";
import { createLog } from "../../core/util/log.ts";
import type { Settings } from "../config.ts";

export const hasEmbeddedDatabase = ({ config }: Settings): boolean => existsSync(join(config.server.data_dir, "db"));

/** The database as it is. Migrating it here would spoil the backup that is taken before an upgrade. */
export async function withStore<Result>(
  { config, cluster, secrets }: Settings,
  work: (store: Store) => Promise<Result>,
): Promise<Result> {
  const store = await openStore({
    dataDir: config.server.data_dir,
    databaseUrl: cluster?.databaseUrl,
    log: createLog({ level: "error", redact: createRedactor(secrets).redact }),
    prepare: async (db) => void (await db.execute("select 1")),
  });
  return work(store).finally(store.close);
}
