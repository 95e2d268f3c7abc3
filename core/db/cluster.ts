import { drizzle } from "drizzle-orm/node-postgres";
import pg from "pg";
import { SECOND_MS } from "../clock.ts";
import { UsageError } from "../errors.ts";
import type { Log } from "../log.ts";
import { migrate } from "./migrate.ts";
import { PgClient } from "./pg-client.ts";
import type { Db, Store } from "./store.ts";

export async function openClusterStore(databaseUrl: string, log: Log, prepare = migrate): Promise<Store> {
  const pool = new pg.Pool({
    connectionString: databaseUrl,
    application_name: "dutyroom",
    connectionTimeoutMillis: 10 * SECOND_MS,
    pipeline: true,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10 * SECOND_MS,
    // Otherwise a frozen process keeps its row locks, and nobody can take over its sessions.
    idle_in_transaction_session_timeout: 10 * SECOND_MS,
  });
  pool.on("error", (err) => log.warn({ err }, "Lost an idle connection to Postgres"));
  // The pool hears only idle clients, and an unheard error ends the process. A borrower learns from its next query.
  pool.on("connect", (client) => client.on("error", () => {}));

  const { query, transaction } = new PgClient(pool);
  const db: Db = Object.assign(drizzle({ client: { query } as pg.Pool, casing: "snake_case" }), { transaction });
  const close = async () => {
    if (!pool.ending) await pool.end();
  };
  try {
    await prepare(db);
  } catch (cause) {
    await close();
    if (cause instanceof UsageError) throw cause;
    throw new Error("Could not open Postgres (check that it is running, and the database URL)", { cause });
  }
  return { mode: "cluster", db, close };
}
