import { and, asc, eq, lte, notInArray, sql } from "drizzle-orm";
import { askedThroughApi, type BatchResult, CHECKS_JOB } from "../../core/checks/batches.ts";
import { keepEvidence } from "../../core/checks/evidence.ts";
import { type Batch, checkBatches } from "../../core/checks/tables.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { type Tx, transact } from "../../core/runtime/runtime.ts";
import { type Session, sessionById } from "../../core/sessions/sessions.ts";
import { withSignal } from "../../core/util/abort.ts";
import { later, SECOND_MS } from "../../core/util/clock.ts";
import { newTraceId, withTrace } from "../../core/util/log.ts";
import type { FindAgent } from "../roster/roster.ts";
import type { Toolbox } from "../toolbox/toolbox.ts";
import { runChecks } from "./run-checks.ts";

/** Each batch is many queries, and a storm of alerts must not become one of queries. */
const BATCHES_AT_ONCE = 4;
const TAKEOVER_MARGIN_MS = 10 * SECOND_MS;

/** Makes the calls that code has asked for. The returned function stops it, and hands unfinished batches back. */
export function startCheckWorker(
  runtime: Runtime,
  findAgent: FindAgent,
  toolbox: Toolbox,
  visiting: boolean,
): () => Promise<void> {
  const { db, clock, log, background } = runtime;
  const running = new Map<number, Promise<void>>();
  const stopping = new AbortController();
  const isWaiting = eq(checkBatches.state, "waiting");

  async function claim(): Promise<Batch | undefined> {
    const now = clock.now();
    const isFree = and(isWaiting, lte(checkBatches.dueAt, now), notInArray(checkBatches.id, [...running.keys()]));
    const next = db
      .select({ id: checkBatches.id })
      .from(checkBatches)
      .where(and(isFree, visiting ? askedThroughApi : undefined))
      .orderBy(asc(checkBatches.id))
      .limit(1)
      .for("update", { skipLocked: true });
    const deadline = sql`(${checkBatches.request}->>'deadlineMs')::float * interval '1 millisecond'`;
    const [batch] = await db
      .update(checkBatches)
      .set({ dueAt: sql`${later(now, TAKEOVER_MARGIN_MS).toISOString()}::timestamptz + ${deadline}` })
      // With `in`, Postgres may run the subquery for each row, and so claim batches that nobody works on.
      .where(and(eq(checkBatches.id, next), isFree))
      .returning();
    return batch;
  }

  async function work(batch: Batch): Promise<void> {
    const session = await sessionById(db, batch.sessionId);
    const result = await withSignal([stopping.signal], (signal) =>
      runChecks(findAgent, toolbox, session, batch.request, signal),
    );
    if (!stopping.signal.aborted) return transact(runtime, (tx) => handIn(tx, batch, session, result));
    await db.update(checkBatches).set({ dueAt: clock.now() }).where(eq(checkBatches.id, batch.id));
  }

  background.add({
    name: CHECKS_JOB,
    everyMs: SECOND_MS,
    async run() {
      const batch = running.size < BATCHES_AT_ONCE && !stopping.signal.aborted && (await claim());
      if (!batch) return false;
      const done = withTrace(newTraceId(), () => work(batch))
        .catch((err) => log.error({ err, batch: batch.id }, "Could not finish some checks; they will be run again"))
        .finally(() => {
          running.delete(batch.id);
          void background.runNow(CHECKS_JOB);
        });
      running.set(batch.id, done);
      return true;
    },
  });

  return async () => {
    stopping.abort();
    await background.finish(CHECKS_JOB);
    await Promise.all(running.values());
  };
}

/** Of two workers that ran one batch, only the first is heard. */
async function handIn(tx: Tx, { id, reader }: Batch, session: Session, result: BatchResult): Promise<void> {
  const isOpen = and(eq(checkBatches.id, id), eq(checkBatches.state, "waiting"));
  const [open] = await tx.select({ id: checkBatches.id }).from(checkBatches).where(isOpen).for("update");
  if (!open) return;
  const found = result.checks.flatMap(({ tool, args, outcome }) =>
    outcome.status === "ok" ? { tool, args, found: outcome.evidence } : [],
  );
  let number = await keepEvidence(tx, session, found);
  const checks = result.checks.map((check) => (check.outcome.status === "ok" ? { ...check, number: number++ } : check));
  await tx
    .update(checkBatches)
    .set({ state: "checked", result: tx.redact({ ...result, checks }) })
    .where(isOpen);
  tx.publish({ type: "nudge", job: reader });
}
