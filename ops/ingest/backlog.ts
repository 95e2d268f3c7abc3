import { and, asc, desc, eq, gt, inArray, isNull, lte, or } from "drizzle-orm";
import type { Db } from "../../core/db/store.ts";
import { later, SECOND_MS } from "../../core/util/clock.ts";
import { FEW_ALERTS } from "../alerts/alert.ts";
import { alertDeliveries } from "../alerts/tables.ts";

/** Large enough to keep up with a flood, small enough that an urgent delivery is soon next. */
const ALERTS_PER_BATCH = 2000;
const DELIVERIES_PER_BATCH = 200;
/** While gateways are restarted one by one, a newer one may have a source that this one does not. */
const ORPHANED_AFTER_MS = 15 * SECOND_MS;

export const LONGEST_RETRY_MS = 30 * SECOND_MS;

interface Handler {
  sources: string[];
  /** What came before this under another name is from an older config, and must not wait for its own recovery to pass it. */
  startedAt: Date;
}

export const isPending = eq(alertDeliveries.state, "pending");

/**
 * In the order received, but for small ones passing a backlog, critical first. One that ends an alert goes alone, so
 * that both are told. `isBehind` says that a delivery is taking several turns.
 */
export async function nextBatch(db: Db, { sources, startedAt }: Handler, now: Date, isBehind: boolean) {
  const { id, source, alertCount, onlyFiring, urgent, traceId, retryAt, receivedAt } = alertDeliveries;
  const waiting = () => db.select({ id, alertCount, onlyFiring, urgent, traceId }).from(alertDeliveries);
  const isDue = and(
    isPending,
    or(inArray(source, sources), lte(receivedAt, startedAt), lte(receivedAt, later(now, -ORPHANED_AFTER_MS))),
    // Further off than any retry, it is from before the clock was set back.
    or(isNull(retryAt), lte(retryAt, now), gt(retryAt, later(now, LONGEST_RETRY_MS))),
  );
  const oldest = await waiting().where(isDue).orderBy(asc(id)).limit(DELIVERIES_PER_BATCH);

  const batch: typeof oldest = [];
  let alerts = 0;
  for (const delivery of oldest) {
    alerts += delivery.alertCount;
    if (batch.length > 0 && (!delivery.onlyFiring || !batch[0]?.onlyFiring || alerts > ALERTS_PER_BATCH)) break;
    batch.push(delivery);
  }
  const backlog = oldest.reduce((sum, delivery) => sum + delivery.alertCount, 0);
  if (backlog <= ALERTS_PER_BATCH && !isBehind) return batch;
  const passing = await waiting()
    .where(and(isDue, or(eq(urgent, true), and(eq(onlyFiring, true), lte(alertCount, FEW_ALERTS)))))
    .orderBy(desc(urgent), asc(id))
    .limit(DELIVERIES_PER_BATCH);
  return passing.length > 0 ? passing : batch;
}
