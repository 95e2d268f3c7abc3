import { sql } from "drizzle-orm";
import { expect, it } from "vitest";
import { tidyAfterTest } from "../../test/support/cleanup.ts";
import { startDutyroom } from "../../test/support/dutyroom.ts";
import { Background, NOW, type ProcessRole } from "../runtime/background.ts";
import { type Runtime, transact } from "../runtime/runtime.ts";
import { later, MINUTE_MS } from "../util/clock.ts";
import { defineJob, type Scheduling } from "./jobs.ts";
import type { Handler } from "./queue.ts";
import { jobs } from "./tables.ts";

type Note = { word: string };
const note = defineJob<Note>("test:note");

const untilAborted = (signal: AbortSignal) =>
  new Promise<undefined>((resolve) => signal.addEventListener("abort", () => resolve(undefined)));

async function start() {
  const room = await startDutyroom();
  const { runtime } = room.app;
  const done: string[] = [];
  const finish =
    async ({ word }: Note) =>
    async () =>
      done.push(word);

  /** Another process on the same database, which hears no wake-ups. */
  function startProcess(roles: ProcessRole[] = ["worker"]): Runtime {
    const bus = { ...runtime.bus, publish() {}, subscribe: () => () => {} };
    const background = new Background({ ...runtime, bus }, roles);
    tidyAfterTest(() => background.stop());
    return { ...runtime, bus, background, processId: crypto.randomUUID() };
  }

  function handle(handler: Partial<Handler<Note>> = {}, where = startProcess()) {
    where.background.add(note.handledBy(where, { role: "worker", run: finish, ...handler }));
    return where.background;
  }

  const schedule = (word: string, scheduling?: Scheduling) =>
    transact(runtime, (tx) => note.schedule(tx, { word }, scheduling));
  const rows = () => runtime.db.select().from(jobs).orderBy(jobs.id);
  return { ...room, runtime, done, finish, startProcess, handle, schedule, rows };
}

it("runs a job only if its transaction commits, even with its wake-up lost", async () => {
  const { runtime, handle, schedule, done, rows } = await start();
  await handle().runNow(note.name);
  const undone = transact(runtime, async (tx) => {
    await note.schedule(tx, { word: "undone" });
    throw new Error("Changed my mind.");
  });
  await expect(undone).rejects.toThrow("Changed my mind.");
  await schedule("kept");
  await expect.poll(rows).toEqual([]);
  expect(done).toEqual(["kept"]);
});

it("holds back only a delayed job when the clock is set back", async () => {
  const { clock, handle, schedule, done, rows } = await start();
  await schedule("later", { at: later(clock.now(), 5 * MINUTE_MS) });
  await schedule("now");
  clock.jump("-1h");
  const background = handle();
  await expect.poll(() => done).toEqual(["now"]);
  await expect.poll(rows).toMatchObject([{ attempts: 0 }]);
  clock.advance("66m");
  await background.runAll();
  await expect.poll(() => done).toEqual(["now", "later"]);
});

it("takes a key once, even after its job has ended", async () => {
  const { handle, schedule, done, rows } = await start();
  for (const word of ["first", "second"]) await schedule(word, { key: "k" });
  handle();
  await expect.poll(rows).toMatchObject([{ payload: null, endedAt: expect.any(Date) }]);
  await schedule("third", { key: "k" });
  expect(await rows()).toMatchObject([{ payload: null }]);
  expect(done).toEqual(["first"]);
});

it("claims as many as it has room for, oldest first, and the next as one ends", async () => {
  const { handle, schedule, rows } = await start();
  for (const word of ["a", "b", "c"]) await schedule(word);
  const ends = new Map<string, (change: undefined) => void>();
  await handle({ atOnce: 2, run: ({ word }) => new Promise((end) => ends.set(word, end)) }).runNow(note.name);
  expect((await rows()).map(({ attempts }) => attempts)).toEqual([1, 1, 0]);
  ends.get("b")?.(undefined);
  await expect.poll(() => ends.has("c")).toBe(true);
  for (const end of ends.values()) end(undefined);
  await expect.poll(rows).toEqual([]);
});

