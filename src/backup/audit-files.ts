import { anchorFile } from "../../core/audit/anchor.ts";
import { readIfThere, replaceFile, setAside } from "../../core/audit/files.ts";
import { auditKeyOf, keyFile, storedSecret } from "../../core/audit/key.ts";
import type { Store } from "../../core/db/store.ts";
import { UsageError } from "../../core/errors.ts";
import type { Config } from "../config.ts";
import type { Header } from "./format.ts";

type Audit = Header["audit"];

/** Call it before the snapshot is taken, or the anchor could name an entry that the backup lacks. */
export async function readAuditFiles(store: Pick<Store, "mode">, { audit, server }: Config) {
  return {
    // A configured key is kept elsewhere on purpose.
    key: audit.key ? undefined : await storedSecret(server.data_dir),
    anchor: await readIfThere(anchorFile(store, server.data_dir)),
  };
}

/** Whether the server that starts on the restored log will have the key that signed it. */
export async function hasAuditKey({ keyId, key }: Audit, { audit, server }: Config): Promise<boolean> {
  return !keyId || auditKeyOf(audit.key ?? key ?? (await storedSecret(server.data_dir))).id === keyId;
}

/** Under another key the log would never verify again, and the next entry would make that final. */
export function refuseOtherKey({ keyId, key }: Audit, { audit }: Config): never {
  const remedy = key
    ? 'Set DUTYROOM_AUDIT_KEY to the text of audit.key in the old data folder. It is also "key" in the first line of the backup.'
    : "Set DUTYROOM_AUDIT_KEY to the key that the old installation had. If that is lost, set a new one and add --lost-key.";
  const ours = audit.key ? "the one that is configured here" : "in the backup or in the data folder";
  throw new UsageError(`The audit log in the backup is signed with key ${keyId}, which is not ${ours}. ${remedy}`);
}

/** What is in the way belongs to another log, and is kept under another name. */
export async function writeAuditFiles({ key, anchor }: Audit, store: Store, { audit, server }: Config): Promise<void> {
  const { data_dir: dataDir } = server;
  if (key && !audit.key && key !== (await storedSecret(dataDir))) {
    await setAside(keyFile(dataDir));
    await replaceFile(keyFile(dataDir), `${key}\n`);
  }
  await setAside(anchorFile(store, dataDir));
  if (anchor) await replaceFile(anchorFile(store, dataDir), anchor);
}
