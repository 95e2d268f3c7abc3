import { asc, gt, sql } from "drizzle-orm";
import type { Db } from "../../../core/db/store.ts";
import { events } from "../../../core/mirror/tables.ts";
import type { Job } from "../../../core/runtime/background.ts";
import { type Runtime, type Tx, transact } from "../../../core/runtime/runtime.ts";
import { searchCounters } from "../../../core/search/tables.ts";
import { describeRecord, recordsOf } from "../../../ops/diagnosis/history/record.ts";
import { keyOf } from "../../../ops/incidents/incidents.ts";
import { addEntries, EVERYONE, removeEntries } from "../../search/entries.ts";
import { entriesOf, indexedUpTo, MIRROR_CURSOR, readEvents } from "./messages.ts";

export const INDEX_JOB = "search:index";

/** Small enough that embedded mode's one connection is soon free again. */
const BATCH = 300;

/** Follows the mirror, so that taking in and answering a message cost nothing more. */
export const indexTheMirror = (runtime: Runtime): Job => ({
  name: INDEX_JOB,
  role: "gateway",
  when: sql`(select max(${events.seq}) from ${events}) > ${indexedUpTo}`,
  exclusive: true,
  run: () => indexBatch(runtime),
});

async function indexBatch(runtime: Runtime): Promise<boolean> {
  const rows = await readEvents(runtime.db, gt(events.seq, indexedUpTo), asc(events.seq), BATCH);
  const [first, last] = [rows[0]?.seq, rows.at(-1)?.seq];
  if (!first || !last) return false;
  await transact(runtime, async (tx) => {
    if (!(await advance(tx, first, last))) return;
    await addEntries(tx, "message", rows.flatMap(entriesOf));
    await indexIncidents(tx, [...new Set(rows.flatMap(({ touchedIncident }) => touchedIncident ?? []))]);
  });
  return rows.length === BATCH;
}

/** False when another process has taken these events. */
async function advance(db: Db, first: number, last: number): Promise<boolean> {
  const moved = await db
    .insert(searchCounters)
    .values({ name: MIRROR_CURSOR, value: last })
    .onConflictDoUpdate({
      target: searchCounters.name,
      set: { value: last },
      setWhere: sql`${searchCounters.value} < ${first}`,
    })
    .returning();
  return moved.length > 0;
}

async function indexIncidents(tx: Tx, ids: number[]): Promise<void> {
  const entries = (await recordsOf(tx, ids)).map((record) => {
    const { id, title, sessionId, openedAt } = record.incident;
    const text = tx.redact(describeRecord(record));
    return { source: keyOf({ id }), title, text, at: openedAt, sessionId, incident: id, tags: [EVERYONE] };
  });
  await removeEntries(
    tx,
    entries.map(({ source }) => source),
  );
  await addEntries(tx, "incident", entries);
}