it("retries a failure, also after the clock is set back, and holds up no other until it gives up", async () => {
  const { clock, handle, schedule, done, finish, rows } = await start();
  for (const word of ["bad", "good"]) await schedule(word);
  const background = handle({
    run: (payload) => (payload.word === "bad" ? Promise.reject(new Error("No good.")) : finish(payload)),
    giveUp: (_note, error, { attempts }) => (attempts < 3 ? undefined : async () => done.push(String(error))),
  });
  await expect.poll(rows).toMatchObject([{ error: "No good.", leasedUntil: null }]);
  expect(done).toEqual(["good"]);
  for (const jump of ["-1h", "2h"]) {
    const [{ attempts = 3 } = {}] = await rows();
    clock.jump(jump);
    await background.runAll();
    await expect
      .poll(async () => (await rows()).every((row) => row.attempts > attempts && !row.leasedUntil))
      .toBe(true);
  }
  expect(done).toEqual(["good", "Error: No good."]);
  expect(background.health()).toMatchObject([{ name: note.name, failedTurns: 2 }]);
});

it("passes a job on when its lease runs out, and hears only the first to end it", async () => {
  const { runtime, handle, schedule, done } = await start();
  await schedule("second");
  let thaw = () => {};
  const frozen = handle({
    graceMs: MINUTE_MS,
    run: () => new Promise((resolve) => (thaw = () => resolve(async () => done.push("first")))),
  });
  await frozen.runNow(note.name);
  const other = handle();
  await other.runNow(note.name);
  expect(done).toEqual([]);
  await expect
    .poll(async () => {
      await runtime.db.update(jobs).set({ leasedUntil: new Date(0) });
      await other.runAll();
      return done;
    })
    .toEqual(["second"]);
  thaw();
  await frozen.stop();
  expect(done).toEqual(["second"]);
});

it("hands a job back at shutdown, without counting the try", async () => {
  const { handle, schedule, rows } = await start();
  await schedule("unfinished");
  const background = handle({ run: (_note, { signal }) => untilAborted(signal) });
  await background.runNow(note.name);
  await background.windDown();
  await background.runNow(note.name);
  expect(await rows()).toMatchObject([{ attempts: 0, leasedUntil: null, endedAt: null }]);
});

it("leaves a job to its role, but for a process with none, which takes just what it awaits", async () => {
  const { handle, schedule, startProcess, done, rows } = await start();
  const visitor = startProcess([]);
  await schedule("theirs");
  await schedule("own", { awaitedBy: visitor.processId });
  await handle({}, startProcess(["gateway"])).runNow(note.name);
  expect(await rows()).toMatchObject([{ attempts: 0 }, { attempts: 0 }]);
  await handle({}, visitor).finish(note.name);
  expect(done).toEqual(["own"]);
  expect(await rows()).toMatchObject([{ attempts: 0 }]);
});

it("gives a recurring job turns only while its condition holds, or another's cannot be asked", async () => {
  const { clock, startProcess } = await start();
  const { background } = startProcess();
  const when = sql`${NOW} > ${later(clock.now(), 10 * MINUTE_MS).toISOString()}`;
  let turns = 0;
  const turnsAfterAll = () => background.runAll().then(() => turns);
  background.add({ name: "counted", when, run: async () => turns++ });
  await background.runNow("counted");
  expect(await turnsAfterAll()).toBe(1);
  clock.jump("1h");
  await expect.poll(() => turns).toBeGreaterThan(1);
  clock.jump("-1h");
  background.add({ name: "faulty", when: sql`no_such_column`, async run() {} });
  const before = turns;
  expect(await turnsAfterAll()).toBeGreaterThan(before);
});

it("keeps an exclusive job in one process, until that stops", async () => {
  const { startProcess } = await start();
  const [first, second] = [startProcess().background, startProcess().background];
  const ran: string[] = [];
  for (const [who, background] of Object.entries({ first, second })) {
    background.add({ name: "sole", exclusive: true, run: async () => ran.push(who) });
    await background.runNow("sole");
  }
  await first.stop();
  await second.runNow("sole");
  expect(ran).toEqual(["first", "second"]);
});
