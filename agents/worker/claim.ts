import { and, asc, eq, isNull, lt, or, type SQL, sql } from "drizzle-orm";
import type { PgUpdateSetSource } from "drizzle-orm/pg-core";
import { leaseEnd } from "../../core/db/lease.ts";
import { prepared, type Slots } from "../../core/db/prepared.ts";
import { theRow } from "../../core/db/rows.ts";
import type { Db } from "../../core/db/store.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import { hasWork, type Session } from "../../core/sessions/sessions.ts";
import { inbox, sessions } from "../../core/sessions/tables.ts";
import { isFreeFor } from "./holds.ts";
import { steers } from "./tables.ts";

/** A person said `/stop`. */
export class Stopped extends Error {}

/** This worker must let go, having lost its lease or been told to shut down. Another will resume the run. */
export class Interrupted extends Error {}

const isAwake = sql`(not ${sessions.parked} or ${sessions.stopSeq} > ${sessions.doneSeq})`;

const isUnclaimed = and(hasWork, isAwake, or(isNull(sessions.leasedUntil), lt(sessions.leasedUntil, sql`now()`)));

const isSteered = (runId: SQL) =>
  sql<boolean>`exists (select from steers waiting where waiting.target_run_id = ${runId} and not waiting.taken)`;

const takeLease = prepared((db, { id, worker }: Slots<"id" | "worker">) =>
  db
    .update(sessions)
    .set({ fence: sql`${sessions.fence} + 1`, attempts: sql`${sessions.attempts} + 1`, leasedUntil: leaseEnd })
    .where(and(eq(sessions.id, id), isUnclaimed, isFreeFor(worker)))
    .returning(),
);

const inputAt = prepared((db, { id, seq }: Slots<"id" | "seq">) =>
  db
    .select({ entry: inbox, steer: steers, steered: isSteered(sql`inbox.run_id`) })
    .from(inbox)
    .leftJoin(steers, eq(steers.runId, inbox.runId))
    .where(and(eq(inbox.sessionId, id), eq(inbox.seq, seq))),
);

type Held = Slots<"id" | "fence" | "runId" | "seq">;

/** A change to the session that is made only while the claim stands. */
const fenced = (change: (held: Held) => PgUpdateSetSource<typeof sessions>) =>
  prepared((db, held: Held) =>
    db
      .update(sessions)
      .set(change(held))
      .where(and(eq(sessions.id, held.id), eq(sessions.fence, held.fence)))
      .returning({ lastSeq: sessions.lastSeq, steered: isSteered(held.runId) }),
  );

/** Moving the fence keeps a renewal that is already under way from taking the lease back. */
const LET_GO = { leasedUntil: null, fence: sql`${sessions.fence} + 1` };

const keep = fenced(() => ({ attempts: 1, leasedUntil: leaseEnd }));
const finish = fenced(({ seq }) => ({ ...LET_GO, attempts: 0, parked: false, doneSeq: seq }));
const park = fenced(() => ({ ...LET_GO, attempts: 0, parked: true }));
const release = fenced(() => ({ ...LET_GO, attempts: sql`greatest(${sessions.attempts} - 1, 0)` }));

interface Oldest {
  entry: typeof inbox.$inferSelect;
  steer: typeof steers.$inferSelect | null;
  steered: boolean;
}

/** A worker's exclusive, expiring right to handle a session's oldest input. Every write checks it again. */
export class Claim {
  readonly session: Session;
  readonly entry: Oldest["entry"];
  /** Set when the input came by `/steer`. */
  readonly steer: Oldest["steer"];
  /** Whether a `/steer` was waiting for this run at the last commit. */
  steered: boolean;
  /** Whether more inputs were waiting when this one finished. */
  more = false;
  readonly #runtime: Runtime;
  readonly #takenAt: Date;
  readonly #abort = new AbortController();

  private constructor(runtime: Runtime, session: Session, { entry, steer, steered }: Oldest) {
    this.#runtime = runtime;
    this.session = session;
    this.entry = entry;
    this.steer = steer;
    this.steered = steered;
    this.#takenAt = runtime.clock.now();
    this.#heedStop(session.stopSeq);
  }

  static async take(runtime: Runtime, sessionId: string): Promise<Claim | undefined> {
    const [session] = await takeLease(runtime.db, { id: sessionId, worker: runtime.processId });
    if (!session) return undefined;
    return new Claim(runtime, session, theRow(await inputAt(runtime.db, { id: sessionId, seq: session.doneSeq + 1 })));
  }

  /** Extends all in one statement, and aborts those that were lost or told to stop. */
  static async renew(db: Db, claims: Claim[]): Promise<void> {
    if (claims.length === 0) return;
    const held = JSON.stringify(claims.map(({ session: { id, fence } }) => ({ id, fence })));
    const renewed = await db
      .update(sessions)
      .set({ leasedUntil: leaseEnd })
      .where(sql`(id, fence) in (select * from json_to_recordset(${held}::text::json) as held(id uuid, fence int))`)
      .returning({ id: sessions.id, stopSeq: sessions.stopSeq });
    const stops = new Map(renewed.map(({ id, stopSeq }) => [id, stopSeq]));
    for (const claim of claims) {
      const stopSeq = stops.get(claim.session.id);
      if (stopSeq === undefined) claim.interrupt("the lease has passed to another worker");
      else claim.#heedStop(stopSeq);
    }
  }

  /** Its reason is a `Stopped` or an `Interrupted`. */
  get signal(): AbortSignal {
    return this.#abort.signal;
  }

  get ageMs(): number {
    return this.#runtime.clock.now().getTime() - this.#takenAt.getTime();
  }

  interrupt(why: string): void {
    this.#abort.abort(new Interrupted(why));
  }

  /** Commits progress, provided that the claim still stands. */
  commit<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
    return this.#fenced(keep, work);
  }

  /** Commits the input's result and lets the session go, in one step. */
  finish(work: (tx: Tx) => Promise<void>): Promise<void> {
    return this.#fenced(finish, work);
  }

  /** Lets the worker go with the input unfinished. Nobody takes it until `parked` is cleared, or it is stopped. */
  park(work: (tx: Tx) => Promise<void>): Promise<void> {
    return this.#fenced(park, work);
  }

  /** Hands the input back at once, without counting this try against it. */
  release(): Promise<void> {
    return this.#fenced(release, async (tx) => tx.wake(this.session.id));
  }

  #fenced<T>(change: ReturnType<typeof fenced>, work: (tx: Tx) => Promise<T>): Promise<T> {
    const [{ id, fence }, { runId, seq }] = [this.session, this.entry];
    return transact(this.#runtime, async (tx) => {
      const [still] = await change(tx, { id, fence, runId, seq });
      if (!still) throw new Interrupted("the lease has passed to another worker");
      this.more = still.lastSeq > this.entry.seq;
      this.steered = still.steered;
      return work(tx);
    });
  }

  #heedStop(stopSeq: number): void {
    if (stopSeq === this.entry.seq) this.#abort.abort(new Stopped("stopped by a person"));
  }
}

/** Sessions with inputs waiting and no live lease, longest neglected first. */
export function unclaimedSessions(runtime: Runtime, limit: number) {
  return runtime.db
    .select({ id: sessions.id })
    .from(sessions)
    .where(and(isUnclaimed, isFreeFor(runtime.processId)))
    .orderBy(asc(sessions.activeAt))
    .limit(limit);
}
