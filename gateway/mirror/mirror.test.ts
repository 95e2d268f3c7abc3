import { appendFileSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { sql } from "drizzle-orm";
import { pino } from "pino";
import { expect, it } from "vitest";
import { openStore } from "../../core/db/open.ts";
import { appendToMirror } from "../../core/mirror/append.ts";
import { tidyAfterTest } from "../../test/support/cleanup.ts";
import { gate } from "../../test/support/gate.ts";
import { describeWith } from "../../test/support/servers.ts";
import { cluster, describeInBothModes, type Mode, tempDir } from "../../test/support/stores.ts";
import { Exporter } from "./exporter.ts";

const event = (runId: string, at = "2030-01-01T12:00:00Z") => ({
  at: new Date(at),
  event: { type: "run.ended", runId, reason: "answered" } as const,
});

async function openMirror(mode: Mode) {
  const { dataDir, env } = await mode.prepare();
  const { db, close } = await openStore({
    dataDir,
    databaseUrl: env.DUTYROOM_DATABASE_URL,
    log: pino({ level: "silent" }),
  });
  tidyAfterTest(close);
  const folder = tempDir();
  const file = (day = "2030-01-01") => join(folder, `${day}.ndjson`);
  return {
    db,
    file,
    add: (...recorded) => db.transaction((tx) => appendToMirror(tx, recorded)),
    /** As a newly started gateway would. */
    async export() {
      const exporter = new Exporter(db, pino({ level: "silent" }), folder);
      await exporter.export().finally(() => exporter.close());
    },
    read: (day?: string) =>
      readFileSync(file(day), "utf8")
        .trimEnd()
        .split("\n")
        .map((line) => JSON.parse(line))
        .map(({ seq, runId }) => `${seq} ${runId}`),
  };
}

describeInBothModes("the mirror files", (mode) => {
  it("resume after a torn line with no gap or double, and are written again if deleted", async () => {
    const mirror = await openMirror(mode);
    const long = "长".repeat(50_000);
    await mirror.add(event("a"), event(long));
    await mirror.export();
    appendFileSync(mirror.file(), '{"seq":3,"at":"2030-01');
    await mirror.add(event("c"));
    await mirror.export();
    expect(mirror.read()).toEqual(["1 a", `2 ${long}`, "3 c"]);

    rmSync(mirror.file());
    await mirror.export();
    expect(mirror.read()).toEqual(["1 a", `2 ${long}`, "3 c"]);
  });

  it("are moved aside, not continued, when the database has been replaced", async () => {
    const mirror = await openMirror(mode);
    const old = '{"seq":1,"at":"2029-06-01T00:00:00.000Z"}\n';
    appendFileSync(mirror.file(), old);
    await mirror.add(event("new"));
    await mirror.export();
    expect(mirror.read()).toEqual(["1 new"]);
    const folder = dirname(mirror.file());
    const aside = readdirSync(folder).find((name) => name.startsWith("earlier-database-"));
    expect(readFileSync(join(folder, `${aside}/2030-01-01.ndjson`), "utf8")).toBe(old);
  });

  it("stay in order across midnight", async () => {
    const mirror = await openMirror(mode);
    await mirror.add(event("before"), event("after", "2030-01-02T00:00:01Z"), event("straggler"));
    await mirror.export();
    expect([mirror.read(), mirror.read("2030-01-02")]).toEqual([["1 before"], ["2 after", "3 straggler"]]);
  });
});

describeWith(["postgres", "redis"], "the mirror's numbers", () => {
  it("never show a later event before an earlier one has committed, and skip none after a rollback", async () => {
    const mirror = await openMirror(cluster);
    for (const [name, end] of [
      ["slow", () => {}],
      ["undone", () => Promise.reject(new Error("changed my mind"))],
    ]) {
      const [appended, release] = [gate(), gate()];
      const slow = mirror.db.transaction(async (tx) => {
        await appendToMirror(tx, [event(name)]);
        await tx.execute(sql`select`);
        appended.open();
        await release.opened;
        await end();
      });
      await appended.opened;
      const quick = mirror.add(event(`after ${name}`));
      const waitingForIt = sql`select from pg_locks where not granted and database = (
        select oid from pg_database where datname = current_database())`;
      await expect.poll(async () => (await mirror.db.execute(waitingForIt)).rows.length).toBe(1);
      release.open();
      await Promise.allSettled([slow, quick]);
    }
    await mirror.export();
    expect(mirror.read()).toEqual(["1 slow", "2 after slow", "3 after undone"]);
  });

  it("have no gap or double when several write at once", async () => {
    const mirror = await openMirror(cluster);
    const writers = Array.from({ length: 4 }, async () => {
      for (let n = 0; n < 50; n++) {
        await mirror.add(event("x"));
      }
    });
    await Promise.all(writers);
    await mirror.export();
    expect(mirror.read()).toEqual(Array.from({ length: 200 }, (_, n) => `${n + 1} x`));
  });
});
