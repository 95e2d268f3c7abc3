import { randomUUID } from "node:crypto";
import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { Bus } from "../bus/bus.ts";
import { KeyedPool } from "../bus/keyed-pool.ts";
import { type Lease, Leases } from "../db/lease.ts";
import type { Db } from "../db/store.ts";
import { type Clock, SECOND_MS } from "../util/clock.ts";
import { describeError } from "../util/errors.ts";
import type { Log } from "../util/log.ts";

export type ProcessRole = "gateway" | "worker";

/** In a job's `when`, the time by the product's clock. */
export const NOW = sql`${sql.placeholder("now")}::timestamptz`;

/** Its first turn is repeated until it succeeds, and is its last. */
export const ONLY_AT_START = sql`false`;

export const fromNow = (ms: number): SQL => sql`${NOW} + ${sql.raw(`interval '${ms} milliseconds'`)}`;

/** Lets a turn execute the very query that its `when` is made of. */
export const timeBy = (clock: Clock) => ({ now: clock.now().toISOString() });

/** With `exists`, Postgres would drop the order and read the table, in the hope of an early match. */
export const finds = (query: SQLWrapper): SQL => sql`(select count(*) from ${query} as found) > 0`;

/** Work that takes turns: one at the start, one for each `nudge` with its name, and those that it asks for here. */
export interface Job {
  name: string;
  /** Default: every process. */
  role?: ProcessRole;
  /** It also runs in a process that has no role, which serves one command line. */
  alsoForVisitor?: boolean;
  /** It has work while this holds. One statement a second asks for all jobs, so an index should answer it. */
  when?: SQL;
  /** It has work whenever this value has changed. The same statement asks. */
  follows?: SQL;
  /** The time between its turns; with `when`, the least. */
  everyMs?: number;
  /** Runs in one process at a time. The lease only saves effort: the job's own statements must be safe without it. */
  exclusive?: boolean;
  /** It takes no turn before a `nudge` with this name has come. */
  wakesOn?: string;
  /** Returns true when more is waiting, to run again at once. */
  run(): Promise<unknown>;
  /** Ends what it has under way, as the process shuts down. It may be called twice. */
  windDown?(): unknown;
  /** Waits for what it has under way, once a change of the config has replaced it. Default: `windDown`. */
  drain?(): Promise<unknown>;
  /** Failures in work that outlasts its turns. */
  failures?(): { count: number; isRecent: boolean };
}

interface Added extends Job {
  lease?: Lease;
  timer?: NodeJS.Timeout;
  /** Absent until its first turn, and after one that failed. */
  succeededAtMs?: number;
  isInTurn?: boolean;
  followed?: unknown;
  failure?: string;
  failedTurns: number;
}

/** Runs the process's jobs. Each finds its work in the database, so a missed or failed turn loses nothing. */
export class Background {
  readonly roles: readonly ProcessRole[];
  readonly leases: Leases;
  readonly #jobs = new Map<string, Added>();
  readonly #asleep = new Map<string, Job>();
  /** Replaced, with work still under way. */
  readonly #retiring = new Set<Job>();
  readonly #turns: KeyedPool;
  readonly #db: Db;
  readonly #clock: Clock;
  readonly #log: Log;
  readonly #ticker = setInterval(() => this.#tick(), SECOND_MS);
  #askWhichHaveWork?: () => Promise<Added[]>;
  #isAsking = false;
  #isStopped = false;

  constructor({ db, bus, clock, log }: { db: Db; bus: Bus; clock: Clock; log: Log }, roles: readonly ProcessRole[]) {
    this.roles = roles;
    this.leases = new Leases(db);
    this.#db = db;
    this.#clock = clock;
    this.#log = log;
    this.#turns = new KeyedPool(
      Number.POSITIVE_INFINITY,
      (name) => this.#takeTurn(name),
      (err) => log.error({ err }, "A background job failed"),
    );
    bus.subscribe("nudge", ({ job }) => {
      for (const asleep of this.#asleep.values()) if (asleep.wakesOn === job) this.#start(asleep);
      void this.runNow(job);
    });
  }

