import { existsSync } from "node:fs";
import { access, constants, stat, statfs } from "node:fs/promises";
import { dirname } from "node:path";
import { auditKeyOf, keyFile, storedSecret, UNKEYED } from "../../core/audit/key.ts";
import { awaitsKey } from "../../core/backup/first-start.ts";
import { hasEmbeddedDatabase, withStore } from "../../core/backup/store.ts";
import { describePostgres, describeSchema } from "../../core/db/examine.ts";
import { examine, type Finding, type ProbeResult } from "../../core/features/finding.ts";
import type { Growth } from "../../core/retention/growth.ts";
import { withDeadline } from "../../core/util/abort.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import { UsageError } from "../../core/util/errors.ts";
import { type Stored, storedIn } from "../../gateway/storage/stored.ts";
import { showBytes } from "../../ops/analysis/amounts.ts";
import { sampleRedis } from "../../ops/sources/databases/redis/sample.ts";
import { Client } from "../client/client.ts";
import type { ServerCard } from "../client/send.ts";
import type { Settings } from "../config.ts";

const MIB = 2 ** 20;
/** A new embedded database takes 40 MiB, and its write-ahead log may grow by 200 between checkpoints. */
const LEAST_FREE_MIB = 256;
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
  if (settings.cluster)
    return withStore(settings, async ({ db }) => `${await describePostgres(db)}, ${await describeSchema(db)}`);
  if (running) {
    const ready = await fetch(`${running.url}/readyz`, { signal: AbortSignal.timeout(PATIENCE_MS) });
    if (ready.ok) return "it answers the server";
    throw new Error("It does not answer the server. Check the server's log and the disk's free space.");
  }
  if (!hasEmbeddedDatabase(settings)) return "embedded, made at the first start";
  return withStore(settings, async ({ db }) => `embedded, ${await describeSchema(db)}`).catch((error): ProbeResult => {
    if (error instanceof UsageError)
      return { result: "unchecked", detail: "embedded, and another Dutyroom has it open" };
    throw error;
  });
}

async function probeRedis(url: string): Promise<string> {
  const { info } = await withDeadline(PATIENCE_MS, undefined, (ended) =>
    sampleRedis(url, { ended, queries: new Set() }),
  );
  if (info.text("role") === "slave") throw new Error("It is a read-only replica, and Dutyroom needs the primary.");
  return `version ${info.text("redis_version")}`;
}

/** Undefined while nothing is stored. Only its server can read an embedded database that is in use. */
export async function readStored(settings: Settings, running: ServerCard | undefined): Promise<Stored | undefined> {
  if (!settings.cluster && running) return new Client(running).json<Stored>("/api/storage");
  if (!settings.cluster && !hasEmbeddedDatabase(settings)) return undefined;
  const stored = await withStore(settings, ({ db }) => storedIn(db));
  return stored.bytes > 0 ? stored : undefined;
}

export async function examineAudit({ config, cluster }: Settings, stored?: Stored): Promise<Finding[]> {
  const subject = "audit";
  const { data_dir: dataDir } = config.server;
  const secret = config.audit.key ?? (await storedSecret(dataDir));
  const wanted = stored?.awaitedAuditKey ?? (secret || cluster ? undefined : stored?.auditKeyId);
  if (wanted && auditKeyOf(secret).id !== wanted) return [{ subject, result: "failed", detail: awaitsKey(wanted) }];
  if (config.audit.key) return [{ subject, result: "ok", detail: "signed with the configured key" }];
  if (!cluster) return [{ subject, result: "ok", detail: "signed with audit.key in the data folder" }];
  const shareKey = `Only this data folder has a key. Set DUTYROOM_AUDIT_KEY to the text of ${keyFile(dataDir)} for every process.`;
  return [{ subject, result: "unchecked", detail: secret ? shareKey : UNKEYED }];
}

const LEAST_DAYS_OF_ROOM = 30;

export async function judgeGrowth(
  { bytes, largest, recent }: Growth,
  { cluster, config }: Settings,
): Promise<ProbeResult> {
  const tables = largest.map(({ table, bytes }) => `${table} ${showBytes(bytes)}`).join(", ");
  const size = `${showBytes(bytes)} (${tables})`;
  if (!recent) return { result: "ok", detail: `${size}. Its growth a day shows once it has run on two days` };
  const { days, bytesADay } = recent;
  const period = days === 1 ? "over the last day" : `over the last ${days} days`;
  if (bytesADay <= 0) return { result: "ok", detail: `${size}, with no growth ${period}` };
  const detail = `${size}, growing by ${showBytes(bytesADay)} a day ${period}`;
  // Postgres does not say how much room its disk has.
  if (cluster) return { result: "ok", detail };
  const { bavail, bsize } = await statfs(config.server.data_dir);
  const daysOfRoom = Math.floor((bavail * bsize) / bytesADay);
  const outlook = `${detail}. Its disk has room for ${daysOfRoom} more days`;
  return daysOfRoom < LEAST_DAYS_OF_ROOM
    ? { result: "failed", detail: `${outlook}. Enlarge the disk, or set periods under [retention].` }
    : { result: "ok", detail: outlook };
}
