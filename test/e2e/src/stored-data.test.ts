// Each folder in test/fixtures/stored-data is what one release stored, and every later release must open it.
// Before a release, write its own with: WRITE_FIXTURE=1 npx vitest run test/e2e/stored-data
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { fromPackageRoot, packageVersion } from "../../../core/db/package-root.ts";
import { transcribe } from "../../../gateway/mirror/transcript.ts";
import { idIn } from "../../support/approvals.ts";
import { tempDir } from "../../support/cleanup.ts";
import { testClock } from "../../support/dutyroom.ts";
import { keptTables } from "../../support/kept-tables.ts";
import {
  backUpTo,
  bareCluster,
  expectToCarryOn,
  linesIn,
  liveIn,
  restoreFrom,
  settingsOf,
  startOn,
} from "../../support/lived-in.ts";
import { describeWith } from "../../support/servers.ts";
import { expectSettled, settledToml, settleIn } from "../../support/settled-in.ts";
import { embedded } from "../../support/stores.ts";

const FIXTURES = fromPackageRoot("test/fixtures/stored-data");
const BACKUP = "backup.ndjson.gz";
const KEY = "audit.key";

const dayFilesIn = (folder: string) => readdirSync(folder).filter((name) => name.endsWith(".ndjson"));

const mirrorIn = (folder: string) =>
  dayFilesIn(folder)
    .sort()
    .flatMap((name) => readFileSync(join(folder, name), "utf8").split("\n").slice(0, -1))
    .map((line) => JSON.parse(line));

async function writeFixture(folder: string) {
  const store = await embedded.prepare();
  const room = await startOn(store, { toml: settledToml() });
  await liveIn(room);
  await settleIn(room);
  const mirror = join(store.dataDir, "mirror");
  await expect.poll(() => mirrorIn(mirror)).toEqual(await room.mirror());
  await room.app.stop();
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(join(folder, "mirror"), { recursive: true });
  for (const name of dayFilesIn(mirror)) cpSync(join(mirror, name), join(folder, "mirror", name));
  await backUpTo(join(folder, BACKUP), await settingsOf(store));
  cpSync(join(store.dataDir, KEY), join(folder, KEY));
  const filled = Object.keys(rowCountsIn(join(folder, BACKUP)));
  expect(filled).toEqual(expect.arrayContaining(keptTables("madeByPeople")));
}

/** How many rows each table has in a backup. */
function rowCountsIn(backup: string) {
  const counts = {};
  let table = "";
  for (const line of linesIn(backup).map((text) => JSON.parse(text))) {
    if (line.table) table = line.table;
    else if (Array.isArray(line)) counts[table] = (counts[table] ?? 0) + 1;
  }
  return counts;
}

const jobKeysIn = (backup: string) =>
  linesIn(backup)
    .flatMap((line) => line.match(/"(recheck|remedy):[^"]+"/g) ?? [])
    .sort();

if (process.env.WRITE_FIXTURE)
  it("writes this release's fixture", () => writeFixture(join(FIXTURES, packageVersion())));

describeWith(["postgres", "redis"], "what a release stored", () => {
  const releases = new Set([...readdirSync(FIXTURES), ...(process.env.WRITE_FIXTURE ? [packageVersion()] : [])]);

  it.each([...releases])("opens whole, from %s", async (release) => {
    const folder = join(FIXTURES, release);
    const store = await bareCluster();
    cpSync(join(folder, "mirror"), join(store.dataDir, "mirror"), { recursive: true });
    // A backup of version 1 holds its key, and a later one has it beside it.
    if (existsSync(join(folder, KEY))) cpSync(join(folder, KEY), join(store.dataDir, KEY));
    const { leftOut } = await restoreFrom(join(folder, BACKUP), await settingsOf(store));
    expect(leftOut).toEqual([]);
    const again = join(tempDir(), BACKUP);
    await backUpTo(again, await settingsOf(store));
    expect(JSON.parse(linesIn(again)[0]).audit).not.toHaveProperty("key");
    // Batches of checks have become jobs. Of one that had ended, only the key is ever read again.
    const { check_batches: _, ...rowCounts } = rowCountsIn(join(folder, BACKUP));
    expect(rowCountsIn(again)).toMatchObject(rowCounts);
    expect(jobKeysIn(again)).toEqual(jobKeysIn(join(folder, BACKUP)));
    expect(jobKeysIn(again)).not.toEqual([]);

    // Back at that day, or the data would have aged out and the schedule would be due.
    const stored = mirrorIn(join(folder, "mirror"));
    const behindMs = Date.now() - Date.parse(stored.at(-1).at);
    const clock = { ...testClock(), now: () => new Date(Date.now() - behindMs) };
    const room = await startOn(store, { clock, toml: settledToml() });
    await expectToCarryOn(room, stored, [{ service: "api" }, { service: "web", status: "resolved" }]);
    await expectSettled(room);
    expect(stored.map(transcribe).join("\n")).toContain("why is 支付网关 slow?");
    await room.heard(({ chat, text }) => chat === "fixes" && text.includes("Voided, because a backup was restored"));
    await room.ask(`/approve ${idIn(await room.ask("restart db", { chat: "fixes" }))}`, { chat: "fixes" });
    await room.heard(({ text }) => text.includes("restarted db"));
    await expect.poll(() => mirrorIn(join(store.dataDir, "mirror")).length).toBeGreaterThan(stored.length);
    expect(readdirSync(join(store.dataDir, "mirror")).join()).not.toContain("earlier-database");
  });
});
