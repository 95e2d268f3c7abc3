import type { Actor } from "../chat/roles.ts";
import type { Tx } from "../runtime/runtime.ts";

export interface AuditEntry {
  actor: Actor;
  /** What was done, such as `tool.called`, `approval.granted` or `key.created`. */
  action: string;
  sessionId?: string;
  details: Record<string, unknown>;
}

/** Stands for Dutyroom itself, where nobody asked. */
export const SERVER: Actor = { id: "system:server", name: "Dutyroom", role: "admin" };

/** Commits with the change that it describes. */
export async function audit(tx: Tx, entry: AuditEntry): Promise<void> {
  tx.audited.push(entry);
}
