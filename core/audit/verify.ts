import { asc, gt } from "drizzle-orm";
import type { Db } from "../db/store.ts";
import { type AuditLog, anchorFile, anchorHolds, readAnchor } from "./anchor.ts";
import { isSignedWith, KEY_GIVEN, mayDropKey } from "./chain.ts";
import { lastCheckpoint, prunedThrough } from "./checkpoint.ts";
import { type AuditKey, auditKeyOf, UNKEYED } from "./key.ts";
import { type AuditRow, auditLog } from "./tables.ts";

const PAGE = 1000;
const NO_KEY = auditKeyOf(undefined);

interface Problem {
  kind: "altered" | "missing" | "cut_off" | "unkeyed" | "wrong_key";
  seq: number;
  message: string;
}

export interface Verdict {
  ok: boolean;
  /** How many entries were found as they were written. */
  verified: number;
  problem?: Problem;
  /** What a good result does not prove. */
  warnings: string[];
}

async function* entriesAfter(db: Db, seq: number): AsyncGenerator<AuditRow> {
  for (let after: number | undefined = seq; after !== undefined; ) {
    const rows: AuditRow[] = await db
      .select()
      .from(auditLog)
      .where(gt(auditLog.seq, after))
      .orderBy(asc(auditLog.seq))
      .limit(PAGE);
    yield* rows;
    after = rows[PAGE - 1]?.seq;
  }
}

const forged = (seq: number): Problem => ({
  kind: "unkeyed",
  seq,
  message: `Entry ${seq} is unkeyed but follows keyed ones, so it is forged.`,
});

function damageAt(seq: number, row: AuditRow, before: AuditRow | undefined, key: AuditKey): Problem | undefined {
  if (row.seq !== seq) return { kind: "missing", seq, message: `Entry ${seq} is missing.` };
  if (before?.keyId && !row.keyId && !mayDropKey(row.entry.action)) return forged(seq);
  const signer = [key, NO_KEY].find(({ id }) => id === row.keyId);
  if (signer && !isSignedWith(signer, row)) return { kind: "altered", seq, message: `Entry ${seq} was altered.` };
  if (before && row.previous !== before.mac) {
    const message = `Entry ${before.seq} was altered: it is not the one that entry ${seq} followed.`;
    return { kind: "altered", seq: before.seq, message };
  }
  return undefined;
}

/** Goes on past entries under another key, so that they hide no damage to the rest. */
async function walk({ db, auditKey }: AuditLog, start: number) {
  let verified = 0;
  let [last, lastUnkeyed, firstKeyed, firstForeign]: (AuditRow | undefined)[] = [];
  let damage: Problem | undefined;
  /** The first of the unkeyed entries that follow ours, until one of ours vouches for them. */
  let unvouched: number | undefined;
  const vouched: { from: number; through: number }[] = [];
  for await (const row of entriesAfter(db, start)) {
    damage = damageAt((last?.seq ?? start) + 1, row, last, auditKey);
    if (damage) break;
    if (!row.keyId && last?.keyId && last.keyId === auditKey.id) unvouched = row.seq;
    if (row.keyId && unvouched) {
      if (row.keyId !== auditKey.id || row.entry.action !== KEY_GIVEN) break;
      vouched.push({ from: unvouched, through: row.seq - 1 });
      unvouched = undefined;
    }
    last = row;
    if (row.keyId && row.keyId !== auditKey.id) firstForeign ??= row;
    else verified++;
    if (!row.keyId && !firstKeyed && !firstForeign) lastUnkeyed = row;
    else if (row.keyId && row.keyId === auditKey.id) firstKeyed ??= row;
  }
  if (unvouched) damage ??= forged(unvouched);
  return { verified, damage, end: last?.seq ?? start, lastUnkeyed, firstKeyed, firstForeign, vouched };
}

function wrongKey({ seq, keyId }: AuditRow, key: AuditKey, fitsOthers: boolean): Problem {
  const ours = key.id ? `this process has key ${key.id}` : "this process has no key";
  const meaning = fitsOthers
    ? "Other entries fit our key: the key was changed, a process has a different one, or the entry is forged."
    : "No entry fits, so the key is probably wrong. Verify again with the key that the log was written with.";
  return { kind: "wrong_key", seq, message: `Entry ${seq} is signed with key ${keyId}, but ${ours}. ${meaning}` };
}

export async function verifyAudit(log: AuditLog, dataDir: string): Promise<Verdict> {
  const { auditKey } = log;
  const file = anchorFile(log, dataDir);
  const anchor = await readAnchor(file);
  const start = prunedThrough(await lastCheckpoint(log.db));
  const { verified, damage, end, lastUnkeyed, firstKeyed, firstForeign, vouched } = await walk(log, start);
  // Retention may have taken entries from under the walk.
  if (damage && prunedThrough(await lastCheckpoint(log.db)) > start) return verifyAudit(log, dataDir);

  let problem = damage;
  if (!problem && anchor && !(await anchorHolds(log, anchor))) {
    const seq = Math.min(end + 1, anchor.seq);
    const what =
      end < anchor.seq
        ? `Entries ${seq} to ${anchor.seq} are missing from the end.`
        : `Entry ${seq} is not the one that this machine saw: the log was cut or rewritten at or before it.`;
    problem = { kind: "cut_off", seq, message: `${what} If you restored a backup, delete ${file}.` };
  }
  problem ??= firstForeign && wrongKey(firstForeign, auditKey, firstKeyed !== undefined);
  if (auditKey.id && lastUnkeyed && !firstKeyed && anchor?.mac !== lastUnkeyed.mac) {
    const message =
      "A key is set but no entry is signed with it, so the whole log may be forged. If the key is new, start the server with it first.";
    problem ??= { kind: "unkeyed", seq: start + 1, message };
  }

  const warnings = [
    !auditKey.id && UNKEYED,
    auditKey.id &&
      lastUnkeyed &&
      `Entries ${start + 1} to ${lastUnkeyed.seq} are unkeyed, and could be rewritten until ${firstKeyed?.entry.at ?? "now"}. If you had set a key before then, they are forged.`,
    ...vouched.map(
      ({ from, through }) =>
        `Entries ${from} to ${through} were written after a restore or a loss of the key, and were unkeyed until it was given. If neither happened then, they are forged.`,
    ),
    !anchor && "This data folder has no anchor yet, so entries cut off the end would not show.",
    start > 0 && `Entries up to ${start} were pruned.`,
  ];
  return { ok: !problem, verified, problem, warnings: warnings.flatMap((warning) => warning || []) };
}
