import { randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { and, asc, isNull, lt, or, type SQL, sql } from "drizzle-orm";
import { asIs, change, FLUSH_LATER, lookup, rowOf } from "../../core/db/batched.ts";
import type { Row } from "../../core/db/connection.ts";
import { leaseEnd } from "../../core/db/lease.ts";
import { theRow } from "../../core/db/rows.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import { sharedTransactions } from "../../core/runtime/shared-transactions.ts";
import { HAS_CHATS, hasWork, type Session, sessionRow } from "../../core/sessions/sessions.ts";
import { inbox, sessions } from "../../core/sessions/tables.ts";
import { isFreeFor } from "./holds.ts";
import { steers } from "./tables.ts";

/** A person said `/stop`. */
export class Stopped extends Error {}

/** This worker must let go, having lost its lease or been told to shut down. Another will resume the run. */
export class Interrupted extends Error {}

/** After that the sweep finds it. */
const TRIES_WHILE_LOCKED = 9;

const isAwake = sql`(not ${sessions.parked} or ${sessions.stopSeq} > ${sessions.doneSeq})`;

const isUnclaimed = and(hasWork, isAwake, or(isNull(sessions.leasedUntil), lt(sessions.leasedUntil, sql`now()`)));

const isSteered = (runId: SQL) =>
  sql<boolean>`exists (select from steers waiting where waiting.target_run_id = ${runId} and not waiting.taken)`;

const oldestInput = (session: SQL) => sql`
  select to_json(${inbox}) as entry, to_json(${steers}) as steer, ${isSteered(sql`${inbox.runId}`)} as steered
  from ${inbox} left join ${steers} on ${steers.runId} = ${inbox.runId}
  where ${inbox.sessionId} = ${session}.id and ${inbox.seq} = ${session}.done_seq + 1`;

const [entryOf, steerOf] = [rowOf(inbox), rowOf(steers)];

const oldestOf = ({ entry, steer, steered }: Row): Oldest => ({
  entry: entryOf(entry),
  steer: steer ? steerOf(steer) : null,
  steered: steered === true,
});

/** Answers for each session that looks free. It skips one that is locked, since the others would wait with it. */
const takeLease = change(
  { types: { id: "uuid", worker: "text", fence: "integer", flush: "boolean" }, key: ["id"] },
  ({ id, worker, fence, flush, rows }) => {
    const free = sql`select from ${sessions} where ${sessions.id} = ${id} and ${isUnclaimed} and ${isFreeFor(worker)}`;
    return sql`
      with taken as (
        update ${sessions} set fence = ${fence}, attempts = attempts + 1, leased_until = ${leaseEnd}
        from (select given.* from ${rows}, lateral (${free} for no key update skip locked) free) given
        where ${sessions.id} = ${id} returning ${sessions}.*)
      select ${id}, to_json(taken) as session, oldest.*,
        case when not exists (select from ${rows} where ${flush}) then ${FLUSH_LATER} end as flushed
      from ${rows} left join taken on taken.id = ${id} left join lateral (${oldestInput(sql`taken`)}) oldest on true
      where taken.id is not null or exists (${free})`;
  },
  (row) => ({
    session: row.session ? sessionRow(row.session) : undefined,
    oldest: row.entry ? oldestOf(row) : undefined,
  }),
);

/** For an input that was committed while its lease was being taken, and so was not seen by that statement. */
const readOldest = lookup(
  { id: "uuid" },
  ({ id }) =>
    sql`select oldest.* from ${sessions}, lateral (${oldestInput(sql`${sessions}`)}) oldest where ${sessions.id} = ${id}`,
  oldestOf,
);

/** A change to the session that is made only while the claim stands. */
const fenced = (set: (seq: SQL) => SQL) =>
  change(
    { types: { id: "uuid", fence: "integer", runId: "uuid", seq: "integer" }, key: ["id"] },
    ({ id, fence, runId, seq, rows }) => sql`
      update ${sessions} set ${set(seq)} from ${rows} where ${sessions.id} = ${id} and ${sessions.fence} = ${fence}
      returning ${id}, last_seq as "lastSeq", stop_seq as "stopSeq", ${isSteered(runId)} as steered, ${HAS_CHATS}`,
    asIs<Pick<Session, "lastSeq" | "stopSeq"> & { steered: boolean; hasChats: boolean }>,
  );

/** Clearing the fence keeps a renewal that is already under way from taking the lease back. */
const LET_GO = sql`leased_until = null, fence = 0`;

const renew = fenced(() => sql`leased_until = ${leaseEnd}`);
const keep = fenced(() => sql`attempts = 1, leased_until = ${leaseEnd}`);
const finish = fenced((seq) => sql`${LET_GO}, attempts = 0, parked = false, done_seq = ${seq}`);
const park = fenced(() => sql`${LET_GO}, attempts = 0, parked = true`);
const release = fenced(() => sql`${LET_GO}, attempts = greatest(attempts - 1, 0)`);

const transactTogether = sharedTransactions();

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
  /** Whether any chat had joined the session, as of the commit under way. */
  hasChats = true;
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

  /**
   * Unless it is to `flush`, the lease does not wait for the disk, and a crash of the database may undo it. A fence that
   * counted up would then be given out twice, so it is random.
   */
  static async take(runtime: Runtime, id: string, { flush = false } = {}): Promise<Claim | undefined> {
    for (let tries = 1; ; tries++) {
      const fence = randomInt(1, 2 ** 31);
      const free = await takeLease(runtime.db, { id, worker: runtime.processId, fence, flush });
      if (free?.session)
        return new Claim(runtime, free.session, free.oldest ?? theRow(await readOldest(runtime.db, { id })));
      if (!free || tries === TRIES_WHILE_LOCKED) return undefined;
      await sleep(2 ** tries);
    }
  }

  /** Extends it, or aborts it if it was lost or told to stop. Those that are renewed together take one statement. */
  async renew(): Promise<void> {
    const still = await renew(this.#runtime.db, this.#held);
    if (still) this.#heedStop(still.stopSeq);
    else this.interrupt("the lease has passed to another worker");
  }

  get #held() {
    return { ...this.entry, id: this.session.id, fence: this.session.fence };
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
    const fencedWork = async (tx: Tx) => {
      const still = await change(tx, this.#held);
      if (!still) throw new Interrupted("the lease has passed to another worker");
      this.more = still.lastSeq > this.entry.seq;
      this.steered = still.steered;
      this.hasChats = still.hasChats;
      return work(tx);
    };
    // Any other ending may change another session, as a member's does its home.
    const isAnswer = change === finish && this.entry.input.kind === "message" && !this.steer && !this.session.parentId;
    return isAnswer
      ? transactTogether(this.#runtime, this.session.id, fencedWork)
      : transact(this.#runtime, fencedWork);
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
