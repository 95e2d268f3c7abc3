import { and, asc, eq, inArray, sql } from "drizzle-orm";
import { SECOND_MS } from "../../core/clock.ts";
import type { Db } from "../../core/db/store.ts";
import { isStoreUnavailable } from "../../core/db/unavailable.ts";
import { describeError } from "../../core/errors.ts";
import { withTrace } from "../../core/log.ts";
import { isDeadlock, type Runtime, transact } from "../../core/runtime.ts";
import type { OpsConfig } from "../config.ts";
import { ingest } from "../incidents/ingest.ts";
import type { Alert } from "./alert.ts";
import { alertDeliveries } from "./tables.ts";
import { NO_SOURCE } from "./wake.ts";

export const DELIVERIES_JOB = "alerts";

/** A request or an incident with no more than this is about something in particular, and is not part of a flood. */
export const FEW_ALERTS = 10;

/** Large enough to keep up with a flood, small enough that an urgent delivery is soon next. */
const ALERTS_PER_BATCH = 2000;
const DELIVERIES_PER_BATCH = 200;
const INGEST_LOCK = 0x64757479;

const isPending = eq(alertDeliveries.state, "pending");

/** Turns stored deliveries into incidents. It runs in the gateway, so pages survive dead workers. */
export function handleDeliveries(runtime: Runtime, config: OpsConfig): void {
  const { db, log, redact, background } = runtime;
  const sources = [...Object.keys(config.alert_sources), NO_SOURCE];

  async function handle(ids: number[]): Promise<void> {
    const these = and(inArray(alertDeliveries.id, ids), isPending);
    try {
      await transact(runtime, async (tx) => {
        // Two gateways can overlap for a moment, and must not both open an incident for one alert.
        await tx.execute(sql`select pg_advisory_xact_lock(${sql.raw(String(INGEST_LOCK))})`);
        const won = await tx.update(alertDeliveries).set({ state: "handled" }).where(these).returning();
        const batch = won.map(({ id, source, content }) => ({ id, source, alerts: JSON.parse(content) as Alert[] }));
        await ingest(
          tx,
          config,
          batch.sort((a, b) => a.id - b.id),
        );
      });
    } catch (err) {
      // Neither is the fault of the delivery, which stays pending for the next round.
      if (isStoreUnavailable(err) || isDeadlock(err)) throw err;
      if (ids.length > 1) {
        for (const id of ids) await handle([id]);
        return;
      }
      log.error({ err, deliveryId: ids[0] }, "Could not handle an alert delivery; it is kept as failed");
      await db
        .update(alertDeliveries)
        .set({ state: "failed", error: redact(describeError(err)) })
        .where(these);
    }
  }

  background.add({
    name: DELIVERIES_JOB,
    everyMs: SECOND_MS,
    // A gateway that only takes test alerts must not keep the job from one that takes real ones.
    exclusive: sources.length > 1,
    async run() {
      const batch = await nextBatch(db, sources);
      if (batch[0]) await withTrace(batch[0].traceId, () => handle(batch.map(({ id }) => id)));
      return batch.length > 0;
    },
  });
}

/** In the order received, but for urgent ones passing a backlog. One that ends an alert goes alone, so both are told. */
async function nextBatch(db: Db, sources: string[]) {
  const { id, alertCount, onlyFiring, urgent, traceId } = alertDeliveries;
  const waiting = db.select({ id, alertCount, onlyFiring, urgent, traceId }).from(alertDeliveries);
  const ours = and(isPending, inArray(alertDeliveries.source, sources));
  const oldest = await waiting.where(ours).orderBy(asc(id)).limit(DELIVERIES_PER_BATCH);

  const batch: typeof oldest = [];
  let alerts = 0;
  for (const delivery of oldest) {
    alerts += delivery.alertCount;
    if (batch.length > 0 && (!delivery.onlyFiring || !batch[0]?.onlyFiring || alerts > ALERTS_PER_BATCH)) break;
    batch.push(delivery);
  }
  const backlog = oldest.reduce((sum, delivery) => sum + delivery.alertCount, 0);
  if (backlog <= ALERTS_PER_BATCH) return batch;
  const passing = await db
    .select({ id, traceId })
    .from(alertDeliveries)
    .where(and(ours, eq(urgent, true)))
    .orderBy(asc(id))
    .limit(DELIVERIES_PER_BATCH);
  return passing.length > 0 ? passing : batch;
}
