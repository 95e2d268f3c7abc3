import { sql } from "drizzle-orm";
import type { Db } from "../../core/db/store.ts";
import { events } from "../../core/mirror/tables.ts";

const BATCH = 2000;

/**
 * Numbers the events that have committed. Row ids cannot order the mirror: a slow transaction commits a low id after
 * readers have moved past it. Should two sequencers overlap, the unique index on `seq` fails one and nothing is doubled.
 * Returns true when more may be waiting.
 */
export async function sequenceEvents(db: Db): Promise<boolean> {
  const numbered = await db
    .update(events)
    .set({ seq: sql`(select coalesce(max(seq), 0) from events where seq is not null) + waiting.place` })
    .from(
      sql`(select id, row_number() over (order by id) as place
           from (select id from events where seq is null order by id limit ${BATCH}) oldest) waiting`,
    )
    .where(sql`${events.id} = waiting.id and ${events.seq} is null`)
    .returning({ id: events.id });
  return numbered.length === BATCH;
}
