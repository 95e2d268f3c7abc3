import type { FileHandle } from "node:fs/promises";
import { join } from "node:path";
import { getTableName, sql } from "drizzle-orm";
import { anchorFile } from "../audit/anchor.ts";
import { replaceFile, setAside } from "../audit/files.ts";
import { auditKeyOf, keyFile, storedSecret } from "../audit/key.ts";
import { hasTable, migrationsIn, rowsOf, tablesIn, useNeutralSettings } from "../db/catalogue.ts";
import { migrate, readMigrations } from "../db/migrate.ts";
import type { Db, Store } from "../db/store.ts";
import { UsageError } from "../util/errors.ts";
import { checkBackup, type Header, type Summary } from "./format.ts";
import { loadRows } from "./load.ts";
import { type Installation, type StorageConfig, withStore } from "./store.ts";
import { restores } from "./tables.ts";
import { type UnderWay, underWayIn } from "./under-way.ts";

export interface RestoreOptions {
  /** The audit log goes on under a new key, and does not wait for its own. */
  lostKey?: boolean;
  /** Default: this release's. */
  migrations?: ReturnType<typeof readMigrations>;
}

export interface Restored extends Summary {
  leftOut: string[];
  /** What the first start will void. */
  underWay: UnderWay;
  auditKey: "at hand" | "awaited" | "lost";
}

/** One transaction builds the backup's own schema, fills it and migrates it, so a failure leaves nothing behind. */
export async function restore(
  settings: Installation,
  file: FileHandle,
  { lostKey, migrations = readMigrations() }: RestoreOptions = {},
): Promise<Restored> {
  const { config, cluster } = settings;
  const backup = await checkBackup(file);
  if (backup.migrations > migrations.length) {
    throw new UsageError(`The backup is newer than this program. Upgrade to Dutyroom ${backup.release} or later.`);
  }
  const auditKey = (await hasAuditKey(backup.audit, config)) ? "at hand" : lostKey ? "lost" : "awaited";
  if (auditKey === "awaited" && config.audit.key) refuseOtherKey(backup.audit);
  // A cluster makes no key, and without one could add nothing to a signed log: every audited action would fail.
  if (auditKey === "lost" && cluster && !config.audit.key) {
    throw new UsageError(
      "The audit log in the backup is signed, and cannot go on with no key. Set DUTYROOM_AUDIT_KEY to a new long random text, the same for every process.",
    );
  }

  return withStore(settings, (store) =>
    store.db
      .transaction(async (tx) => {
        await useNeutralSettings(tx);
        await requireEmpty(tx, backup, settings);
        await migrate(tx, migrations.slice(0, backup.migrations));
        const leftOut = await loadRows(tx, file);
        await migrate(tx, migrations);
        const underWay = await leaveForFirstStart(tx, backup, auditKey === "lost" ? null : backup.audit.keyId);
        // Nothing else gathers statistics before the first queries are planned.
        await tx.execute(sql`analyze`);
        // Before the commit, so that no crash leaves a log without its key.
        await writeAuditFiles(backup.audit, store, config);
        return { ...backup, leftOut, underWay, auditKey } as const;
      })
      .catch((cause) => {
        throw cause instanceof UsageError ? cause : new Error("Nothing was restored", { cause });
      }),
  );
}

async function leaveForFirstStart(tx: Db, { createdAt }: Summary, keyId: string | null): Promise<UnderWay> {
  if (!(await hasTable(tx, getTableName(restores)))) return { requests: [], calls: [] };
  await tx.insert(restores).values({ backupAt: new Date(createdAt), keyId });
  return underWayIn(tx);
}

async function requireEmpty(tx: Db, backup: Summary, { cluster, config }: Installation): Promise<void> {
  const remedy = cluster
    ? "Create a new database, and name it in DUTYROOM_DATABASE_URL."
    : `Move ${join(config.server.data_dir, "db")} out of the way, or set another data_dir.`;
  const refusal = (cause: string) => new UsageError(`The database is not empty: ${cause}. ${remedy}`);
  for (const { name } of await tablesIn(tx)) {
    const rows = await rowsOf(tx, sql`select 1 from ${sql.identifier(name)} limit 1`);
    if (rows.length > 0) throw refusal(`its table ${name} has rows, and a restore never overwrites`);
  }
  if ((await migrationsIn(tx)).length > backup.migrations) throw refusal("it has the tables of a later release");
}

type Audit = Header["audit"];

/** Whether the server that starts on the restored log will have the key that signed it. */
async function hasAuditKey({ keyId, key }: Audit, { audit, server }: StorageConfig): Promise<boolean> {
  return !keyId || auditKeyOf(audit.key ?? key ?? (await storedSecret(server.data_dir))).id === keyId;
}

/** Somebody who configures a key means it to be the right one, or else a new one. */
function refuseOtherKey({ keyId, key }: Audit): never {
  const remedy = key
    ? 'Set DUTYROOM_AUDIT_KEY to the text of audit.key in the old data folder. It is also "key" in the first line of the backup.'
    : "Set DUTYROOM_AUDIT_KEY to the old installation's key, or unset it and give that key later. If that is lost, add --lost-key.";
  throw new UsageError(
    `The audit log in the backup is signed with key ${keyId}, which is not the one that is configured here. ${remedy}`,
  );
}

/** What is in the way belongs to another log, and is kept under another name. */
async function writeAuditFiles({ key, anchor }: Audit, store: Store, { audit, server }: StorageConfig): Promise<void> {
  const { data_dir: dataDir } = server;
  if (key && !audit.key && key !== (await storedSecret(dataDir))) {
    await setAside(keyFile(dataDir));
    await replaceFile(keyFile(dataDir), `${key}\n`);
  }
  await setAside(anchorFile(store, dataDir));
  if (anchor) await replaceFile(anchorFile(store, dataDir), anchor);
}
