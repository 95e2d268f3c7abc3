import { eq, isNotNull, type SQL, sql } from "drizzle-orm";
import type { Db } from "../db/store.ts";
import type { Job } from "../runtime/background.ts";
import type { Runtime, Tx } from "../runtime/runtime.ts";
import { type Handler, takeJobs } from "./queue.ts";
import { jobs } from "./tables.ts";

export interface Scheduling {
  /** Default: at once. */
  at?: Date;
  /** Of all jobs with this key, only the first is kept. */
  key?: string;
  /** Keeps the session from being pruned meanwhile. */
  sessionId?: string;
  /** The process through which somebody waits for it: `tx.processId`, or that of the job which this one carries on. */
  awaitedBy?: string | null;
}

export interface JobDefinition<Payload> {
  name: string;
  /** The job exists only if `tx` commits. */
  schedule(tx: Tx, payload: Payload, scheduling?: Scheduling): Promise<void>;
  /** For a feature's `jobs`. */
  handledBy(runtime: Runtime, handler: Handler<Payload>): Job;
}

/** A kind of durable work. Whoever schedules it needs nothing of whoever handles it. The name is stored. */
export function defineJob<Payload extends object>(name: string): JobDefinition<Payload> {
  return {
    name,
    async schedule(tx, payload, { at = tx.now, ...rest } = {}) {
      const isDelayed = at > tx.now;
      await tx
        .insert(jobs)
        .values({ name, payload, dueAt: at, isDelayed, ...rest })
        .onConflictDoNothing();
      if (!isDelayed) tx.publish({ type: "nudge", job: name });
    },
    handledBy: (runtime, handler) => takeJobs(runtime, name, handler),
  };
}

/** A job has had this key, whether or not it has ended. */
export const isKeyUsed = (key: SQL): SQL => sql`exists (select from ${jobs} where ${eq(jobs.key, key)})`;

export const wasScheduled = async (db: Db, key: string): Promise<boolean> =>
  (await db.$count(jobs, eq(jobs.key, key))) > 0;

/** For a process that knows it is alone: whatever is still claimed was claimed by one that died. */
export async function forgetClaims(db: Db): Promise<void> {
  await db.update(jobs).set({ leasedUntil: null }).where(isNotNull(jobs.leasedUntil));
}
