import { setTimeout as sleep } from "node:timers/promises";
import { and, asc, eq, inArray, isNotNull, isNull, notInArray, type SQL, sql } from "drizzle-orm";
import type { PgUpdateSetSource } from "drizzle-orm/pg-core";
import { leaseEnd, RENEW_MS } from "../db/lease.ts";
import { type Job, NOW, type ProcessRole } from "../runtime/background.ts";
import { type Runtime, type Tx, transact } from "../runtime/runtime.ts";
import { withSignal } from "../util/abort.ts";
import { backoffMs, later, SECOND_MS } from "../util/clock.ts";
import { describeError } from "../util/errors.ts";
import { newTraceId, withTrace } from "../util/log.ts";
import { type JobRow, jobs } from "./tables.ts";

const CLAIMED_AT_ONCE = 100;
const LONGEST_RETRY_MS = 30 * SECOND_MS;

/** Commits exactly once for a job, together with its end. */
type Change = (tx: Tx) => Promise<unknown>;

interface Attempt extends Pick<JobRow, "attempts" | "awaitedBy"> {
  /** Aborts at shutdown. The job is then handed back, whatever `run` returns. */
  signal: AbortSignal;
}

export interface Handler<Payload> {
  role: ProcessRole;
  /** In one process. Default: 16. */
  atOnce?: number;
  /** How long a shutdown waits before it aborts. Default: 0. */
  graceMs?: number;
  /** May take its time, and may run twice. If it or its change throws, the job is tried again, at most 30 s later. */
  run(payload: Payload, attempt: Attempt): Promise<Change | undefined>;
  /** Returns what ends a job that has failed, or nothing to have it tried again. Default: it is never given up. */
  giveUp?(payload: Payload, error: unknown, attempt: Attempt): Change | undefined;
}

/** Due, and in nobody's hands. A retry that is further off than any is from before the clock was set back. */
export const isWaiting = (name: string, now: SQL): SQL => sql`${jobs.name} = ${name} and ${jobs.endedAt} is null
  and (${jobs.leasedUntil} is null or ${jobs.leasedUntil} < now())
  and (not ${jobs.isDelayed} or ${jobs.dueAt} <= ${now}
    or (${jobs.attempts} > 0 and ${jobs.dueAt} > ${now} + ${sql.raw(`interval '${LONGEST_RETRY_MS} milliseconds'`)}))`;

