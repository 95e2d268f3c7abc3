import { auditKeyOf, keyFile, storedSecret, UNKEYED } from "../../core/audit/key.ts";
import { awaitsKey } from "../../core/backup/first-start.ts";
import type { Finding } from "../../core/features/finding.ts";
import type { Stored } from "../../gateway/storage/stored.ts";
import type { Settings } from "../config.ts";

export async function examineAudit({ config, cluster }: Settings, stored?: Stored): Promise<Finding[]> {
  const subject = "audit";
  const { data_dir: dataDir } = config.server;
  const secret = config.audit.key ?? (await storedSecret(dataDir));
  const wanted = stored?.awaitedAuditKey ?? (secret || cluster ? undefined : stored?.auditKeyId);
  if (wanted && auditKeyOf(secret).id !== wanted) return [{ subject, result: "failed", detail: awaitsKey(wanted) }];
  if (config.audit.key) return [{ subject, result: "ok", detail: "signed with the configured key" }];
  if (!cluster) return [{ subject, result: "ok", detail: "signed with audit.key in the data folder" }];
  const shareKey = `Only this data folder has a key. Set DUTYROOM_AUDIT_KEY to the text of ${keyFile(dataDir)} for every process.`;
  return [{ subject, result: "unchecked", detail: secret ? shareKey : UNKEYED }];
}
