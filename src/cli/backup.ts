import { statSync } from "node:fs";
import { type FileHandle, open, rename, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { dump } from "../../core/backup/dump.ts";
import { chunksOf, scratchFile } from "../../core/backup/file.ts";
import { checkBackup, type Summary } from "../../core/backup/format.ts";
import { nothingToBackUp } from "../../core/backup/snapshot.ts";
import { hasEmbeddedDatabase, withStore } from "../../core/backup/store.ts";
import { describeError, UsageError } from "../../core/util/errors.ts";
import { findServer } from "../client/local-server.ts";
import { loadSettings } from "../config.ts";
import type { Flags } from "./flags.ts";
import { withClient } from "./with-client.ts";

const KEEP_THE_KEY =
  "The audit key is not in it, and a restored log verifies only with that. Keep a copy elsewhere: of the configured key, or else of audit.key in the data folder.";

export async function run({ config, force }: Flags, [target = "."]: string[]): Promise<void> {
  if (target === "-") return toStandardOutput(config);
  const stamp = new Date().toISOString().replace(/[-:]|\.\d+/g, "");
  const isFolder = target.endsWith("/") || statSync(target, { throwIfNoEntry: false })?.isDirectory();
  const path = isFolder ? join(target, `dutyroom-${stamp}.ndjson.gz`) : target;
  const existing = statSync(path, { throwIfNoEntry: false });
  if (existing && !existing.isFile()) throw new UsageError(`${path} is not a file. For standard output, give -.`);
  if (existing && !force) throw new UsageError(`${path} exists. Give another name, or add --force to replace it.`);

  // It gets its name only once it is whole and on the disk.
  const draft = `${path}.${process.pid}.partial`;
  const file = await open(draft, "wx+", 0o600).catch((error) => {
    throw new UsageError(`Cannot write ${path} (${describeError(error)}). Check the folder and its permissions.`);
  });
  try {
    const { rows } = await take(config, file);
    await file.sync();
    await rename(draft, path);
    console.log(`Backed up ${rows} rows to ${path}.`);
    console.log(KEEP_THE_KEY);
  } finally {
    await file.close();
    await rm(draft, { force: true });
  }
}

async function toStandardOutput(configFile: string | undefined): Promise<void> {
  if (process.stdout.isTTY) throw new UsageError("A backup is not text. Redirect it, as in: dutyroom backup - > FILE");
  const file = await scratchFile(tmpdir());
  try {
    await take(configFile, file);
    await pipeline(chunksOf(file), process.stdout, { end: false });
  } finally {
    await file.close();
  }
}

/** Postgres takes any number of readers. An embedded database has one, so a running server is asked. */
async function take(configFile: string | undefined, file: FileHandle): Promise<Summary> {
  const settings = process.env.DUTYROOM_URL ? undefined : await loadSettings(configFile);
  if (settings && (settings.cluster || !(await findServer(settings.config.server.data_dir)))) {
    const { config, cluster } = settings;
    if (!cluster && !hasEmbeddedDatabase(settings)) throw nothingToBackUp(config.server.data_dir);
    await withStore(settings, (store) => dump(store, config, file));
  } else {
    // The server says nothing for as long as it takes to make one.
    const asked = { body: {}, silenceMs: 0 };
    await withClient(configFile, async (client) => writeFile(file, await client.request("/api/backup", asked)));
  }
  return checkBackup(file);
}
