import { existsSync } from "node:fs";
import { access, constants, stat, statfs } from "node:fs/promises";
import { dirname } from "node:path";
import { sql } from "drizzle-orm";
import { hasEmbeddedDatabase, withStore } from "../../core/backup/store.ts";
import { migrationsIn, rowsOf } from "../../core/db/catalogue.ts";
import { readMigrations } from "../../core/db/migrate.ts";
import { theRow } from "../../core/db/rows.ts";
import type { Db } from "../../core/db/store.ts";
import { examine, type Finding, type ProbeResult } from "../../core/features/finding.ts";
import { withDeadline } from "../../core/util/abort.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import { UsageError } from "../../core/util/errors.ts";
import { sampleRedis } from "../../ops/sources/databases/redis/sample.ts";
import type { ServerCard } from "../cli/send.ts";
import type { Settings } from "../config.ts";

const MIB = 2 ** 20;
/** A new embedded database takes 40 MiB, and its write-ahead log may grow by 200 between checkpoints. */
const LEAST_FREE_MIB = 256;
const OLDEST_POSTGRES = 15;
const PATIENCE_MS = 10 * SECOND_MS;

export function examineStorage(settings: Settings, running: ServerCard | undefined): Promise<Finding[]> {
  const { cluster, config } = settings;
  const folderRemedy = "Make it a folder that this user can write to, or set another data_dir under [server].";
  const redisRemedy =
    "Check that it is running, and DUTYROOM_REDIS_URL. Until then nothing is lost, but work is slower.";
  return Promise.all([
    examine("data folder", () => probeFolder(config.server.data_dir), folderRemedy),
    examine("database", () => probeDatabase(settings, running)),
    ...(cluster ? [examine("Redis", () => probeRedis(cluster.redisUrl), redisRemedy)] : []),
  ]);
}

async function probeFolder(dataDir: string): Promise<string | ProbeResult> {
  let nearest = dataDir;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  if (!(await stat(nearest)).isDirectory()) throw new Error(`${nearest} is a file.`);
  await access(nearest, constants.W_OK);
  const { bavail, bsize } = await statfs(nearest);
  const freeMib = Math.floor((bavail * bsize) / MIB);
  const detail = `${dataDir}${nearest === dataDir ? "" : " (made at the first start)"}, ${freeMib} MiB free`;
  return freeMib < LEAST_FREE_MIB ? { result: "failed", detail: `${detail}. Make room on its disk.` } : detail;
}

async function probeDatabase(settings: Settings, running: ServerCard | undefined): Promise<string | ProbeResult> {
  if (settings.cluster) return withStore(settings, async ({ db }) => `${await postgresOf(db)}, ${await schemaOf(db)}`);
  if (running) {
    const ready = await fetch(`${running.url}/readyz`, { signal: AbortSignal.timeout(PATIENCE_MS) });
    if (ready.ok) return "it answers the server";
    throw new Error("It does not answer the server. Check the server's log and the disk's free space.");
  }
  if (!hasEmbeddedDatabase(settings)) return "embedded, made at the first start";
  return withStore(settings, async ({ db }) => `embedded, ${await schemaOf(db)}`).catch((error): ProbeResult => {
    if (error instanceof UsageError)
      return { result: "unchecked", detail: "embedded, and another Dutyroom has it open" };
    throw error;
  });
}

async function postgresOf(db: Db): Promise<string> {
  const { version, isStandby, mayCreate } = theRow(
    await rowsOf<{ version: number; isStandby: boolean; mayCreate: boolean | null }>(
      db,
      sql`select current_setting('server_version_num')::int / 10000 as version, pg_is_in_recovery() as "isStandby",
            has_schema_privilege(current_schema(), 'create') as "mayCreate"`,
    ),
  );
  if (version < OLDEST_POSTGRES) throw new Error(`Postgres ${version} is too old. Use ${OLDEST_POSTGRES} or later.`);
  if (isStandby) throw new Error("This Postgres is a read-only standby. Name the primary in DUTYROOM_DATABASE_URL.");
  if (!mayCreate) throw new Error("This account cannot create tables. Make it the owner of the database.");
  return `Postgres ${version}`;
}

async function schemaOf(db: Db): Promise<string> {
  const known = readMigrations().map(({ hash }) => hash);
  const applied = await migrationsIn(db);
  if (applied.some((hash) => !known.includes(hash))) {
    throw new Error("It is newer than this program. Upgrade Dutyroom, or restore a backup made with this version.");
  }
  if (applied.length === 0) return "empty until the first start";
  return applied.length === known.length ? "up to date" : "migrated at the next start, so take a backup first";
}

async function probeRedis(url: string): Promise<string> {
  const { info } = await withDeadline(PATIENCE_MS, undefined, (ended) =>
    sampleRedis(url, { ended, queries: new Set() }),
  );
  if (info.text("role") === "slave") throw new Error("It is a read-only replica, and Dutyroom needs the primary.");
  return `version ${info.text("redis_version")}`;
}
