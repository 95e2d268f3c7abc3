import { setImmediate as nextTurn } from "node:timers/promises";
import { NodePgSession, NodePgTransaction } from "drizzle-orm/node-postgres";
import { PgDialect } from "drizzle-orm/pg-core";
import type { Client, Pool, PoolClient, QueryConfig, QueryResult } from "pg";
import type { Db } from "./store.ts";
import { isStoreUnavailable } from "./unavailable.ts";

type Query = (statement: QueryConfig, values?: unknown[]) => Promise<QueryResult>;

type Transaction = Parameters<Parameters<Db["transaction"]>[0]>[0];

interface SharedConnection {
  client: Promise<PoolClient>;
  readers: number;
  isBroken: boolean;
}

const dialect = new PgDialect({ casing: "snake_case" });

/** Only quick statements are prepared, and a read waits for no row lock, so it holds up nothing sent behind it. */
const isQuickRead = ({ name, text }: QueryConfig) => name !== undefined && text.startsWith("select");

/** What is sent before the process next waits goes in one packet, since a round trip costs more than most statements. */
function send(client: PoolClient, statement: QueryConfig, values?: unknown[]): Promise<QueryResult> {
  const { stream } = (client as PoolClient & Client).connection;
  stream.cork();
  process.nextTick(() => stream.uncork());
  return client.query(statement, values);
}

/** What drizzle needs of Postgres, on a pool in pipeline mode, with as few round trips as it allows. */
export class PgClient {
  readonly #pool: Pool;
  #nextReads: SharedConnection | undefined;

  constructor(pool: Pool) {
    this.#pool = pool;
  }

  readonly query: Query = (statement, values) =>
    isQuickRead(statement) ? this.#readWithOthers(statement, values) : this.#pool.query(statement, values);

  /** drizzle's own never returns a client whose BEGIN failed, so each restart of Postgres would shrink the pool for good. */
  readonly transaction: Db["transaction"] = async (work, config) => {
    const client = await this.#pool.connect();
    let [isOpen, isClean] = [true, false];
    const query: Query = async (...query) => {
      if (!isOpen) throw new Error("This transaction has ended. Await every query made inside it.");
      return send(client, ...query);
    };
    const end = async (text: "commit" | "rollback") => {
      isOpen = false;
      await client.query(text);
      isClean = true;
    };
    // drizzle calls only `query`.
    const tx: Transaction = new NodePgTransaction(
      dialect,
      new NodePgSession({ query } as Pool, dialect, undefined),
      undefined,
    );
    // Not awaited, which saves a round trip. BEGIN fails only with the connection, and then so does all that follows.
    query({ text: "begin" }).catch(() => {});
    try {
      if (config) await tx.setTransaction(config);
      const result = await work(tx);
      await end("commit");
      return result;
    } catch (error) {
      if (!isStoreUnavailable(error)) await end("rollback");
      throw error;
    } finally {
      isOpen = false;
      client.release(!isClean);
    }
  };

  /** The reads of one turn of the event loop share a connection, whichever runs they are for. */
  async #readWithOthers(statement: QueryConfig, values?: unknown[]): Promise<QueryResult> {
    this.#nextReads ??= { client: this.#connectForReads(), readers: 0, isBroken: false };
    const shared = this.#nextReads;
    shared.readers++;
    const client = await shared.client;
    try {
      return await send(client, statement, values);
    } catch (error) {
      shared.isBroken = true;
      throw error;
    } finally {
      if (--shared.readers === 0) client.release(shared.isBroken);
    }
  }

  async #connectForReads(): Promise<PoolClient> {
    try {
      await nextTurn();
      return await this.#pool.connect();
    } finally {
      this.#nextReads = undefined;
    }
  }
}
