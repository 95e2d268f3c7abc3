import { and, asc, desc, eq, gt, inArray, isNull, lte, or, sql } from "drizzle-orm";
import type { Db } from "../../core/db/store.ts";
import { isStoreUnavailable, mayPass } from "../../core/db/unavailable.ts";
import { finds, type Job } from "../../core/runtime/background.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import { backoffMs, later, SECOND_MS } from "../../core/util/clock.ts";
import { describeError } from "../../core/util/errors.ts";
import { withTrace } from "../../core/util/log.ts";
import { type Alert, FEW_ALERTS } from "../alerts/alert.ts";
import { sourcesIn } from "../alerts/monitored.ts";
import { DELIVERIES_JOB } from "../alerts/store.ts";
import { alertDeliveries } from "../alerts/tables.ts";
import { UNREAD_JOB } from "../alerts/unread/notify.ts";
import { NO_SOURCE } from "../alerts/wake.ts";
import type { Delivered, IngestConfig } from "./hearing.ts";
import { lockIngest } from "./holds.ts";
import { ingest } from "./ingest.ts";
import { presentNameOf } from "./renamed-sources.ts";

/** Large enough to keep up with a flood, small enough that an urgent delivery is soon next. */
const ALERTS_PER_BATCH = 2000;
const DELIVERIES_PER_BATCH = 200;
/** While gateways are restarted one by one, a newer one may have a source that this one does not. */
const ORPHANED_AFTER_MS = 15 * SECOND_MS;

const LONGEST_RETRY_MS = 30 * SECOND_MS;

interface Handler {
  sources: string[];
  /** What came before this under another name is from an older config, and must not wait for its own recovery to pass it. */
  startedAt: Date;
}

const isPending = eq(alertDeliveries.state, "pending");

/**
 * In the order received, but for small ones passing a backlog, critical first. One that ends an alert goes alone, so
 * that both are told. `isBehind` says that a delivery is taking several turns.
 */
async function nextBatch(db: Db, { sources, startedAt }: Handler, now: Date, isBehind: boolean) {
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

/** Of a delivery that has shown itself to touch more incidents than one turn takes. */
const ALERTS_PER_LATER_TURN = 200;

const among = (ids: number[]) => and(inArray(alertDeliveries.id, ids), isPending);

/** Turns stored deliveries into incidents. It runs in the gateway, so pages survive dead workers. */
export function handleDeliveries(runtime: Runtime, config: IngestConfig): Job {
  const { db, clock } = runtime;
  const sources = [...sourcesIn(config), NO_SOURCE];
  const startedAt = clock.now();
  /** What is left of deliveries that take several turns. Lost in a crash, it only makes them start over. */
  const unfinished = new Map<number, Alert[]>();

  /** Returns what is left of each. */
  async function takeTurn(tx: Tx, ids: number[]): Promise<Map<number, Alert[]>> {
    await lockIngest(tx);
    const { id, source, alertCount, receivedAt } = alertDeliveries;
    const untouched = ids.filter((one) => !unfinished.has(one));
    const isNew = inArray(id, untouched);
    const content = sql<string>`case when ${isNew} then ${alertDeliveries.content} else '[]' end`;
    const rows = await tx
      .select({ id, source, alertCount, receivedAt, content })
      .from(alertDeliveries)
      .where(among(ids))
      .orderBy(asc(id));
    const batch = rows.map(
      ({ content, ...row }): Delivered => ({
        ...row,
        source: presentNameOf(runtime, config, row.source),
        alerts: unfinished.get(row.id)?.slice(0, ALERTS_PER_LATER_TURN) ?? JSON.parse(content),
      }),
    );
    const putOff = await ingest(tx, config, batch);
    const left = new Map<number, Alert[]>();
    for (const { id } of rows) {
      const alerts = [...(putOff.get(id) ?? []), ...(unfinished.get(id)?.slice(ALERTS_PER_LATER_TURN) ?? [])];
      if (alerts.length > 0) left.set(id, alerts);
    }
    const done = ids.filter((one) => !left.has(one));
    await tx.update(alertDeliveries).set({ state: "handled", error: null }).where(among(done));
    return left;
  }

  async function handle(ids: number[]): Promise<void> {
    try {
      const left = await transact(runtime, (tx) => takeTurn(tx, ids));
      for (const id of ids) unfinished.delete(id);
      for (const [id, alerts] of left) unfinished.set(id, alerts);
    } catch (err) {
      if (isStoreUnavailable(err)) throw err;
      if (ids.length === 1) await noteFailure(runtime, ids, err);
      else for (const id of ids) await handle([id]);
    }
  }

  return {
    name: DELIVERIES_JOB,
    role: "gateway",
    when: finds(db.select().from(alertDeliveries).where(isPending).orderBy(alertDeliveries.id).limit(1)),
    // A gateway that only takes test alerts must not keep the job from one that takes real ones.
    exclusive: sources.length > 1,
    async run() {
      const batch = await nextBatch(db, { sources, startedAt }, clock.now(), unfinished.size > 0);
      if (batch[0]) await withTrace(batch[0].traceId, () => handle(batch.map(({ id }) => id)));
      else unfinished.clear();
      return batch.length > 0;
    },
  };
}

/** A fault that may pass is tried again without end, while later deliveries go on. */
async function noteFailure({ db, bus, clock, log, redact }: Runtime, ids: number[], err: unknown): Promise<void> {
  const [failed] = await db.select({ attempts: alertDeliveries.attempts }).from(alertDeliveries).where(among(ids));
  const attempts = (failed?.attempts ?? 0) + 1;
  const state = mayPass(err) ? "pending" : "failed";
  const retryAt = later(clock.now(), backoffMs(attempts, SECOND_MS / 4, LONGEST_RETRY_MS));
  const outcome = state === "failed" ? "it is kept as failed" : "it will be tried again";
  log.error({ err, deliveryId: ids[0] }, `Could not handle an alert delivery; ${outcome}`);
  await db
    .update(alertDeliveries)
    .set({ state, attempts, retryAt, error: redact(describeError(err)) })
    .where(among(ids));
  bus.publish({ type: "nudge", job: UNREAD_JOB });
}

/** Returns false unless the delivery had failed. News that has been overtaken since changes nothing. */
export async function replayDelivery(tx: Tx, id: number): Promise<boolean> {
  const replayed = await tx
    .update(alertDeliveries)
    .set({ state: "pending", attempts: 0, retryAt: null })
    .where(and(eq(alertDeliveries.id, id), eq(alertDeliveries.state, "failed")))
    .returning({ id: alertDeliveries.id });
  tx.publish({ type: "nudge", job: DELIVERIES_JOB });
  return replayed.length > 0;
}
