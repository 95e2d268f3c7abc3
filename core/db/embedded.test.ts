import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Worker, WorkerOptions } from "node:worker_threads";
import { sql } from "drizzle-orm";
import { pino } from "pino";
import { beforeEach, expect, it, onTestFinished, vi } from "vitest";
import { freshDataDir, tempDir } from "../../test/support/stores.ts";
import { UPKEEP_INTERVAL_MS } from "./embedded.ts";
import { isStoreUnavailable, openStore } from "./open.ts";
import { leases } from "./tables.ts";

// The threads are real. This only keeps hold of the latest, and can load a module into it first.
const threads = vi.hoisted(() => ({}) as { latest: Worker; execArgv: string[] });
vi.mock("node:worker_threads", async (original) => {
  const real = await original<typeof import("node:worker_threads")>();
  class WatchedWorker extends real.Worker {
    constructor(path: string, options: WorkerOptions) {
      super(path, { ...options, execArgv: threads.execArgv });
      threads.latest = this;
    }
  }
  return { ...real, Worker: WatchedWorker };
});
beforeEach(() => {
  threads.execArgv = [];
});

function preloadInThread(source: string) {
  const path = join(tempDir(), "preload.cjs");
  writeFileSync(path, `const fs = require("node:fs"); ${source}`);
  threads.execArgv = ["--require", path];
}

async function open(dataDir: string) {
  const store = await openStore({ dataDir, log: pino({ enabled: false }) });
  onTestFinished(store.close);
  return store.db;
}

const lease = (name: string) => ({ name, holder: "test", expiresAt: new Date(0) });

it("flushes each commit to the disk before confirming it", async () => {
  const dataDir = await freshDataDir();
  const tally = join(tempDir(), "flushes");
  preloadInThread(`
    const { fsyncSync } = fs;
    fs.fsyncSync = (fd) => { fsyncSync(fd); fs.appendFileSync(${JSON.stringify(tally)}, "."); };`);
  const db = await open(dataDir);
  for (const name of ["a", "b", "c"]) {
    writeFileSync(tally, "");
    await db.transaction((tx) => tx.insert(leases).values(lease(name)));
    expect(readFileSync(tally, "utf8")).not.toBe("");
  }
});

it("refuses a second user of the folder, and the outer db inside a transaction", async () => {
  const dataDir = await freshDataDir();
  const db = await open(dataDir);
  await expect(open(dataDir)).rejects.toThrow(`Another Dutyroom is using the data folder ${dataDir}`);
  await expect(db.transaction(() => db.transaction(async () => {}))).rejects.toThrow("Use `tx`");
});

it("fails the transaction of a dead thread, then recovers what was committed", async () => {
  const db = await open(await freshDataDir());
  await db.insert(leases).values(lease("kept"));
  const interrupted = db.transaction(async (tx) => {
    await tx.insert(leases).values(lease("lost"));
    await threads.latest.terminate();
  });
  expect(await interrupted.catch(isStoreUnavailable)).toBe(true);
  expect(await db.select().from(leases)).toEqual([lease("kept")]);
});

it("reports a full disk as an outage, and works again once there is room", async () => {
  const dataDir = await freshDataDir();
  const full = join(tempDir(), "full");
  preloadInThread(`
    const { writeSync } = fs;
    fs.writeSync = (...args) => {
      if (fs.existsSync(${JSON.stringify(full)})) throw Object.assign(new Error("disk full"), { code: "ENOSPC" });
      return writeSync(...args);
    };`);
  const db = await open(dataDir);
  await db.insert(leases).values(lease("before"));
  writeFileSync(full, "");
  expect(await db.insert(leases).values(lease("during")).catch(isStoreUnavailable)).toBe(true);
  rmSync(full);
  await db.insert(leases).values(lease("after"));
  expect(await db.select().from(leases)).toEqual([lease("before"), lease("after")]);
});

it("opens a folder whose first start was cut short", async () => {
  const dataDir = tempDir();
  preloadInThread(`
    const { writeSync } = fs;
    let writes = 0;
    fs.writeSync = (...args) => (++writes === 100 ? process.exit(1) : writeSync(...args));`);
  await expect(open(dataDir)).rejects.toThrow("Could not open the database");
  expect(existsSync(join(dataDir, "db.new"))).toBe(true);
  threads.execArgv = [];
  expect(await (await open(dataDir)).$count(leases)).toBe(0);
});

it("reclaims dead rows and checkpoints on a timer", async () => {
  const dataDir = await freshDataDir();
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const db = await open(dataDir);
  await db.insert(leases).values(lease("dead"));
  await db.delete(leases);
  const measure = () =>
    db
      .select({ bytes: sql`pg_relation_size('leases')`, checkpoint: sql`checkpoint_lsn` })
      .from(sql`pg_control_checkpoint()`);
  const [before] = await measure();
  expect(before?.bytes).toBeGreaterThan(0);
  vi.advanceTimersByTime(UPKEEP_INTERVAL_MS);
  await expect.poll(measure).toEqual([{ bytes: 0, checkpoint: expect.toSatisfy((at) => at !== before?.checkpoint) }]);
});
