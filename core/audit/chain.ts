import { createHash } from "node:crypto";
import { desc, sql } from "drizzle-orm";
import type { Db } from "../db/store.ts";
import { chunked } from "../util/collections.ts";
import { sortKeys } from "../util/json.ts";
import { clip } from "../util/text.ts";
import type { AuditEntry, AuditedTx } from "./audit.ts";
import { type AuditKey, auditKeyOf, SET_A_KEY, storedSecret } from "./key.ts";
import { type AuditRow, auditLog } from "./tables.ts";

const LARGEST_DETAIL_BYTES = 16 * 1024;
const START_KEPT = 500;
const ROWS_PER_INSERT = 1000;

export const RESTORED = "backup.restored";
export const KEY_MISSING = "audit.key_missing";
/** The only entries with which a keyed log may go on unkeyed. */
export const mayDropKey = (action?: string): boolean => action === RESTORED || action === KEY_MISSING;
/** Keyed again, it vouches for the unkeyed entries just before it. */
export const KEY_GIVEN = "audit.key_given";

/** jsonb reorders keys, so what is signed has them in an order of our own. */
const canonical = (value: unknown): string => JSON.stringify(value, sortKeys);

const macOf = (key: AuditKey, { seq, keyId, previous, entry }: Omit<AuditRow, "mac">): string =>
  key.sign(canonical([seq, keyId, previous, entry]));

export const isSignedWith = (key: AuditKey, row: AuditRow): boolean =>
  row.keyId === key.id && row.mac === macOf(key, row);

/** Stands for a text that is too large to keep, and still proves what it was. */
export const digestOf = (text: string) => ({
  sha256: createHash("sha256").update(text).digest("hex"),
  bytes: Buffer.byteLength(text),
  start: clip(text, START_KEPT),
});

function storable(tx: AuditedTx, { actor: { id, name, role }, ...rest }: AuditEntry): AuditRow["entry"] {
  const whole = { ...rest, actor: { id, name, role }, at: tx.now };
  // Through JSON first, since the redactor does not look inside instances of classes.
  const entry: AuditRow["entry"] = tx.redact(JSON.parse(JSON.stringify(whole)));
  const details = Object.entries(entry.details).map(([detail, value]) => {
    const json = canonical(value);
    return [detail, Buffer.byteLength(json) > LARGEST_DETAIL_BYTES ? digestOf(json) : value];
  });
  return { ...entry, details: Object.fromEntries(details) };
}

export async function lastEntry(db: Db): Promise<AuditRow | undefined> {
  const [last] = await db.select().from(auditLog).orderBy(desc(auditLog.seq)).limit(1);
  return last;
}

/** A cluster makes no key, but uses the data folder's if the log came from embedded mode and is signed with it. */
export async function inheritedSecret(db: Db, dataDir: string): Promise<string | undefined> {
  const secret = await storedSecret(dataDir);
  return secret && (await lastEntry(db))?.keyId === auditKeyOf(secret).id ? secret : undefined;
}

/** Only the mirror's lock may be taken after the chain's, so that whoever holds it cannot deadlock. */
export async function extendChain(tx: AuditedTx, key: AuditKey): Promise<void> {
  if (tx.audited.length === 0) return;
  const entries = tx.audited.map((entry) => storable(tx, entry));
  await tx.execute(sql`select pg_advisory_xact_lock(hashtext('dutyroom audit log'))`);
  let last = await lastEntry(tx);
  // Any other unkeyed entry after a keyed one could never be told from a forgery.
  if (last?.keyId && !key.id && !mayDropKey(entries[0]?.action))
    throw new Error(`The audit log is keyed, but this process has no key. ${SET_A_KEY}`);
  const rows = entries.map((entry) => {
    const unsigned = { seq: (last?.seq ?? 0) + 1, keyId: key.id, previous: last?.mac ?? "", entry };
    last = { ...unsigned, mac: macOf(key, unsigned) };
    return last;
  });
  for (const some of chunked(rows, ROWS_PER_INSERT)) await tx.insert(auditLog).values(some);
}