/** A turn claims as many jobs as there is room for and does not wait for them, so a slow one holds up no other. */
export function takeJobs<Payload>(runtime: Runtime, name: string, handler: Handler<Payload>): Job {
  const { db, bus, clock, log, background, processId } = runtime;
  const { role, atOnce = 16, graceMs = 0 } = handler;
  /** A process with no role takes what it awaits itself, in any role, and sees it to its end. */
  const isOwn = background.roles.length === 0 ? eq(jobs.awaitedBy, processId) : undefined;
  const underWay = new Map<number, Promise<void>>();
  const shutdown = new AbortController();
  let renewals: NodeJS.Timeout | undefined;
  let isClosed = false;
  let isFull = false;
  let failed = { count: 0, atMs: Number.NEGATIVE_INFINITY };

  function claim(room: number): Promise<JobRow[]> {
    const now = sql`${clock.now().toISOString()}::timestamptz`;
    const oldest = db
      .select({ id: jobs.id })
      .from(jobs)
      .where(and(isWaiting(name, now), isOwn, notInArray(jobs.id, [...underWay.keys()])))
      .orderBy(asc(jobs.dueAt), asc(jobs.id))
      .limit(room)
      .for("update", { skipLocked: true });
    // With `in`, Postgres may run the subquery for each row, and so claim more than there is room for.
    return db
      .update(jobs)
      .set({ attempts: sql`${jobs.attempts} + 1`, leasedUntil: leaseEnd })
      .where(sql`${jobs.id} = any(array(${oldest}))`)
      .returning();
  }

  /** A renewal that fails costs at worst a second try elsewhere. */
  function renew(): void {
    const isHeld = and(inArray(jobs.id, [...underWay.keys()]), isNotNull(jobs.leasedUntil));
    db.update(jobs)
      .set({ leasedUntil: leaseEnd })
      .where(isHeld)
      .catch(() => {});
  }

  /** Of two processes that ran one job, only the first is heard. */
  const end = ({ id, key }: JobRow, change?: Change) =>
    transact(runtime, async (tx) => {
      const isOpen = and(eq(jobs.id, id), isNull(jobs.endedAt));
      const ended = { endedAt: tx.now, payload: null, leasedUntil: null };
      const won = await (key === null
        ? tx.delete(jobs).where(isOpen).returning({ id: jobs.id })
        : tx.update(jobs).set(ended).where(isOpen).returning({ id: jobs.id }));
      if (won.length > 0) await change?.(tx);
    });

  async function letGo({ id, attempts }: JobRow, change: PgUpdateSetSource<typeof jobs>): Promise<void> {
    const isStillOurs = and(eq(jobs.id, id), eq(jobs.attempts, attempts));
    await db
      .update(jobs)
      .set({ ...change, leasedUntil: null })
      .where(isStillOurs);
  }

  async function work(job: JobRow, signal: AbortSignal): Promise<void> {
    const [payload, { attempts, awaitedBy }] = [job.payload as Payload, job];
    const attempt = { attempts, awaitedBy, signal };
    try {
      const change = await handler.run(payload, attempt);
      signal.throwIfAborted();
      await end(job, change);
      failed.atMs = Number.NEGATIVE_INFINITY;
    } catch (err) {
      if (signal.aborted) {
        await letGo(job, { attempts: attempts - 1 });
        return bus.publish({ type: "nudge", job: name });
      }
      const lastChange = handler.giveUp?.(payload, err, attempt);
      if (lastChange) return end(job, lastChange);
      log.error({ err, job: name, attempts }, "A background job failed; it will retry");
      failed = { count: failed.count + 1, atMs: performance.now() };
      const dueAt = later(clock.now(), backoffMs(attempts, SECOND_MS, LONGEST_RETRY_MS));
      await letGo(job, { dueAt, isDelayed: true, error: runtime.redact(describeError(err)) });
    }
  }

  function start(job: JobRow): void {
    const done = withTrace(newTraceId(), () => withSignal([shutdown.signal], (signal) => work(job, signal)))
      .catch((err) => log.error({ err, job: name }, "A background job failed; it will retry once its lease runs out"))
      .finally(() => {
        underWay.delete(job.id);
        if (isFull) void background.runNow(name);
        if (underWay.size > 0) return;
        clearInterval(renewals);
        renewals = undefined;
      });
    underWay.set(job.id, done);
    renewals ??= setInterval(renew, RENEW_MS);
  }

  return {
    name,
    role,
    alsoForVisitor: true,
    when: sql`exists (select from ${jobs} where ${and(isWaiting(name, NOW), isOwn)})`,
    async run() {
      const room = atOnce - underWay.size;
      if (isClosed || room === 0) return false;
      const claimed = await claim(Math.min(room, CLAIMED_AT_ONCE));
      isFull = claimed.length === room;
      for (const job of claimed) start(job);
      return claimed.length === CLAIMED_AT_ONCE;
    },
    async windDown() {
      isClosed = true;
      // This turn claims nothing, but it follows one that may.
      await background.runNow(name);
      const allDone = Promise.all(underWay.values());
      if (!isOwn)
        await Promise.race([allDone, sleep(graceMs, undefined, { ref: false })]).then(() =>
          shutdown.abort(new Error("its worker shut down while it ran")),
        );
      await allDone;
    },
    drain: () => Promise.all(underWay.values()),
    failures: () => ({ count: failed.count, isRecent: performance.now() - failed.atMs < 2 * LONGEST_RETRY_MS }),
  };
}
