import type { Log } from "../../core/util/log.ts";

/** Requests that outlast a job's turn, so that a slow service holds up no other. A shutdown waits for them. */
export class UnderWay {
  readonly #log: Log;
  readonly #all = new Set<Promise<unknown>>();

  constructor(log: Log) {
    this.#log = log;
  }

  add(work: Promise<unknown>): void {
    this.during(work).catch((err) => this.#log.error({ err }, "Could not store what became of a summons"));
  }

  /** For the turn itself, which may yet add more. */
  async during(work: Promise<unknown>): Promise<void> {
    this.#all.add(work);
    await work.finally(() => this.#all.delete(work));
  }

  async idle(): Promise<void> {
    while (this.#all.size > 0) await Promise.allSettled(this.#all);
  }
}
