import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { sql } from "drizzle-orm";
import { pino } from "pino";
import { expect, it } from "vitest";
import { inOneTransaction, type Snapshot } from "../../../core/backup/snapshot.ts";
import { rowsOf } from "../../../core/db/catalogue.ts";
import { keepEarlierRows } from "../../../core/db/earlier-rows.ts";
import { openStore } from "../../../core/db/open.ts";
import { inShortTurns } from "../../../gateway/storage/in-turns.ts";
import { UNREAD_JOB } from "../../../src/http/unread.ts";
import { alert, alertSourceToml, fire } from "../../support/alerts.ts";
import { tempDir, tidyAfterTest } from "../../support/cleanup.ts";
import { ADMIN_TOKEN, startDutyroom } from "../../support/dutyroom.ts";
import { linesIn } from "../../support/lived-in.ts";
import { embedded, freshDataDir } from "../../support/stores.ts";

const TRIGGERS = sql`select tgname from pg_trigger where not tgisinternal`;

const noise = (bytes: number) =>
  `(select string_agg(uuid_send(gen_random_uuid()), '') from generate_series(1, ${bytes / 16}))`;

async function openEmbedded(dataDir: string) {
  const store = await openStore({ dataDir, log: pino({ enabled: false }) });
  tidyAfterTest(store.close);
  return { ...store, send: (statement: string) => store.db.execute(sql.raw(statement)) };
}

async function rowsIn({ tables, pagesOf }: Snapshot, name: string, betweenPages = async () => {}) {
  let [text, count] = ["", 0];
  for await (const page of pagesOf(tables.find((table) => table.name === name))) {
    text += page.text;
    count += page.rows;
    await betweenPages();
  }
  const lines = text.split("\n").slice(0, -1);
  expect(lines).toHaveLength(count);
  return lines.map((line) => JSON.stringify(JSON.parse(line))).sort();
}

it("reads an embedded database as it was at one moment, whatever changes between its turns", async () => {
  const { db, send } = await openEmbedded(await freshDataDir());
  await send(`create table "Odd things" (id int primary key, note text, blob bytea, doc jsonb, score float8, tags text[],
    at timestamptz, size int generated always as (length(blob)) stored)`);
  const insert = (from: number, to: number) =>
    send(`insert into "Odd things" select n, repeat('"值(),\\', 20) || n, '\\x00ff', '{"n": 1.10}', 0.1::float8 + n, '{"a,b",NULL}', now()
      from generate_series(${from}, ${to}) n`);
  await insert(1, 6000);
  await send(`update "Odd things" set blob = ${noise(640_000)}, note = null where id = 5000`);
  await send(`update "Odd things" set note = repeat(E'😀"\\n', 200000), blob = '' where id in (10, 5990)`);
  let before: string[] = [];
  await inOneTransaction(db, async (snapshot) => {
    before = await rowsIn(snapshot, "Odd things");
  });

  let turn = 0;
  async function change() {
    turn++;
    await send(`update "Odd things" set score = -1 where id % 40 = ${turn}`);
    await send(`delete from "Odd things" where id % 40 = ${turn - 1}`);
    // Frees places, which the new rows then take.
    await send(`vacuum "Odd things"`);
    await insert(10_000 * turn, 10_000 * turn + 150);
    await send(`update "Odd things" set id = 1 / (id - id)`).catch(() => {});
  }
  await inShortTurns(db, async (snapshot) => {
    await change();
    expect(await rowsIn(snapshot, "Odd things", change)).toEqual(before);
  });
  expect([before.length, turn > 20, await rowsOf(db, TRIGGERS)]).toEqual([6000, true, []]);
});

it("drops the journal of a backup that a crash cut short", async () => {
  const dataDir = await freshDataDir();
  const first = await openEmbedded(dataDir);
  await first.db.transaction((tx) => keepEarlierRows(tx, ["leases"]));
  expect(await rowsOf(first.db, TRIGGERS)).toHaveLength(1);
  await first.close();
  expect(await rowsOf((await openEmbedded(dataDir)).db, TRIGGERS)).toEqual([]);
});

it("pages while an embedded backup is being read, and leaves that incident out of it", async () => {
  const room = await startDutyroom({ mode: embedded, toml: alertSourceToml(["hook:alerts"], "investigate = false") });
  await fire(room, alert("Earlier"));
  await room.settle();
  await inShortTurns(room.app.runtime.db, async (snapshot) => {
    await fire(room, alert("Meanwhile"));
    await room.heard(({ kind, text }) => kind === "alert" && text.includes("Meanwhile"));
    expect(await rowsIn(snapshot, "incidents")).toEqual([expect.stringContaining("Earlier")]);
  });
});

it("serves backups one at a time, and moves on from one that is never read", async () => {
  const room = await startDutyroom({ mode: embedded });
  const { db, background } = room.app.runtime;
  await db.execute(sql.raw(`insert into files (name, content, created_at) values ('a', ${noise(12_000_000)}, now())`));
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
  const unread = request(`${room.app.url}/api/backup`, { method: "POST", headers, agent: false });
  tidyAfterTest(async () => void unread.destroy());
  const [response] = await once(unread.on("error", () => {}).end(), "response");
  expect(response.on("error", () => {}).statusCode).toBe(200);

  const later = [1, 2].map(async () => {
    const path = join(tempDir(), "backup.gz");
    writeFileSync(path, Buffer.from(await (await room.post("/api/backup", {}, ADMIN_TOKEN)).arrayBuffer()));
    return JSON.parse(linesIn(path).at(-1)).rows;
  });
  await expect
    .poll(async () => {
      room.clock.advance("1m");
      await background.runNow(UNREAD_JOB);
      return room.logs;
    })
    .toContainEqual(expect.objectContaining({ clients: 1 }));
  for (const rows of await Promise.all(later)) expect(rows).toBeGreaterThan(1);
  expect(room.logs.filter(({ level }) => level === "error")).toEqual([]);
});
