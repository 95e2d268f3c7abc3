// Times asking who is on call, on a real Postgres, for a rota with a month of history and one with ten years.
import { sql } from "drizzle-orm";
import { pino } from "pino";
import { openClusterStore } from "../core/db/cluster.ts";
import type { Db } from "../core/db/store.ts";
import { DAY_MS, HOUR_MS, later } from "../core/util/clock.ts";
import { onCallSections } from "../ops/oncall/config.ts";
import { layersOf } from "../ops/oncall/definition.ts";
import { coverAt } from "../ops/oncall/duty.ts";
import { allRotas, dutyOf, rotaNamed } from "../ops/oncall/rotas.ts";
import { absences, copiedShifts, overrides, versions } from "../ops/oncall/tables.ts";
import { Servers } from "./servers.ts";

const ROTAS = 20;
const ROUNDS = 1000;
const MOST_GROWTH = 1.25;
const NOW = new Date();

const layers = ["Asia/Shanghai", "Europe/Berlin", "America/New_York"].map((timezone, at) => ({
  ...{ timezone, start: "2016-01-04", ...(at > 0 && { hours: "09:00-17:00" }) },
  people: [0, 1, 2, 3].map((place) => `user${4 * at + place}`),
}));
const rotas = onCallSections.rotas.parse(
  Object.fromEntries(Array.from({ length: ROTAS }, (_, at) => [`rota${at}`, { timezone: "UTC", layers }])),
);

/** Each rota has an edit and an absence a week, and an override and an event of a feed a day. */
async function fill(db: Db, days: number): Promise<void> {
  const daily = Array.from({ length: days }, (_, ago) => {
    const from = later(NOW, -(ago + 1) * DAY_MS);
    return { person: `user${ago % 12}`, from, until: later(from, 8 * HOUR_MS) };
  });
  const weekly = daily.filter((_, ago) => ago % 7 === 0);
  for (const { id: rota, ...table } of allRotas(rotas)) {
    await db.insert(versions).values(weekly.map(({ from }) => ({ rota, from, layers: layersOf(table, from) })));
    await db.insert(absences).values(weekly.map((one) => ({ ...one, by: "bench" })));
    await db.insert(overrides).values(daily.map((one) => ({ ...one, rota, by: "bench" })));
    const event = { rota, origin: "feed" as const, followers: [] };
    await db.insert(copiedShifts).values(daily.map((one) => ({ ...one, ...event, writtenFrom: one.from })));
  }
  await db.execute(sql`vacuum analyze`);
}

const QUESTIONS = {
  "Whom to page": (db: Db, id: string) => coverAt(db, rotas, id, NOW),
  "/oncall": (db: Db, id: string) => dutyOf(db, rotaNamed(rotas, id), NOW),
};

const medianOf = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;

const servers = new Servers();
try {
  const stores = [];
  for (const days of [30, 3653]) {
    const store = await openClusterStore((await servers.postgres()).url, pino({ level: "warn" }));
    await fill(store.db, days);
    stores.push(store);
  }
  for (const [question, ask] of Object.entries(QUESTIONS)) {
    const samples = stores.map(({ db }) => ({ db, timesMs: [] as number[] }));
    // The two take turns, so that whatever else the machine does slows both alike.
    for (let round = 0; round < ROUNDS; round++) {
      for (const { db, timesMs } of samples) {
        const began = performance.now();
        await ask(db, `rota${round % ROTAS}`);
        timesMs.push(performance.now() - began);
      }
    }
    const [young = 0, old = 0] = samples.map(({ timesMs }) => medianOf(timesMs));
    console.log(`${question}: median ${young.toFixed(2)} ms after a month, ${old.toFixed(2)} ms after ten years.`);
    if (old > young * MOST_GROWTH) process.exitCode = 1;
  }
  for (const { close } of stores) await close();
} finally {
  await servers.stop();
}
