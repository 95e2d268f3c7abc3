import { anchorFile } from "../audit/anchor.ts";
import { replaceFile, setAside } from "../audit/files.ts";
import { auditKeyOf, keyFile, storedSecret } from "../audit/key.ts";
import type { Store } from "../db/store.ts";
import { UsageError } from "../util/errors.ts";
import type { Header } from "./format.ts";
import type { StorageConfig } from "./store.ts";

type Audit = Header["audit"];

/** Whether the server that starts on the restored log will have the key that signed it. */
export async function hasAuditKey({ keyId, key }: Audit, { audit, server }: StorageConfig): Promise<boolean> {
  return !keyId || auditKeyOf(audit.key ?? key ?? (await storedSecret(server.data_dir))).id === keyId;
}

/** Somebody who configures a key means it to be the right one, or else a new one. */
export function refuseOtherKey({ keyId, key }: Audit): never {
  const remedy = key
    ? 'Set DUTYROOM_AUDIT_KEY to the text of audit.key in the old data folder. It is also "key" in the first line of the backup.'
    : "Set DUTYROOM_AUDIT_KEY to the old installation's key, or unset it and give that key later. If that is lost, add --lost-key.";
  throw new UsageError(
    `The audit log in the backup is signed with key ${keyId}, which is not the one that is configured here. ${remedy}`,
  );
}

/** What is in the way belongs to another log, and is kept under another name. */
export async function writeAuditFiles(
  { key, anchor }: Audit,
  store: Store,
  { audit, server }: StorageConfig,
): Promise<void> {
  const { data_dir: dataDir } = server;
  if (key && !audit.key && key !== (await storedSecret(dataDir))) {
    await setAside(keyFile(dataDir));
    await replaceFile(keyFile(dataDir), `${key}\n`);
  }
  await setAside(anchorFile(store, dataDir));
  if (anchor) await replaceFile(anchorFile(store, dataDir), anchor);
}
