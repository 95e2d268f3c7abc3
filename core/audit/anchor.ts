import { join } from "node:path";
import { eq } from "drizzle-orm";
import { z } from "zod";
import { type Runtime, transact } from "../runtime/runtime.ts";
import { SECOND_MS } from "../util/clock.ts";
import { audit, SERVER } from "./audit.ts";
import { isSignedWith, lastEntry } from "./chain.ts";
import { lastCheckpoint, prunedThrough } from "./checkpoint.ts";
import { readIfThere, replaceFile } from "./files.ts";
import { UNKEYED } from "./key.ts";
import { auditLog } from "./tables.ts";

const JOB = "audit:anchor";
const ANCHOR_EVERY_MS = 5 * SECOND_MS;

const anchorSchema = z.object({ seq: z.int(), keyId: z.string().nullable(), mac: z.string() });

/** The newest entry that this machine has seen. A chain alone cannot show that its end was cut off. */
export type Anchor = z.output<typeof anchorSchema>;

/** A folder that moves from embedded to cluster mode meets another log. */
export const anchorFile = ({ mode }: Pick<Runtime, "mode">, dataDir: string): string =>
  join(dataDir, `audit-${mode}.anchor`);

export async function readAnchor(file: string): Promise<Anchor | undefined> {
  const text = await readIfThere(file);
  try {
    return text === undefined ? undefined : anchorSchema.parse(JSON.parse(text));
  } catch {
    throw new Error(`The audit anchor ${file} is unreadable. Restore it, or delete it to start a new one.`);
  }
}

/** Whether the anchored entry is still in the log, or was pruned under a signature. */
export async function anchorHolds({ db, auditKey }: Runtime, { seq, keyId, mac }: Anchor): Promise<boolean> {
  const [row] = await db.select().from(auditLog).where(eq(auditLog.seq, seq));
  if (row) return row.mac === mac && row.keyId === keyId;
  const checkpoint = await lastCheckpoint(db);
  if (!checkpoint || prunedThrough(checkpoint) < seq) return false;
  return keyId === null || (checkpoint.keyId !== null && isSignedWith(auditKey, checkpoint));
}

/** An anchor that no longer holds stays where it is, or new entries would cover up the cut. */
async function advanceAnchor(runtime: Runtime, file: string): Promise<void> {
  const anchor = await readAnchor(file);
  const last = await lastEntry(runtime.db);
  if (last?.mac === anchor?.mac) return;
  if (anchor && !(await anchorHolds(runtime, anchor))) {
    throw new Error(`Entry ${anchor.seq} of the audit log is gone or changed. Run dutyroom audit verify.`);
  }
  if (last && isSignedWith(runtime.auditKey, last)) await replaceFile(file, JSON.stringify(anchorSchema.parse(last)));
}

/** Keeps the anchor near the log's end. The returned function moves it one last time. */
export async function watchAuditLog(runtime: Runtime, dataDir: string): Promise<() => Promise<void>> {
  const { db, auditKey, background, log } = runtime;
  if (!auditKey.id) log.warn(UNKEYED);
  else if ((await lastEntry(db))?.keyId === null) {
    // From this entry on, the unkeyed ones before it cannot change either.
    await transact(runtime, (tx) => audit(tx, { actor: SERVER, action: "audit.keyed", details: {} }));
  }
  const file = anchorFile(runtime, dataDir);
  background.add({ name: JOB, everyMs: ANCHOR_EVERY_MS, run: () => advanceAnchor(runtime, file) });
  return () => background.finish(JOB);
}
