import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { withStore } from "../../../core/backup/store.ts";
import { migrate } from "../../../core/db/migrate.ts";
import { leaveCard } from "../../../src/client/local-server.ts";
import { tempDir } from "../../support/cleanup.ts";
import { connectTo } from "../../support/databases.ts";
import { ADMIN_TOKEN, startDutyroom } from "../../support/dutyroom.ts";
import {
  backUpTo,
  bareCluster,
  configFor,
  expectToCarryOn,
  linesIn,
  liveIn,
  restoreFrom,
  settingsOf,
  startOn,
} from "../../support/lived-in.ts";
import { runProgram } from "../../support/program.ts";
import { describeWith } from "../../support/servers.ts";
import { embedded, freshDatabaseUrl } from "../../support/stores.ts";

const newPath = () => join(tempDir(), "backup.gz");
const modeOf = (path: string) => statSync(path).mode & 0o777;

const migration = (...sql: string[]) => ({ sql, hash: sql.join(), bps: true, folderMillis: 0 });

/** The children sort first, so they are loaded before the rows that they refer to. */
const FIRST = migration(
  "create table audit_log (seq bigint primary key, key_id text)",
  "create table z_parents (id bigint primary key generated always as identity)",
  `create table "A children" (id serial, parent bigint references z_parents, "say ""hi""" text, blob bytea, tags text[],
     doc jsonb, score float8, at timestamptz, words tsvector, size int generated always as (length(blob)) stored)`,
);
const SECOND = migration('alter table "A children" rename column score to weight');

/** Restoring needs no Redis, so the one named here is never contacted. */
async function smallDatabase(migrations = [], env = {}) {
  const url = await freshDatabaseUrl();
  const store = {
    dataDir: tempDir(),
    env: { DUTYROOM_DATABASE_URL: url, DUTYROOM_REDIS_URL: "redis://unused.invalid" },
  };
  const settings = await settingsOf(store, env);
  if (migrations.length > 0) await withStore(settings, ({ db }) => migrate(db, migrations));
  return { settings, url, ...(await connectTo(url)) };
}