  /** Leaves out those of another role. */
  add(...jobs: Job[]): void {
    for (const job of jobs) {
      const { name, role, wakesOn } = job;
      const isOurs = !role || this.roles.includes(role) || (this.roles.length === 0 && job.alsoForVisitor);
      if (!isOurs) continue;
      if (wakesOn && !this.#jobs.has(name)) this.#asleep.set(name, job);
      else this.#start(job);
    }
  }

  /** What the old jobs have under way goes on to its end. A new job of the same name follows its turn and keeps its lease. */
  replace(old: Job[], fresh: Job[]): void {
    const running = old.flatMap(({ name }) => this.#jobs.get(name) ?? []);
    for (const { name } of old) this.#asleep.delete(name);
    this.add(...fresh);
    for (const job of running) {
      this.#retire(job).catch((err) => this.#log.error({ err, job: job.name }, "A replaced job failed as it ended"));
    }
  }

  #start(job: Job): void {
    if (this.#isStopped) return;
    const { name, when, everyMs, exclusive } = job;
    const timer = everyMs && !when ? setInterval(() => void this.runNow(name), everyMs) : undefined;
    const failedTurns = this.#jobs.get(name)?.failedTurns ?? 0;
    this.#asleep.delete(name);
    this.#jobs.set(name, { ...job, timer, lease: exclusive ? this.leases.named(name) : undefined, failedTurns });
    this.#askWhichHaveWork = undefined;
    void this.runNow(name);
  }

  async #retire(job: Added): Promise<void> {
    clearInterval(job.timer);
    if (this.#jobs.get(job.name) === job) this.#jobs.delete(job.name);
    this.#askWhichHaveWork = undefined;
    this.#retiring.add(job);
    try {
      await this.runNow(job.name);
      await (job.drain ?? job.windDown)?.();
      if (!this.#jobs.has(job.name)) await job.lease?.release();
    } finally {
      this.#retiring.delete(job);
    }
  }

  /** Resolves, and never rejects, once a turn that began after this call has ended. */
  runNow(name: string): Promise<void> {
    return this.#turns.run(name);
  }

  /** Gives every job that may have work a turn now, in the order added. */
  async runAll(): Promise<void> {
    let withWork: Added[] | undefined;
    for (const job of this.#jobs.values()) {
      if (job.when && !job.isInTurn) {
        withWork ??= await this.#withWork();
        if (!withWork.includes(job)) continue;
      }
      await this.runNow(job.name);
      withWork = undefined;
    }
  }

  health(): { name: string; failedTurns: number; isFailing: boolean }[] {
    return [...this.#jobs.values()].map(({ name, failure, failedTurns, failures }) => {
      const { count = 0, isRecent = false } = failures?.() ?? {};
      return { name, failedTurns: failedTurns + count, isFailing: isRecent || failure !== undefined };
    });
  }

  /** Gives a job one last turn. */
  async finish(name: string): Promise<void> {
    await this.runNow(name);
    await this.#remove(name);
  }

  /** Turns go on meanwhile, so that leases are renewed and pages sent until the end. */
  async windDown(): Promise<void> {
    await Promise.all([...this.#jobs.values(), ...this.#retiring].map((job) => job.windDown?.()));
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    clearInterval(this.#ticker);
    await Promise.all([...this.#jobs.keys()].map((name) => this.#remove(name)));
  }

  async #remove(name: string): Promise<void> {
    const job = this.#jobs.get(name);
    this.#jobs.delete(name);
    this.#askWhichHaveWork = undefined;
    clearInterval(job?.timer);
    await job?.windDown?.();
    // With the job gone this turn does nothing, but it follows the one under way.
    await this.runNow(name);
    // A lease that cannot be handed back runs out by itself.
    await job?.lease?.release().catch(() => {});
  }

  async #tick(): Promise<void> {
    // A job that hangs in its turn loses its lease to another process.
    for (const { lease, isInTurn } of this.#jobs.values()) if (lease?.held && !isInTurn) lease.hold().catch(() => {});
    const nowMs = performance.now();
    // An answer that is a second late is not waited for: each job then looks for itself.
    const due = this.#isAsking ? this.#conditional() : await this.#withWork();
    for (const { name, timer, everyMs = 0, succeededAtMs = Number.NEGATIVE_INFINITY } of due) {
      if (timer || nowMs - succeededAtMs > everyMs - SECOND_MS) void this.runNow(name);
    }
  }

  #conditional(): Added[] {
    return [...this.#jobs.values()].filter(({ when, follows }) => when ?? follows);
  }

  /** In doubt, all of them, so that one job's faulty condition holds up no other. */
  async #withWork(): Promise<Added[]> {
    const jobs = this.#conditional();
    if (jobs.length === 0) return [];
    this.#askWhichHaveWork ??= this.#prepareToAsk(jobs);
    this.#isAsking = true;
    const withWork = await this.#askWhichHaveWork().catch((err) => {
      if (jobs.every(({ failure }) => !failure)) this.#log.error({ err }, "Could not ask which jobs have work");
      return jobs;
    });
    this.#isAsking = false;
    return jobs.filter((job) => withWork.includes(job) || job.succeededAtMs === undefined);
  }

  #prepareToAsk(jobs: Added[]): () => Promise<Added[]> {
    const conditions = jobs.map(({ when, follows }) => sql`to_json((${when ?? follows}))`);
    // With its constants in place, the statement is planned once and can use partial indexes.
    const answers = sql<unknown[]>`to_json(array[${sql.join(conditions, sql`, `).inlineParams()}])`;
    const statement = this.#db.select({ answers }).from(sql`(select ${NOW}) as asked`).prepare(randomUUID());
    return async () => {
      const [row] = await statement.execute(timeBy(this.#clock));
      for (const [at, job] of jobs.entries()) {
        if (job.follows && job.followed !== row?.answers[at]) void this.runNow(job.name);
        job.followed = row?.answers[at];
      }
      return jobs.filter(({ when }, at) => when && row?.answers[at]);
    };
  }

  async #takeTurn(name: string): Promise<void> {
    const job = this.#jobs.get(name);
    if (!job) return;
    const startedAtMs = performance.now();
    job.isInTurn = true;
    try {
      let more = true;
      while (more && this.#jobs.get(name) === job && (!job.lease || (await job.lease.hold())))
        more = (await job.run()) === true;
      job.failure = undefined;
      job.succeededAtMs = startedAtMs;
    } catch (err) {
      // While the database is down every turn fails alike; one line says it.
      if (job.failure !== describeError(err))
        this.#log.error({ err, job: name }, "A background job failed; it will retry");
      job.failure = describeError(err);
      job.succeededAtMs = undefined;
      job.failedTurns++;
    }
    job.isInTurn = false;
  }
}
