import { desc, lte, sql } from "drizzle-orm";
import type { Db } from "../db/store.ts";
import { type AuditedTx, audit, SERVER } from "./audit.ts";
import { lastEntry } from "./chain.ts";
import { type AuditRow, auditLog } from "./tables.ts";

const PRUNED = "audit.pruned";

/** Deletes old entries, and signs a checkpoint that says so. The newest always stays, for the next to follow. */
export async function pruneAudit(tx: AuditedTx, throughSeq: number): Promise<void> {
  const through = Math.min(throughSeq, ((await lastEntry(tx))?.seq ?? 0) - 1);
  if (through <= prunedThrough(await lastCheckpoint(tx))) return;
  await tx.delete(auditLog).where(lte(auditLog.seq, through));
  await audit(tx, { actor: SERVER, action: PRUNED, details: { through } });
}

export async function lastCheckpoint(db: Db): Promise<AuditRow | undefined> {
  const isCheckpoint = sql`${auditLog.entry}->>'action' = ${PRUNED}`;
  const [row] = await db.select().from(auditLog).where(isCheckpoint).orderBy(desc(auditLog.seq)).limit(1);
  return row;
}

/** A checkpoint never covers itself, so whoever walks on from here also checks its signature. */
export const prunedThrough = (checkpoint: AuditRow | undefined): number =>
  checkpoint
    ? Math.max(0, Math.min(Math.trunc(Number(checkpoint.entry.details?.through)) || 0, checkpoint.seq - 1))
    : 0;
