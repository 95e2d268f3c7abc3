import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "drizzle-orm";
import { expect, it } from "vitest";
import { rowsOf } from "../../../core/db/catalogue.ts";
import { TrustedTime } from "../../../core/retention/trusted-time.ts";
import { DAY_MS } from "../../../core/util/clock.ts";
import { alert, alertSourceToml, fire } from "../../support/alerts.ts";
import { type Dutyroom, startDutyroom } from "../../support/dutyroom.ts";
import { echo } from "../../support/scripts.ts";

async function startWithAPast() {
  const room = await startDutyroom({
    script: echo,
    toml: `${alertSourceToml(["hook:alerts"], "investigate = false")}
      [retention]\nconversations = "90d"\nincidents = "400d"`,
  });
  await room.ask("worth keeping");
  await fire(room, alert("DiskFull"));
  await room.heard(({ kind }) => kind === "alert");
  await room.ask("/resolve 1", { chat: "alerts" });
  await room.settle();
  return room;
}

async function sweepAfter(room: Dutyroom, running: string) {
  room.clock.advance(running);
  for (const job of ["retention:clock", "retention", "retention:files"]) await room.app.runtime.background.runNow(job);
}

const leftIn = async ({ app }: Dutyroom) =>
  (
    await rowsOf<{ what: string }>(
      app.runtime.db,
      sql`select 'message' as what from inbox where input->>'text' = 'worth keeping'
          union all select 'incident' from incidents union all select 'intake' from alert_deliveries`,
    )
  ).map(({ what }) => what);

const EVERYTHING = ["message", "incident", "intake"];

it.each([
  ["while it runs", async () => {}],
  ["across a restart", (room: Dutyroom) => room.restart()],
  [
    "at the first start that keeps count",
    async (room: Dutyroom) => {
      await room.app.runtime.db.execute(sql`delete from sweep_clock`);
      await room.restart();
    },
  ],
])("deletes nothing when the clock jumps years ahead %s, and sweeps on once it is back", async (_when, meanwhile) => {
  const room = await startWithAPast();
  const folder = join(room.dataDir, "mirror");
  const [today] = readdirSync(folder).filter((name) => name.endsWith(".ndjson"));
  room.clock.jump("3650d");
  await meanwhile(room);
  // The newest file is never pruned.
  writeFileSync(join(folder, "2099-01-01.ndjson"), "");
  await sweepAfter(room, "11m");
  await sweepAfter(room, "25h");
  expect(await leftIn(room)).toEqual(EVERYTHING);
  expect(readdirSync(folder)).toContain(today);
  expect(JSON.stringify(room.logs)).toContain("further on than Dutyroom has run");

  room.clock.jump("-3650d");
  await sweepAfter(room, "5d");
  expect(await leftIn(room)).toEqual(EVERYTHING);
  await sweepAfter(room, "30d");
  expect(await leftIn(room)).toEqual(["message", "incident"]);
});

it("believes real downtime after three days, through restarts, and no later jump with it", async () => {
  const room = await startWithAPast();
  room.clock.jump("100d");
  await room.restart();
  await sweepAfter(room, "11m");
  await sweepAfter(room, "2d");
  expect(await leftIn(room)).toEqual(EVERYTHING);
  await room.restart();
  room.clock.jump("3650d");
  await sweepAfter(room, "25h");
  expect(await leftIn(room)).toEqual(["incident"]);
});

it("counts time once, however many gateways count it, and never back", async () => {
  const room = await startDutyroom();
  await room.settle();
  const gateways = [1, 2, 3].map(() => new TrustedTime(room.app.runtime));
  const startMs = Date.now();
  async function daysCounted() {
    const times = await Promise.all(gateways.map((time) => time.now()));
    return Math.round((Math.max(...times.map(Number)) - startMs) / DAY_MS);
  }
  room.clock.jump("500d");
  await daysCounted();
  for (const day of [1, 2]) {
    room.clock.advance("1d");
    expect(await daysCounted()).toBe(day);
  }
  room.clock.jump("-900d");
  expect(await daysCounted()).toBe(-398);
  room.clock.jump("400d");
  expect(await daysCounted()).toBe(2);
});