describeWith(["postgres", "redis"], "a backup", () => {
  it("moves a running embedded install to Postgres and back, where it carries on", async () => {
    const first = await startOn(await embedded.prepare());
    await liveIn(first);
    await leaveCard(first.dataDir, { url: first.app.url, key: first.app.keys.localKey });
    const folder = tempDir();
    const taken = await runProgram(["backup", folder, "--config", configFor(first)]);
    expect(taken).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Backed up \d+ rows to /) });
    const [path, ...leftovers] = readdirSync(folder).map((name) => join(folder, name));
    expect([modeOf(path), leftovers]).toEqual([0o600, []]);
    expect((await first.api("/api/audit")).items[0].action).toBe("backup.requested");
    const mirror = await first.mirror();
    await first.app.stop();

    const key = readFileSync(join(first.dataDir, "audit.key"), "utf8").trim();
    expect(linesIn(path).join()).not.toContain(key);
    expect(taken.stdout).toContain("The audit key is not in it");

    const cluster = await bareCluster();
    const otherKey = await settingsOf(cluster, { DUTYROOM_AUDIT_KEY: "not the key of that log" });
    await expect(restoreFrom(path, otherKey)).rejects.toThrow("Set DUTYROOM_AUDIT_KEY to the old installation's key");
    const restored = await runProgram(
      ["restore", "-", "--config", configFor(cluster)],
      cluster.env,
      readFileSync(path),
    );
    expect(restored).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("goes on unkeyed until it has that key"),
    });
    const again = newPath();
    await backUpTo(again, await settingsOf(cluster));
    expect(linesIn(again).slice(1).sort()).toEqual(linesIn(path).slice(1).sort());

    cluster.env.DUTYROOM_AUDIT_KEY = key;
    const second = await startOn(cluster);
    await expectToCarryOn(second, mirror);
    await backUpTo(again, await settingsOf(cluster));
    expect(linesIn(again).join()).not.toContain(key);

    const home = await embedded.prepare();
    writeFileSync(join(home.dataDir, "audit-embedded.anchor"), '{"seq":9999,"keyId":null,"mac":"of another log"}');
    writeFileSync(join(home.dataDir, "audit.key"), key);
    await restoreFrom(again, await settingsOf(home));
    await expectToCarryOn(await startOn(home), await second.mirror());
  });

  it("goes on under a new audit key when the old one is lost, but not under none", async () => {
    const old = await startDutyroom({ env: { DUTYROOM_AUDIT_KEY: "the key that gets lost" } });
    await old.api("/api/keys", { name: "before", role: "viewer" });
    await old.settle();
    const path = newPath();
    writeFileSync(path, Buffer.from(await (await old.post("/api/backup", {}, ADMIN_TOKEN)).arrayBuffer()));

    const store = await bareCluster();
    await expect(restoreFrom(path, await settingsOf(store), { lostKey: true })).rejects.toThrow(
      "Set DUTYROOM_AUDIT_KEY to a new",
    );
    store.env.DUTYROOM_AUDIT_KEY = "the key that replaces it";
    await expect(restoreFrom(path, await settingsOf(store))).rejects.toThrow("--lost-key");
    const restored = await runProgram(["restore", path, "--lost-key", "--config", configFor(store)], store.env);
    expect(restored).toMatchObject({ code: 0, stdout: expect.stringContaining("will not verify") });

    const room = await startOn(store);
    await room.api("/api/keys", { name: "after", role: "viewer" });
    await room.app.runtime.background.runNow("audit:anchor");
    expect((await room.api("/api/keys")).items.map(({ name }) => name).sort()).toEqual(["after", "before"]);
    expect(await room.api("/api/audit/verify")).toMatchObject({ verified: 2, problem: { kind: "wrong_key", seq: 1 } });
    expect(room.logs.filter(({ level }) => level === "error")).toEqual([]);
    await (await connectTo(store.env.DUTYROOM_DATABASE_URL)).send(
      `update audit_log set entry = jsonb_set(entry, '{action}', '"other"') where seq = 3`,
    );
    expect((await room.api("/api/audit/verify")).problem).toMatchObject({ kind: "altered", seq: 3 });
  });

  it("keeps any table's values exactly, and loads an older release's at its own migration", async () => {
    const [source, target] = [await smallDatabase([FIRST]), await smallDatabase()];
    await source.send(String.raw`
      alter database ${new URL(source.url).pathname.slice(1)} set datestyle = 'SQL, DMY';
      create table of_another_program as select 1 as one;
      insert into z_parents select from generate_series(1, 4001);
      delete from z_parents where id = 4001;
      insert into "A children" values
        (default, 7, E'null\n\\ \u2028 😀', '\x00ff0a', '{"a,b",NULL}', '{"n": 12345678901234567890.10}', 0.1::float8 + 0.2,
         '2026-03-04 05:06:07.123456+08', $$'it''s':1A '网关':2$$),
        (default, null, '', '', '{}', 'null', 'NaN', 'infinity', ''),
        (default, null, null, null, null, null, null, null, null)`);
    const path = newPath();
    await backUpTo(path, source.settings);

    const done = await restoreFrom(path, target.settings, { migrations: [FIRST, SECOND] });
    expect(done).toMatchObject({ rows: 4004, migrations: 1, leftOut: ["of_another_program"] });
    const children = 'select child::text from "A children" child order by id';
    expect(await target.send(children)).toEqual(await source.send(children));
    expect(await target.send('select weight, size from "A children" where id = 1')).toEqual([
      { weight: 0.1 + 0.2, size: 3 },
    ]);
    expect(await target.send("insert into z_parents default values returning id")).toEqual([{ id: "4002" }]);
    await expect(target.send("delete from z_parents")).rejects.toThrow("foreign key");
    await expect(restoreFrom(path, target.settings)).rejects.toThrow(/not empty.*Create a new database/);
  });

  it("is one moment's data, whatever is committed while it is taken", async () => {
    const source = await smallDatabase([FIRST]);
    await source.send("begin; lock z_parents");
    const path = newPath();
    const taken = backUpTo(path, source.settings);
    await expect
      .poll(() => source.send("select from pg_locks where relation = 'z_parents'::regclass and not granted"))
      .toHaveLength(1);
    await source.send("insert into z_parents default values; commit");
    await taken;
    expect(JSON.parse(linesIn(path).at(-1)).rows).toBe(0);
  });

  it("is refused when damaged or too new, and a failed restore leaves nothing behind", async () => {
    const [source, target] = [await smallDatabase([FIRST]), await smallDatabase()];
    await source.send(`insert into z_parents default values; insert into "A children" (parent) values (1)`);
    const path = newPath();
    await expect(backUpTo(path, target.settings)).rejects.toThrow("has stored nothing");
    await backUpTo(path, source.settings);
    const [whole, lines] = [readFileSync(path), linesIn(path)];
    const packed = (kept: string[]) => gzipSync(`${kept.join("\n")}\n`);
    const edited = (from: string, to: string) => packed(lines.map((line) => line.replace(from, to)));

    for (const [bytes, message] of [
      [Buffer.alloc(0), /not a Dutyroom backup|cut short/],
      [Buffer.from("[server]\n"), "not a Dutyroom backup"],
      [packed(["id,name"]), "not a Dutyroom backup"],
      [whole.subarray(0, -3), /cut short.*Copy it again/],
      [Buffer.from(whole).fill(0, whole.length - 8, whole.length - 4), "damaged (incorrect data check)"],
      [packed(lines.slice(0, -1)), "its last line is missing"],
      [packed(lines.filter((line) => line !== '["1"]')), "it has 1 of 2 rows"],
      [edited('"version":2', '"version":3'), /format 3.*Upgrade to Dutyroom/],
      [edited('"migrations":1', '"migrations":2'), /newer than this program. Upgrade/],
      [edited('"score"', '"mark"'), "A children.mark"],
      [edited('["1"]', '["2"]'), "Nothing was restored"],
    ] as const) {
      writeFileSync(path, bytes);
      await expect(restoreFrom(path, target.settings, { migrations: [FIRST] })).rejects.toThrow(message);
    }
    expect(await target.send("select from pg_tables where schemaname = 'public'")).toEqual([]);
    expect(readdirSync(target.settings.config.server.data_dir)).toEqual([]);
  });
});
