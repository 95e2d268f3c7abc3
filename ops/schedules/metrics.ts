import { count, lte, sql } from "drizzle-orm";
import { theRow } from "../../core/db/rows.ts";
import type { FeatureMetrics } from "../../core/metrics/feature-metrics.ts";
import { ENDINGS, schedules } from "./tables.ts";
export const scheduleMetrics: FeatureMetrics = {
  count({ counter }, { telemetry }) {
    const runs = counter("schedule_runs", "Scheduled runs that ended", "ending");
    for (const ending of ENDINGS) runs.inc({ ending }, 0);
    telemetry.on("committed", (commit) => {
      for (const { event } of commit) {
        if (event.type !== "record.changed" || event.kind !== "schedule") continue;
        const ending = ENDINGS.find((each) => event.change === `run.${each}`);
        if (ending) runs.inc({ ending });
      }
    });
  },

  async read({ db, now, gauge, queue }) {
    const { paused, failures, nextRunAt } = schedules;
    await queue({ queue: "schedules" }, { table: schedules, waiting: lte(nextRunAt, now), since: nextRunAt });
    const sizes = await db
      .select({
        ok: count(sql`case when ${paused} is null and ${failures} = 0 then 1 end`),
        failing: count(sql`case when ${paused} is null and ${failures} > 0 then 1 end`),
        paused: count(paused),
      })
      .from(schedules);
    const byState = gauge("schedules", "Schedules; a failing one failed its last run", "state");
    for (const [state, size] of Object.entries(theRow(sizes))) byState.set({ state }, size);
  },
};
