import type { Actor } from "../chat/roles.ts";
import type { Db } from "../db/store.ts";
import type { Redactor } from "../redact/redact.ts";
import { currentTraceId } from "../util/log.ts";

export interface AuditEntry {
  actor: Actor;
  /** What was done, such as `tool.called`, `approval.granted` or `key.created`. */
  action: string;
  sessionId?: string;
  details: Record<string, unknown>;
}

/** What the audit log needs of a transaction. */
export type AuditedTx = Db &
  Pick<Redactor, "redact"> & {
    now: Date;
    /** What `audit` was given. It joins the chain just before the commit. */
    audited: (AuditEntry & { traceId?: string })[];
  };

/** Stands for Dutyroom itself, where nobody asked. */
export const SERVER: Actor = { id: "system:server", name: "Dutyroom", role: "admin" };

/** Commits with the change that it describes. */
export async function audit(tx: AuditedTx, entry: AuditEntry): Promise<void> {
  tx.audited.push({ ...entry, traceId: currentTraceId() });
}
