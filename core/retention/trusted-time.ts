import { desc, min } from "drizzle-orm";
import { theRow } from "../db/rows.ts";
import type { Db } from "../db/store.ts";
import { events } from "../mirror/tables.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { DAY_MS, formatDuration, HOUR_MS } from "../util/clock.ts";
import { sweepClock } from "./tables.ts";

/** A restart or a correction of this size is believed at once. No period is shorter than a day. */
const SMALL_STEP_MS = HOUR_MS;
/** Of running time. A wrong clock breaks TLS and every rota, so it does not stay wrong for that long. */
const BELIEVED_AFTER_MS = 3 * DAY_MS;
const LAST_EVENTS = 100;

type Belief = Omit<typeof sweepClock.$inferSelect, "id">;

/**
 * The time by which rows are judged old. It moves as fast as the processes run. A leap of the system's clock, which
 * after a restart cannot be told from downtime, counts only once it has lasted.
 */
export class TrustedTime {
  readonly #runtime: Runtime;
  /** Each process counts on from what it last saw, so several together count no faster than one. */
  #last: { trustedMs?: number; runningMs: number };

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#last = { runningMs: this.runningMs() };
  }

  /** Since some moment in this process's life, whatever is done to the system's clock. */
  runningMs(): number {
    return this.#runtime.clock.runningMs?.() ?? performance.now();
  }

  async now(): Promise<Date> {
    const { db, clock, log } = this.#runtime;
    return db.transaction(async (tx) => {
      const before = await lockBelief(tx, clock.now());
      const [nowMs, runningMs] = [clock.now().getTime(), this.runningMs()];
      const storedMs = before.trustedAt.getTime();
      const countedMs = (this.#last.trustedMs ?? storedMs) + Math.floor(runningMs - this.#last.runningMs);
      const after = revise(before, Math.max(countedMs, storedMs), nowMs);
      await tx.update(sweepClock).set(after);
      this.#last = { trustedMs: after.trustedAt.getTime(), runningMs };
      if (after.aheadSince && !before.aheadSince) {
        log.warn(
          `The clock is ${formatDuration(after.aheadMs)} further on than Dutyroom has run. If it was not stopped for that long, correct the clock. Retention counts that time only after ${formatDuration(BELIEVED_AFTER_MS)}.`,
        );
      }
      return new Date(Math.min(nowMs, after.trustedAt.getTime()));
    });
  }
}

function revise({ trustedAt, aheadSince, aheadMs }: Belief, countedMs: number, nowMs: number): Belief {
  const settledAt = (ms: number) => ({ trustedAt: new Date(ms), aheadSince: null, aheadMs: 0 });
  const leadMs = nowMs - countedMs;
  // Never back, or the return of a clock that was set back would look like a leap.
  if (leadMs <= SMALL_STEP_MS) return settledAt(Math.max(nowMs, trustedAt.getTime()));
  const counted = new Date(countedMs);
  if (!aheadSince) return { trustedAt: counted, aheadSince: counted, aheadMs: leadMs };
  const lastingMs = Math.min(aheadMs, leadMs);
  return countedMs - aheadSince.getTime() >= BELIEVED_AFTER_MS
    ? settledAt(countedMs + lastingMs)
    : { trustedAt: counted, aheadSince, aheadMs: lastingMs };
}

async function lockBelief(tx: Db, now: Date): Promise<Belief> {
  const lock = () => tx.select().from(sweepClock).for("update");
  const [stored] = await lock();
  if (stored) return stored;
  // The clock may be wrong at this very start, and then so are the times of the last few events.
  const last = tx.select({ at: events.at }).from(events).orderBy(desc(events.seq)).limit(LAST_EVENTS).as("last");
  const { at } = theRow(await tx.select({ at: min(last.at) }).from(last));
  const trustedAt = at && at < now ? at : now;
  await tx.insert(sweepClock).values({ id: 1, trustedAt }).onConflictDoNothing();
  return theRow(await lock());
}
