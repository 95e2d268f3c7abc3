import type { Bus } from "../bus/bus.ts";
import { KeyedPool } from "../bus/keyed-pool.ts";
import { Lease } from "../db/lease.ts";
import type { Db } from "../db/store.ts";
import { describeError } from "../util/errors.ts";
import type { Log } from "../util/log.ts";

export interface Job {
  /** A `nudge` signal with this name runs it early. */
  name: string;
  everyMs: number;
  /** Runs in one process at a time. The lease only saves effort: the job's own statements must be safe without it. */
  exclusive?: boolean;
  /** Returns true when more is waiting, to run again at once. */
  run(): Promise<unknown>;
  /** Ends whatever else gives it turns. */
  onStop?(): unknown;
}

/** The process's recurring jobs. Each finds its work in the database, so a missed or failed turn loses nothing. */
export class Background {
  readonly #jobs = new Map<string, Job & { lease?: Lease; timer: NodeJS.Timeout; failure?: string }>();
  readonly #failedTurns = new Map<string, number>();
  readonly #turns: KeyedPool;
  readonly #db: Db;
  readonly #log: Log;

  constructor(db: Db, bus: Bus, log: Log) {
    this.#db = db;
    this.#log = log;
    this.#turns = new KeyedPool(
      Number.POSITIVE_INFINITY,
      (name) => this.#takeTurn(name),
      (err) => log.error({ err }, "A background job failed"),
    );
    bus.subscribe("nudge", ({ job }) => void this.runNow(job));
  }

  add(job: Job): void {
    const timer = setInterval(() => void this.runNow(job.name), job.everyMs);
    this.#jobs.set(job.name, { ...job, timer, lease: job.exclusive ? new Lease(this.#db, job.name) : undefined });
    void this.runNow(job.name);
  }

  /** Resolves, and never rejects, once a turn that began after this call has ended. */
  runNow(name: string): Promise<void> {
    return this.#turns.run(name);
  }

  /** Gives every job a turn now, in the order added. */
  async runAll(): Promise<void> {
    for (const name of this.#jobs.keys()) await this.runNow(name);
  }

  health(): { name: string; failedTurns: number; isFailing: boolean }[] {
    return [...this.#jobs.values()].map(({ name, failure }) => ({
      name,
      failedTurns: this.#failedTurns.get(name) ?? 0,
      isFailing: failure !== undefined,
    }));
  }

  /** Gives a job one last turn. */
  async finish(name: string): Promise<void> {
    await this.runNow(name);
    await this.#remove(name);
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#jobs.keys()].map((name) => this.#remove(name)));
  }

  async #remove(name: string): Promise<void> {
    const job = this.#jobs.get(name);
    this.#jobs.delete(name);
    clearInterval(job?.timer);
    await job?.onStop?.();
    // With the job gone this turn does nothing, but it follows the one under way.
    await this.runNow(name);
    // A lease that cannot be handed back runs out by itself.
    await job?.lease?.release().catch(() => {});
  }

  async #takeTurn(name: string): Promise<void> {
    const job = this.#jobs.get(name);
    if (!job) return;
    try {
      let more = true;
      while (more && this.#jobs.has(name) && (!job.lease || (await job.lease.hold())))
        more = (await job.run()) === true;
      job.failure = undefined;
    } catch (err) {
      // While the database is down every turn fails alike; one line says it.
      if (job.failure !== describeError(err))
        this.#log.error({ err, job: name }, "A background job failed; it will retry");
      job.failure = describeError(err);
      this.#failedTurns.set(name, (this.#failedTurns.get(name) ?? 0) + 1);
    }
  }
}
