import { setImmediate as settle } from "node:timers/promises";
import { expect, it } from "vitest";
import { KeyedPool } from "./keyed-pool.ts";

function heldPool(concurrency: number) {
  const started: string[] = [];
  const finishers: (() => void)[] = [];
  const work = (key: string) => {
    started.push(key);
    return new Promise<void>((finish) => finishers.push(finish));
  };
  const finishOldest = () => {
    finishers.shift()?.();
    return settle();
  };
  return { pool: new KeyedPool(concurrency, work, () => {}), started, finishOldest };
}

it("keeps to its concurrency, and answers a caller only after a look that began after the call", async () => {
  const { pool, started, finishOldest } = heldPool(2);
  const answered: string[] = [];
  for (const key of ["a", "b", "c"]) pool.run(key);
  await settle();
  pool.run("a").then(() => answered.push("a"));
  expect(started).toEqual(["a", "b"]);

  for (let n = 0; n < 3; n++) await finishOldest();
  expect(started).toEqual(["a", "b", "c", "a"]);
  expect(answered).toEqual([]);
  await finishOldest();
  expect(answered).toEqual(["a"]);
});

it("drops what waits when closed, and is idle once the active look ends", async () => {
  const { pool, started, finishOldest } = heldPool(1);
  pool.run("a");
  const dropped = pool.run("b");
  await settle();
  pool.close();
  await Promise.all([dropped, pool.run("c")]);
  const idle = pool.idle().then(() => "idle");
  expect(await Promise.race([idle, settle("busy")])).toBe("busy");
  await finishOldest();
  await idle;
  expect(started).toEqual(["a"]);
});
