import { advanceAnchor, anchorFile } from "../../core/audit/anchor.ts";
import { audit, SERVER } from "../../core/audit/audit.ts";
import { lastEntry } from "../../core/audit/chain.ts";
import { UNKEYED } from "../../core/audit/key.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { SECOND_MS } from "../../core/util/clock.ts";

const JOB = "audit:anchor";
const ANCHOR_EVERY_MS = 5 * SECOND_MS;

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
