import { sql } from "drizzle-orm";
import type { Runtime } from "../../core/runtime/runtime.ts";

/** One statement, so that work which passes from one table to the next is seen in one of them. */
export async function workUnderWay({ db, clock }: Runtime) {
  const { rows } = await db.execute(sql`
    select 'session ' || key as work from sessions where done_seq < last_seq
    union all select 'message to ' || chat from outbox where state = 'pending'
    union all select 'alerts from ' || source from alert_deliveries where state = 'pending'
    union all select 'result for ' || reader from errand_results
    union all select 'scheduled run ' || id from schedule_runs where state in ('starting', 'publishing')
    union all select 'checks for ' || reader from check_batches
      where state = 'checked' or (state = 'waiting' and (reader <> 'playbooks:rechecks' or due_at <= ${clock.now()}))`);
  return rows.map(({ work }) => work);
}
