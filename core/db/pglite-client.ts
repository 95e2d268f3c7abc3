import { AsyncLocalStorage } from "node:async_hooks";
import type { QueryOptions } from "@electric-sql/pglite";
import type { PgliteThread, Statement } from "./pglite-thread.ts";
import { StoreUnavailable } from "./unavailable.ts";

type Query = (sql: string, params?: unknown[], options?: QueryOptions) => Promise<unknown>;

/** Functions cannot cross threads. drizzle's parsers all leave the text as it is, so their type ids say enough. */
const toStatement = (sql: string, params?: unknown[], options?: QueryOptions): Statement => ({
  sql,
  params,
  rowMode: options?.rowMode,
  unparsedTypes: Object.keys(options?.parsers ?? {}),
});

/**
 * What drizzle needs of PGlite, with its one session shared first come, first served. The thread works in order, so
 * a turn ends once its last statement is sent, and the thread has the next at hand when it finishes.
 */
export class PgliteClient {
  readonly #startThread: () => PgliteThread;
  readonly #enclosing = new AsyncLocalStorage<{ open: boolean }>();
  #thread: PgliteThread;
  #lastTurn: Promise<void> = Promise.resolve();
  #closing: Promise<void> | undefined;

  constructor(startThread: () => PgliteThread) {
    this.#startThread = startThread;
    this.#thread = startThread();
  }

  readonly query: Query = async (...query) => {
    const endTurn = await this.#takeTurn();
    try {
      return this.#liveThread().send(toStatement(...query));
    } finally {
      endTurn();
    }
  };

  async transaction<T>(work: (tx: { query: Query }) => Promise<T>): Promise<T> {
    const endTurn = await this.#takeTurn();
    const state = { open: true };
    let committed: Promise<unknown>;
    let result: T;
    try {
      const thread = this.#liveThread();
      // Not awaited, which saves a round trip. BEGIN fails only with the thread, and then so does all that follows.
      thread.send({ sql: "begin" }).catch(() => {});
      const query: Query = async (...query) => {
        if (!state.open) throw new Error("This transaction has ended. Await every query made inside it.");
        return thread.send(toStatement(...query));
      };
      try {
        result = await this.#enclosing.run(state, () => work({ query }));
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

  async #takeTurn(): Promise<() => void> {
    if (this.#closing) throw new StoreUnavailable("The database is closed.");
    if (this.#enclosing.getStore()?.open) {
      throw new Error("The outer `db` was used inside a transaction, where it would wait for ever. Use `tx`.");
    }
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
