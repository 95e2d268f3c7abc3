import { and, eq, inArray, type SQL } from "drizzle-orm";
import type { Way } from "../../core/chat/ways.ts";
import type { Db } from "../../core/db/store.ts";
import { MAY_HAVE_GONE } from "../../core/outbox/reach.ts";
import { type Delivery, isUnsentSummons, outbox, type Summoned } from "../../core/outbox/tables.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { recordEnding } from "../outbox/deliveries.ts";

export type Queued = Delivery & { way: Way; summoned: Summoned };

/** Summonses that go as one. */
export type Bundle = [Queued, ...Queued[]];

const isQueued = (row: Delivery): row is Queued => row.way !== null && row.summoned !== null;

const select = (db: Db, which: SQL | undefined) => db.select().from(outbox).where(which).orderBy(outbox.position);

export const isAmong = (rows: Delivery[]): SQL =>
  inArray(
    outbox.id,
    rows.map(({ id }) => id),
  );

export const unsentSummonses = async (db: Db): Promise<Queued[]> =>
  (await select(db, isUnsentSummons)).filter(isQueued);

/** Those of `rows` that nobody has sent or withdrawn meanwhile. */
export const lockUnsent = async (tx: Tx, rows: Queued[]): Promise<Queued[]> =>
  (await select(tx, and(isUnsentSummons, isAmong(rows))).for("update")).filter(isQueued);

export const summonsesIn = async (db: Db, attemptId: string): Promise<Queued[]> =>
  (await select(db, eq(outbox.attemptId, attemptId))).filter(isQueued);

export async function endSummonses(tx: Tx, which: SQL, ending: Pick<Delivery, "state" | "error">): Promise<void> {
  for (const row of await tx.update(outbox).set(ending).where(which).returning()) recordEnding(tx, row, ending);
}

/** What a backup caught unsent may have been made by the old installation afterwards. Escalations pass on from it. */
export const voidUnsentSummonses = (tx: Tx): Promise<void> =>
  endSummonses(tx, isUnsentSummons, { state: "unknown", error: MAY_HAVE_GONE });
