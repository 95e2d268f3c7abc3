import { Redis } from "ioredis";
import pg from "pg";
import { startPostgres } from "../support/postgres.ts";
import { requireProgram } from "../support/programs.ts";
import { reservePort } from "./ports.ts";
import { type Stage, says } from "./stage.ts";

export async function startDatabase(stage: Stage) {
  const { url, stop } = await startPostgres();
  stage.onClear(stop);
  async function connect(application_name: string) {
    const client = new pg.Client({ connectionString: url, application_name }).on("error", () => {});
    await client.connect();
    return client;
  }
  const admin = await connect("psql");
  await admin.query(`CREATE TABLE stock (id int PRIMARY KEY, sold int NOT NULL DEFAULT 0);
    INSERT INTO stock SELECT generate_series(0, 99);
    CREATE ROLE monitor LOGIN IN ROLE pg_monitor`);
  return {
    url,
    monitorUrl: url.replace("postgres@", "monitor@"),
    /** A batch job updates every row and never commits. */
    async holdLocks() {
      await (await connect("stocktake")).query("BEGIN; UPDATE stock SET sold = 0");
    },
    async waitingSessions() {
      return (await admin.query("SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock'")).rows.length;
    },
  };
}

async function startRedis(stage: Stage, flags: string[] = []) {
  const port = await reservePort();
  await stage.start(requireProgram("redis"), ["--port", `${port}`, "--bind", "127.0.0.1", "--save", "", ...flags], {
    isReady: says("Ready to accept connections"),
  });
  return `redis://127.0.0.1:${port}`;
}

/** Dutyroom's own stores, apart from those that it watches. Its embedded database would take far longer to create. */
export async function startClusterStores(stage: Stage) {
  const { url, stop } = await startPostgres();
  stage.onClear(stop);
  return { DUTYROOM_DATABASE_URL: url, DUTYROOM_REDIS_URL: await startRedis(stage) };
}

export async function startCache(stage: Stage) {
  const url = await startRedis(stage, ["--maxmemory", "16mb", "--maxmemory-policy", "noeviction"]);
  const client = new Redis(url).on("error", () => {});
  stage.onClear(() => client.disconnect());
  return {
    url,
    /** An import writes keys that never expire, until Redis refuses. */
    async fill() {
      for (let key = 0; key < 2000; key++) {
        if (!(await client.set(`import:${key}`, Buffer.alloc(16_000)).catch(() => false))) return;
      }
    },
    refusedWrites: async () => Number(/errorstat_OOM:count=(\d+)/.exec(await client.info("errorstats"))?.[1] ?? 0),
  };
}
