import { randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { and, eq, gt, inArray, lt, sql, TransactionRollbackError } from "drizzle-orm";
import { mayPass } from "../../core/db/unavailable.ts";
import { backlogOf } from "../../core/metrics/backlog.ts";
import type { Scrape } from "../../core/metrics/feature-metrics.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { HOUR_MS, later, SECOND_MS } from "../../core/util/clock.ts";
import { alertDeliveries } from "./tables.ts";

const { id, state, receivedAt } = alertDeliveries;
const isPending = eq(state, "pending");

export async function readAlertQueue({ db, now, gauge, queue }: Scrape): Promise<void> {
  await queue({ queue: "alerts" }, { table: alertDeliveries, waiting: isPending, since: receivedAt, order: [id] });
  const isUnused = and(inArray(state, ["unreadable", "failed"]), gt(receivedAt, later(now, -HOUR_MS)));
  const unused = await backlogOf(db, { table: alertDeliveries, waiting: isUnused, since: receivedAt }, now);
  gauge("alert_requests_unused", "Requests of the last hour that could not be read or handled").set(unused.depth);
}

export async function alertsHealth({ db, disabled }: Runtime, stuckBefore: Date) {
  const waited = await db.$count(alertDeliveries, and(isPending, lt(receivedAt, stuckBefore)));
  return [
    disabled.some(({ section }) => section === "alert_sources") &&
      "An alert source is disabled, for want of its secret.",
    waited > 0 && "Stored alerts have waited for over a minute.",
  ];
}

const ANSWER_WITHIN_MS = 3 * SECOND_MS;

/** Stores an alert as intake would, and takes it back. */
export function problemWithDatabase({ db, mode, clock, log }: Runtime): Promise<string | undefined> {
  const tried = db
    .transaction(async (tx) => {
      const probe = { source: "", content: "[]", traceId: "", receivedAt: clock.now() };
      await tx
        .insert(alertDeliveries)
        .overridingSystemValue()
        .values({ ...probe, id: -randomInt(1, 2 ** 31), state: "handled" });
      // A row may still fit into a table's last page. A new table needs room on the server's disk.
      if (mode === "cluster") {
        await tx.execute(sql`create temporary table probe as select 1`).catch((error) => {
          if (mayPass(error)) throw error;
        });
      }
      return tx.rollback();
    })
    .catch((err) => {
      if (err instanceof TransactionRollbackError) return undefined;
      log.warn({ err }, "The database does not take writes");
      return "The database does not take writes. The log has the reason.";
    });
  return Promise.race([tried, sleep(ANSWER_WITHIN_MS, "The database does not answer.", { ref: false })]);
}
