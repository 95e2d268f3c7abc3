import pg from "pg";
import { TimedOut, withDeadline } from "../util/abort.ts";
import { SECOND_MS } from "../util/clock.ts";
import { UsageError } from "../util/errors.ts";

/** Enough for two to meet at one of several poolers behind one address. */
const CLIENTS = 4;
const PATIENCE_MS = 10 * SECOND_MS;

const REMEDY = "or point DUTYROOM_DATABASE_URL at Postgres itself.";
const SHARED = `The pooler in front of Postgres shares connections between transactions, which loses Dutyroom's prepared statements and settings. In PgBouncer, set pool_mode=session for this database or user, ${REMEDY}`;
const TOO_FEW = `The pooler in front of Postgres has too few free connections. Give its pool 10 for each Dutyroom process, in session mode, ${REMEDY}`;

async function backendOf(client: pg.Client): Promise<number> {
  return (await client.query("select pg_backend_pid() as pid")).rows[0].pid;
}

/**
 * In session mode each client keeps a backend of its own. Otherwise an idle pool hands its last backend to the next
 * client, and one that is busy or rotates gives a client another.
 */
async function sharesBackends(first: pg.Client, connect: () => Promise<pg.Client>): Promise<boolean> {
  // A pooler greets a client with a process id that it has made up.
  if (Reflect.get(first, "processID") === (await backendOf(first))) return false;
  const clients = [first];
  while (clients.length < CLIENTS) clients.push(await connect());
  const backends = new Set<number>();
  for (const client of [...clients, ...clients]) {
    const backend = await backendOf(client);
    if (backend !== (await backendOf(client))) return true;
    backends.add(backend);
  }
  return backends.size !== clients.length;
}

/** Refuses a pooler in transaction or statement mode. */
export async function requireOwnSessions(config: pg.ClientConfig): Promise<void> {
  const opened: pg.Client[] = [];
  async function connect() {
    const client = new pg.Client(config).on("error", () => {});
    opened.push(client);
    await client.connect();
    return client;
  }
  try {
    const first = await connect();
    if (await withDeadline(PATIENCE_MS, undefined, () => sharesBackends(first, connect))) throw new UsageError(SHARED);
  } catch (error) {
    throw error instanceof TimedOut ? new UsageError(TOO_FEW) : error;
  } finally {
    await Promise.allSettled(opened.map((client) => client.end()));
  }
}
