import { sql } from "drizzle-orm";
import type { Runtime } from "../../core/runtime/runtime.ts";

/** One statement, so that work which passes from one table to the next is seen in one of them. */
export async function workUnderWay({ db, clock }: Runtime) {
  const { rows } = await db.execute(sql`
    select 'session ' || key as work from sessions where done_seq < last_seq
    union all select 'message to ' || chat from outbox where state = 'pending' and (way is null or due_at <= ${clock.now()})
    union all select way || ' to ' || person from summons_attempts where state = 'begun'
    union all select 'alerts from ' || source from alert_deliveries where state = 'pending'
    union all select 'rerouting #' || id from incidents where reroute_at <= ${clock.now()}
    union all select 'job ' || name from jobs where ended_at is null and (not is_delayed or due_at <= ${clock.now()})`);
  return rows.map(({ work }) => work);
}
