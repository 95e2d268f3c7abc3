import { appendFileSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { pino } from "pino";
import { expect, it } from "vitest";
import { openStore } from "../../core/db/open.ts";
import { events } from "../../core/mirror/tables.ts";
import { tidyAfterTest } from "../../test/support/cleanup.ts";
import { gate } from "../../test/support/gate.ts";
import { describeWith } from "../../test/support/servers.ts";
import { cluster, describeInBothModes, type Mode, tempDir } from "../../test/support/stores.ts";
import { Exporter } from "./exporter.ts";
import { sequenceEvents } from "./sequencer.ts";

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
    /** As a newly started gateway would. */
    async export() {
      await sequenceEvents(db);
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
    await mirror.db.insert(events).values([event("a"), event(long)]);
    await mirror.export();
    appendFileSync(mirror.file(), '{"seq":3,"at":"2030-01');
    await mirror.db.insert(events).values(event("c"));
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
    await mirror.db.insert(events).values(event("new"));
    await mirror.export();
    expect(mirror.read()).toEqual(["1 new"]);
    const folder = dirname(mirror.file());
    const aside = readdirSync(folder).find((name) => name.startsWith("earlier-database-"));
    expect(readFileSync(join(folder, `${aside}/2030-01-01.ndjson`), "utf8")).toBe(old);
  });

  it("stay in order across midnight", async () => {
    const mirror = await openMirror(mode);
    await mirror.db
      .insert(events)
      .values([event("before"), event("after", "2030-01-02T00:00:01Z"), event("straggler")]);
    await mirror.export();
    expect([mirror.read(), mirror.read("2030-01-02")]).toEqual([["1 before"], ["2 after", "3 straggler"]]);
  });
});

describeWith(["postgres", "redis"], "the sequencer", () => {
  it("puts a transaction that commits late in the mirror, after those that overtook it", async () => {
    const mirror = await openMirror(cluster);
    const [inserted, commit] = [gate(), gate()];
    const slow = mirror.db.transaction(async (tx) => {
      await tx.insert(events).values(event("slow"));
      inserted.open();
      await commit.opened;
    });
    await inserted.opened;
    await mirror.db.insert(events).values(event("quick"));
    await mirror.export();
    expect(mirror.read()).toEqual(["1 quick"]);
    commit.open();
    await slow;
    await mirror.export();
    expect(mirror.read()).toEqual(["1 quick", "2 slow"]);
  });

  it("leaves no gap or double when several run at once", async () => {
    const mirror = await openMirror(cluster);
    const writers = Array.from({ length: 4 }, async () => {
      for (let n = 0; n < 50; n++) {
        await mirror.db.insert(events).values(event("x"));
        await sequenceEvents(mirror.db).catch(() => {});
      }
    });
    await Promise.all(writers);
    await mirror.export();
    expect(mirror.read()).toEqual(Array.from({ length: 200 }, (_, n) => `${n + 1} x`));
  });
});
