import type { Client } from "pg";
import type { z } from "zod";
import { type Connection, Rejected, ServerFull } from "../engine.ts";

const TOO_MANY_CONNECTIONS = "53300";
/** Raises the same code for a limit on this one account, which says nothing about the server. */
const ACCOUNT_CHECK = "InitializeSessionUserId";

/**
 * For one transaction only, since behind a pooler the next on this backend may be the application's. Dates print
 * unmistakably, and those in a query are still read in the server's own order.
 */
export const localSettings = (timeoutMs: number): string =>
  `set local statement_timeout = ${timeoutMs}; set local datestyle = 'ISO'`;

export async function connectPostgres(
  url: string,
  timeoutMs: number,
  ended: AbortSignal,
): Promise<Connection & { client: Client }> {
  const { default: pg } = await import("pg");
  ended.throwIfAborted();
  const client = new pg.Client({ connectionString: url, application_name: "dutyroom" });
  // The statement in progress fails with the same error.
  client.on("error", () => {});
  ended.addEventListener("abort", () => {
    void client.end();
    client.connection.stream.destroy();
  });

  function classify(error: unknown): never {
    if (!(error instanceof pg.DatabaseError)) throw error;
    const isFull = error.code === TOO_MANY_CONNECTIONS && error.routine !== ACCOUNT_CHECK;
    throw new (isFull ? ServerFull : Rejected)(error.message);
  }

  await client.connect().catch(classify);
  return {
    client,
    async rows<Row>(row: z.ZodType<Row>, sql: string) {
      // Statements that are sent together are one transaction, and each has a result.
      const results = await client.query(`${localSettings(timeoutMs)}; ${sql}`).catch(classify);
      return row.array().parse([results].flat().at(-1)?.rows);
    },
  };
}
