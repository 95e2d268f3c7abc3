import { Worker } from "node:worker_threads";
import type { Log } from "../util/log.ts";
import { fromPackageRoot } from "./package-root.ts";
import { StoreUnavailable } from "./unavailable.ts";

export interface Statement {
  sql: string;
  params?: unknown[];
  rowMode?: "array";
}

/** A cloned Error loses its own fields, the SQL state among them, so a failure crosses as a plain object. */
export type Reply = { rows: unknown[] } | { failure: { message: string } };

/** One life of the thread in which PGlite runs, since a slow query would otherwise stall every request. */
export class PgliteThread {
  readonly #worker: Worker;
  readonly #exited: Promise<void>;
  readonly #unanswered: { resolve(result: { rows: unknown[] }): void; reject(error: Error): void }[] = [];
  #ended: StoreUnavailable | undefined;

  constructor(dir: string, log: Log) {
    this.#worker = new Worker(fromPackageRoot("core/db/pglite-worker.js"), { workerData: dir, execArgv: [] });
    this.#worker.on("message", (reply: Reply) => {
      const caller = this.#unanswered.shift();
      if ("rows" in reply) caller?.resolve(reply);
      else caller?.reject(Object.assign(new Error(reply.failure.message), reply.failure));
    });
    let cause: unknown;
    this.#worker.on("error", (err) => {
      cause = err;
      log.error({ err }, "The embedded database stopped");
    });
    this.#exited = new Promise((resolve) => {
      this.#worker.on("exit", () => {
        this.#ended = new StoreUnavailable("The embedded database stopped", { cause });
        for (const caller of this.#unanswered.splice(0)) caller.reject(this.#ended);
        resolve();
      });
    });
  }

  get hasEnded(): boolean {
    return this.#ended !== undefined;
  }

  /** Statements run, and are answered, in the order sent. */
  send(statement: Statement): Promise<{ rows: unknown[] }> {
    return new Promise((resolve, reject) => {
      if (this.#ended) throw this.#ended;
      this.#worker.postMessage(statement);
      this.#unanswered.push({ resolve, reject });
    });
  }

  close(): Promise<void> {
    this.#worker.postMessage("close");
    return this.#exited;
  }
}
