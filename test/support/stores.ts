import { createHash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { cp, readFile, rename, rm } from "node:fs/promises";
import pg from "pg";
import { pino } from "pino";
import { describe, inject } from "vitest";
import { readMigrations } from "../../core/db/migrate.ts";
import { openStore } from "../../core/db/open.ts";
import { fromPackageRoot } from "../../core/db/package-root.ts";
import manifest from "../../package.json" with { type: "json" };
import { tempDir, tidyAfterTest } from "./cleanup.ts";
import { findProgram } from "./programs.ts";
import { describeWith, startRedis } from "./servers.ts";

export { tempDir };

/** An empty database on the Postgres that the whole run shares. A copy of a `migrated` one starts sooner. */
export async function freshDatabaseUrl(template: "template1" | "migrated" = "template1") {
  const response = await fetch(inject("postgresStarter"));
  if (!response.ok) throw new Error(await response.text());
  const serverUrl = await response.text();
  const administer = async (statement: string) => {
    const client = new pg.Client(serverUrl);
    await client.connect();
    await client.query(statement).finally(() => client.end());
  };
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  await administer(`create database ${name} template ${template} strategy file_copy`);
  tidyAfterTest(() => administer(`drop database ${name} with (force)`));
  return new URL(name, serverUrl).href;
}

/** While one thread holds it, V8 reuses its machine code in every other, which saves two thirds of each start. */
let compiledEngine: Promise<unknown> | undefined;

/** A data folder with a migrated, empty database. It is a copy, since making one takes many seconds. */
export async function freshDataDir() {
  compiledEngine ??= readFile(fromPackageRoot("node_modules/@electric-sql/pglite/dist/pglite.wasm")).then(
    WebAssembly.compile,
  );
  await compiledEngine;
  const dir = tempDir();
  await cp(await templateDataDir(), dir, { recursive: true });
  return dir;
}

async function templateDataDir() {
  const inputs = [manifest.dependencies["@electric-sql/pglite"], ...readMigrations().map(({ hash }) => hash)];
  const key = createHash("sha256").update(inputs.join()).digest("hex").slice(0, 16);
  const template = fromPackageRoot(`node_modules/.cache/dutyroom/${key}`);
  if (existsSync(template)) return template;
  const draft = `${template}-${randomUUID()}`;
  try {
    await (await openStore({ dataDir: draft, log: pino({ level: "silent" }) })).close();
    await rename(draft, template);
  } catch (error) {
    // Another test file may have finished first.
    if (!existsSync(template)) throw error;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
  return template;
}

export interface Mode {
  name: "embedded" | "cluster";
  /** A new, empty installation, removed when the test finishes. */
  prepare(): Promise<{ dataDir: string; env: Record<string, string>; redis?: Awaited<ReturnType<typeof startRedis>> }>;
}

export const embedded: Mode = { name: "embedded", prepare: async () => ({ dataDir: await freshDataDir(), env: {} }) };

export const cluster: Mode = {
  name: "cluster",
  async prepare() {
    const [databaseUrl, redis] = await Promise.all([freshDatabaseUrl("migrated"), startRedis()]);
    return { dataDir: tempDir(), env: { DUTYROOM_DATABASE_URL: databaseUrl, DUTYROOM_REDIS_URL: redis.url }, redis };
  },
};

/** For a test that holds in either mode. Where the servers are installed, a cluster starts several times sooner. */
export const quickestMode: Mode = findProgram("postgres") && findProgram("redis") ? cluster : embedded;

export function describeInBothModes(name: string, suite: (mode: Mode) => void) {
  describe(`${name} (embedded)`, () => suite(embedded));
  describeWith(["postgres", "redis"], `${name} (cluster)`, () => suite(cluster));
}
