import pg from "pg";
import { SECOND_MS } from "../util/clock.ts";
import { UsageError } from "../util/errors.ts";
import type { Log } from "../util/log.ts";
import { databaseOn, dialect } from "./connection.ts";
import { migrate } from "./migrate.ts";
import { pgDriver } from "./pg-driver.ts";
import { requireOwnSessions } from "./pooler.ts";
import { NEUTRAL_SETTINGS, setAll } from "./settings.ts";
import type { Store } from "./store.ts";

/** Not sent as startup parameters, which a pooler refuses or drops. */
const SET_UP = dialect.sqlToQuery(
  // Without the timeout a frozen process keeps its row locks, and nobody can take over its sessions. Compiling a
  // statement takes longer than any of ours runs.
  setAll({ ...NEUTRAL_SETTINGS, idle_in_transaction_session_timeout: "10s", jit: "off" }, "session"),
);

export async function openClusterStore(databaseUrl: string, log: Log, prepare = migrate): Promise<Store> {
  const connection = {
    connectionString: databaseUrl,
    application_name: "dutyroom",
    connectionTimeoutMillis: 10 * SECOND_MS,
  };
  const pool = new pg.Pool({
    ...connection,
    pipeline: true,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10 * SECOND_MS,
    async onConnect(client) {
      // The pool hears only idle clients, and an unheard error ends the process. A borrower learns from its next query.
      client.on("error", () => {});
      await client.query(SET_UP.sql, SET_UP.params);
    },
  });
  pool.on("error", (err) => log.warn({ err }, "Lost an idle connection to Postgres"));

  const db = databaseOn(pgDriver(pool));
  const close = async () => {
    if (!pool.ending) await pool.end();
  };
  try {
    await requireOwnSessions(connection);
    await prepare(db);
  } catch (cause) {
    await close();
    if (cause instanceof UsageError) throw cause;
    throw new Error("Could not open Postgres (check that it is running, and the database URL)", { cause });
  }
  return { mode: "cluster", db, close };
}
