import { join } from "node:path";
import { eq } from "drizzle-orm";
import { z } from "zod";
import type { Store } from "../db/store.ts";
import { parseJson } from "../util/json.ts";
import { isSignedWith, lastEntry } from "./chain.ts";
import { lastCheckpoint, prunedThrough } from "./checkpoint.ts";
import { readIfThere, replaceFile } from "./files.ts";
import type { AuditKey } from "./key.ts";
import { auditLog } from "./tables.ts";

/** Where a log is, and the key that signs it. */
export interface AuditLog extends Pick<Store, "mode" | "db"> {
  auditKey: AuditKey;
}

const anchorSchema = z.object({ seq: z.int(), keyId: z.string().nullable(), mac: z.string() });

/** The newest entry that this machine has seen. A chain alone cannot show that its end was cut off. */
export type Anchor = z.output<typeof anchorSchema>;

/** A folder that moves from embedded to cluster mode meets another log. */
export const anchorFile = ({ mode }: Pick<AuditLog, "mode">, dataDir: string): string =>
  join(dataDir, `audit-${mode}.anchor`);

export async function readAnchor(file: string): Promise<Anchor | undefined> {
  const text = await readIfThere(file);
  const { data } = anchorSchema.safeParse(parseJson(text ?? ""));
  if (data || text === undefined) return data;
  throw new Error(`The audit anchor ${file} is unreadable. Restore it, or delete it to start a new one.`);
}

/** Whether the anchored entry is still in the log, or was pruned under a signature. */
export async function anchorHolds({ db, auditKey }: AuditLog, { seq, keyId, mac }: Anchor): Promise<boolean> {
  const [row] = await db.select().from(auditLog).where(eq(auditLog.seq, seq));
  if (row) return row.mac === mac && row.keyId === keyId;
  const checkpoint = await lastCheckpoint(db);
  if (!checkpoint || prunedThrough(checkpoint) < seq) return false;
  return keyId === null || (checkpoint.keyId !== null && isSignedWith(auditKey, checkpoint));
}

/** An anchor that no longer holds stays where it is, or new entries would cover up the cut. */
export async function advanceAnchor(log: AuditLog, file: string): Promise<void> {
  const anchor = await readAnchor(file);
  const last = await lastEntry(log.db);
  if (last?.mac === anchor?.mac) return;
  if (anchor && !(await anchorHolds(log, anchor))) {
    throw new Error(`Entry ${anchor.seq} of the audit log is gone or changed. Run dutyroom audit verify.`);
  }
  if (last && isSignedWith(log.auditKey, last)) await replaceFile(file, JSON.stringify(anchorSchema.parse(last)));
}
