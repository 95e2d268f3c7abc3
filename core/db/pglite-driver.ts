import { AsyncLocalStorage } from "node:async_hooks";
import type { Driver, Query } from "./connection.ts";
import type { PgliteThread } from "./pglite-thread.ts";
import { StoreUnavailable } from "./unavailable.ts";

/**
 * PGlite, with its one session shared first come, first served. The thread works in order, so
 * a turn ends once its last statement is sent, and the thread has the next at hand when it finishes.
 */
export class PgliteDriver implements Driver {
  readonly #startThread: () => PgliteThread;
  readonly #enclosing = new AsyncLocalStorage<{ open: boolean }>();
  #thread: PgliteThread;
  #lastTurn: Promise<void> = Promise.resolve();
  #closing: Promise<void> | undefined;

  constructor(startThread: () => PgliteThread) {
    this.#startThread = startThread;
    this.#thread = startThread();
  }

  readonly query: Query = async ({ text, rowMode }, params) => {
    const endTurn = await this.#takeTurn();
    try {
      return this.#liveThread().send({ sql: text, params, rowMode });
    } finally {
      endTurn();
    }
  };

  async transaction<T>(work: (query: Query) => Promise<T>): Promise<T> {
    const endTurn = await this.#takeTurn();
    const state = { open: true };
    let committed: Promise<unknown>;
    let result: T;
    try {
      const thread = this.#liveThread();
      // Not awaited, which saves a round trip. BEGIN fails only with the thread, and then so does all that follows.
      thread.send({ sql: "begin" }).catch(() => {});
      const query: Query = async ({ text, rowMode }, params) => {
        if (!state.open) throw new Error("This transaction has ended. Await every query made inside it.");
        return thread.send({ sql: text, params, rowMode });
      };
      try {
        result = await this.#enclosing.run(state, () => work(query));
      } catch (error) {
        thread.send({ sql: "rollback" }).catch(() => {});
        throw error;
      }
      committed = thread.send({ sql: "commit" });
    } finally {
      state.open = false;
      endTurn();
    }
    await committed;
    return result;
  }

  /** Lets what was asked before it finish. */
  close(): Promise<void> {
    this.#closing ??= this.#lastTurn.then(() => this.#thread.close());
    return this.#closing;
  }

  checkCaller(): void {
    if (this.#enclosing.getStore()?.open) {
      throw new Error("The outer `db` was used inside a transaction, where it would wait for ever. Use `tx`.");
    }
  }

  async #takeTurn(): Promise<() => void> {
    if (this.#closing) throw new StoreUnavailable("The database is closed.");
    this.checkCaller();
    const previous = this.#lastTurn;
    return new Promise((start) => {
      this.#lastTurn = new Promise((endTurn) => previous.then(() => start(endTurn)));
    });
  }

  /** A full disk ends the thread. Its successor recovers from the log, as a restarted Postgres would. */
  #liveThread(): PgliteThread {
    if (this.#thread.hasEnded) this.#thread = this.#startThread();
    return this.#thread;
  }
}
