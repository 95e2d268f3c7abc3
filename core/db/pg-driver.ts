import type { Client, Pool, PoolClient } from "pg";
import type { Driver, Query } from "./connection.ts";
import { isStoreUnavailable } from "./unavailable.ts";

/** On a pool in pipeline mode, so a statement need not wait for the answer to the one before it. */
export const pgDriver = (pool: Pool): Driver => ({
  query: (statement, values) => pool.query(statement, values),

  /** drizzle's own never returns a client whose BEGIN failed, so each restart of Postgres would shrink the pool for good. */
  async transaction(work) {
    const client = await pool.connect();
    let [isOpen, isClean] = [true, false];
    const query: Query = async (statement, values) => {
      if (!isOpen) throw new Error("This transaction has ended. Await every query made inside it.");
      gatherWrites(client);
      return client.query(statement, values);
    };
    const end = async (text: "commit" | "rollback") => {
      isOpen = false;
      await client.query(text);
      isClean = true;
    };
    // Not awaited, which saves a round trip. BEGIN fails only with the connection, and then so does all that follows.
    query({ text: "begin" }).catch(() => {});
    try {
      const result = await work(query);
      await end("commit");
      return result;
    } catch (error) {
      if (!isStoreUnavailable(error)) await end("rollback");
      throw error;
    } finally {
      isOpen = false;
      client.release(!isClean);
    }
  },
});

/** What is sent before the process next waits goes in one packet, since a round trip costs more than most statements. */
function gatherWrites(client: PoolClient): void {
  const { stream } = (client as PoolClient & Client).connection;
  stream.cork();
  queueMicrotask(() => process.nextTick(() => stream.uncork()));
}
