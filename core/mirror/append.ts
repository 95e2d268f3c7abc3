import { sql } from "drizzle-orm";
import { takeRowLocks, typesOf, write } from "../db/batched.ts";
import type { Db } from "../db/store.ts";
import { events } from "./tables.ts";

const appendEvent = write({ types: typesOf(events, ["sessionId", "traceId", "at", "event"]) }, (given) => ({
  mirrored: sql`
    insert into ${events} (seq, session_id, trace_id, at, event)
    select (select lock_mirror_end()) + ${given.place}, ${given.sessionId}, ${given.traceId}, ${given.at}, ${given.event}
    from ${given.rows}`,
}));

/**
 * Numbers the events as they are written. `lock_mirror_end` holds the end of the mirror until the commit, so they
 * commit in the order of their numbers, and a rollback leaves no gap. This must be the transaction's last step: the
 * commit then travels with it, and whoever holds the lock waits for no other.
 */
export function appendToMirror(tx: Db, recorded: Omit<typeof events.$inferInsert, "seq">[]): Promise<unknown> {
  takeRowLocks(tx);
  return Promise.all(recorded.map((event) => appendEvent(tx, event)));
}
