import { rm } from "node:fs/promises";
import { anchorFile, anchorHolds, readAnchor } from "../audit/anchor.ts";
import { audit, SERVER } from "../audit/audit.ts";
import { KEY_GIVEN, KEY_MISSING, lastEntry, RESTORED } from "../audit/chain.ts";
import type { Db } from "../db/store.ts";
import { type Runtime, type Tx, transact } from "../runtime/runtime.ts";
import { forgetLeases } from "../sessions/sessions.ts";
import { restores } from "./tables.ts";
import { lowerWaitingRuns, type UnderWay, underWayIn } from "./under-way.ts";

/** The id of the key that the audit log waits for. */
export const awaitedKeyId = async (db: Db): Promise<string | undefined> =>
  (await db.select().from(restores))[0]?.keyId ?? undefined;

/** The id of the key that the audit log goes on with, unless a restore has the say. */
export const usualKeyId = async (db: Db): Promise<string | undefined> =>
  ((await db.$count(restores)) === 0 && (await lastEntry(db))?.keyId) || undefined;

export const awaitsKey = (keyId: string | null): string =>
  `The audit log is signed with key ${keyId}, and goes on unkeyed until it has that key. Put the old audit.key in the data folder, or set DUTYROOM_AUDIT_KEY to the old key for good, and start Dutyroom again. If the key is lost, take a backup and restore it with --lost-key.`;

/** An embedded log whose key has gone waits for it as a restored one does. Paging goes on, and no new key is made. */
export async function awaitMissingKey(runtime: Runtime): Promise<void> {
  const keyId = runtime.mode === "embedded" && !runtime.auditKey.id && (await usualKeyId(runtime.db));
  if (!keyId) return;
  await transact(runtime, async (tx) => {
    await tx.insert(restores).values({ backupAt: tx.now, isVoided: true, keyId });
    await audit(tx, { actor: SERVER, action: KEY_MISSING, details: { keyId } });
  });
}

/**
 * Every process calls it before it takes any work. It is no part of the restore itself, which may run without the
 * server's channels or its audit key.
 */
export async function takeUpRestore(
  runtime: Runtime,
  dataDir: string,
  voidWork: (tx: Tx, underWay: UnderWay) => Promise<void>,
): Promise<void> {
  const { db, auditKey, log } = runtime;
  if ((await db.$count(restores)) === 0) return;
  const file = anchorFile(runtime, dataDir);
  const anchor = await readAnchor(file);
  // A machine that has run without the key has no keyed anchor. So here, unkeyed entries at the end are not ours.
  const hasRunKeyed = anchor?.keyId && (await anchorHolds(runtime, anchor));

  await transact(runtime, async (tx) => {
    const [restore] = await tx.select().from(restores).for("update");
    if (!restore) return;
    const { backupAt, isVoided, keyId } = restore;
    const lacksKey = keyId && keyId !== auditKey.id;
    if (lacksKey) {
      log.error(awaitsKey(keyId));
      if (hasRunKeyed) await rm(file, { force: true });
    } else if (keyId && !hasRunKeyed && (await lastEntry(tx))?.keyId === null) {
      await audit(tx, { actor: SERVER, action: KEY_GIVEN, details: {} });
    }
    if (!isVoided) {
      const underWay = await underWayIn(tx);
      const details = { backupAt, requests: underWay.requests.map(({ id }) => id), calls: underWay.calls.length };
      await audit(tx, { actor: SERVER, action: RESTORED, details });
      await voidWork(tx, underWay);
      await lowerWaitingRuns(tx);
      await forgetLeases(tx);
    }
    await (lacksKey ? tx.update(restores).set({ isVoided: true }) : tx.delete(restores));
  });
}
