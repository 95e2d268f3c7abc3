import { once } from "node:events";
import { mkdtemp, rm, statfs } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { drizzle } from "drizzle-orm/node-postgres";
import pg from "pg";
import type { TestProject } from "vitest/node";
import { migrate } from "../../core/db/migrate.ts";
import { startPostgres } from "./postgres.ts";

declare module "vitest" {
  interface ProvidedContext {
    /** Removed when the run ends. */
    tempRoot: string;
    /** Answers with the URL of the run's Postgres, which starts when a test first asks. */
    postgresStarter: string;
  }
}

/** The run makes and drops about a thousand databases, which in memory takes a third of the time. */
async function inMemoryIfRoomy() {
  const memory = await statfs("/dev/shm").catch(() => undefined);
  return memory && memory.bavail * memory.bsize > 2 ** 31 ? "/dev/shm" : tmpdir();
}

async function startWithTemplate() {
  const postgres = await startPostgres({ under: await inMemoryIfRoomy() });
  const using = async (database: string, work: (client: pg.Client) => Promise<unknown>) => {
    const client = new pg.Client(new URL(database, postgres.url).href);
    await client.connect();
    await work(client).finally(() => client.end());
  };
  await using("postgres", (client) => client.query("create database migrated"));
  await using("migrated", (client) => migrate(drizzle({ client })));
  return postgres;
}

export default async function setUp(project: TestProject) {
  let postgres: ReturnType<typeof startPostgres> | undefined;
  const starter = createServer((_request, response) => {
    postgres ??= startWithTemplate();
    postgres.then(
      ({ url }) => response.end(url),
      (error) => response.writeHead(500).end(String(error)),
    );
  }).listen(0, "127.0.0.1");
  await once(starter, "listening");
  const tempRoot = await mkdtemp(join(tmpdir(), "dutyroom-test-"));
  project.provide("postgresStarter", `http://127.0.0.1:${(starter.address() as AddressInfo).port}`);
  project.provide("tempRoot", tempRoot);

  return async () => {
    starter.close().closeAllConnections();
    await (await postgres?.catch(() => undefined))?.stop();
    await rm(tempRoot, { recursive: true, force: true });
  };
}
