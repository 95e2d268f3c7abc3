import { pino } from "pino";
import { describe, expect, it, onTestFinished } from "vitest";
import { describeWith, startRedis } from "../../test/support/servers.ts";
import { currentTraceId, withTrace } from "../util/log.ts";
import type { Bus } from "./bus.ts";
import { openBus } from "./open.ts";

async function open(redisUrl?: string) {
  const lines: string[] = [];
  const bus = await openBus({ redisUrl, log: pino({}, { write: (line) => lines.push(line) }) });
  onTestFinished(bus.close);
  return { ...bus, lines };
}

/** Takes wake-ups, and holds each look until `release`. */
function holdLooks(bus: Bus, concurrency: number) {
  const seen: string[] = [];
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  const stop = bus.onWake(async (sessionId) => {
    seen.push(sessionId);
    await released;
    if (sessionId === "poison") throw new Error("cannot cope");
  }, concurrency);
  return { seen, release, stop };
}

function takeLooks(bus: Bus) {
  const looks = holdLooks(bus, 1);
  looks.release();
  return looks;
}

function hearNudges(bus: Bus) {
  const heard: string[] = [];
  bus.subscribe("nudge", ({ job }) => heard.push(job));
  return heard;
}

function behavesAsABus(start: () => ReturnType<typeof open>) {
  it("merges wake-ups that wait, and keeps them until a worker comes", async () => {
    const bus = await start();
    for (const sessionId of ["a:1", "a:1", "a:1", "b"]) bus.wake(sessionId);
    const { seen } = takeLooks(bus);
    await expect.poll(() => seen).toEqual(["a:1", "b"]);
  });

  it("looks once more, afterwards, at a session woken during a look", async () => {
    const bus = await start();
    const { seen, release } = holdLooks(bus, 4);
    bus.wake("a");
    await expect.poll(() => seen).toEqual(["a"]);
    for (const sessionId of ["a", "a", "b"]) bus.wake(sessionId);
    await expect.poll(() => seen).toEqual(["a", "b"]);
    release();
    await expect.poll(() => seen).toEqual(["a", "b", "a"]);
  });

  it("logs a look that fails and goes on", async () => {
    const bus = await start();
    const { seen } = takeLooks(bus);
    bus.wake("poison");
    await expect.poll(() => bus.lines.join()).toContain("cannot cope");
    bus.wake("poison");
    await expect.poll(() => seen).toEqual(["poison", "poison"]);
  });

  it("stops a busy worker without waiting, and gives later wake-ups to the next", async () => {
    const bus = await start();
    const first = holdLooks(bus, 4);
    bus.wake("a");
    await expect.poll(() => first.seen).toEqual(["a"]);
    await first.stop();
    bus.wake("b");
    const second = takeLooks(bus);
    await expect.poll(() => second.seen).toEqual(["b"]);
    expect(first.seen).toEqual(["a"]);
    first.release();
  });

  it("delivers signals in order to those who asked, whatever other listeners do", async () => {
    const bus = await start();
    const strays: unknown[] = [];
    bus.subscribe("nudge", () => {
      throw new Error("deaf");
    });
    bus.subscribe("stop", (signal) => strays.push(signal));
    bus.subscribe("nudge", (signal) => strays.push(signal))();
    bus.subscribe("nudge", () => currentTraceId() && strays.push("the sender's trace"));
    const heard = hearNudges(bus);
    for (const job of ["1", "2", "3"]) withTrace("sender", () => bus.publish({ type: "nudge", job }));
    await expect.poll(() => heard).toEqual(["1", "2", "3"]);
    expect(strays).toEqual([]);
  });
}

describe("the bus in one process", () => behavesAsABus(open));

describeWith(["redis"], "the bus on Redis", () => {
  behavesAsABus(async () => open((await startRedis()).url));

  async function expectContact(from: Bus, to: Bus, seen: string[], word: string) {
    const heard = hearNudges(to);
    await expect
      .poll(() => {
        from.wake(word);
        from.publish({ type: "nudge", job: word });
        return [seen.includes(word), heard.includes(word)];
      })
      .toEqual([true, true]);
  }

  it("reaches other processes once, but not an installation on another database number", async () => {
    const { url } = await startRedis();
    const buses = await Promise.all([open(url), open(url), open(`${url}/1`), open(`${url}/1`)]);
    const heard = buses.map(hearNudges);
    buses[0].publish({ type: "nudge", job: "ours" });
    await expect.poll(() => heard[1]).toEqual(["ours"]);
    buses[2].publish({ type: "nudge", job: "theirs" });
    await expect.poll(() => heard).toEqual([["ours"], ["ours"], ["theirs"], ["theirs"]]);
  });

  it("recovers from a flush during a look, and from a restart", async () => {
    const redis = await startRedis();
    const [gateway, worker] = await Promise.all([open(redis.url), open(redis.url)]);
    const { seen, release } = holdLooks(worker, 1);
    await expectContact(gateway, worker, seen, "before");
    await redis.flush();
    release();
    await expectContact(gateway, worker, seen, "flushed");
    await redis.restart();
    await expectContact(gateway, worker, seen, "restarted");
  });

  it("starts while Redis is down, complains once, hoards nothing and joins in later", async () => {
    const redis = await startRedis();
    await redis.stop();
    const [gateway, worker] = await Promise.all([open(redis.url), open(redis.url)]);
    const { seen } = takeLooks(worker);
    for (let n = 0; n < 100; n++) gateway.wake("while down");
    expect(gateway.isConnected()).toBe(false);
    await redis.restart();
    await expectContact(gateway, worker, seen, "back");
    expect(gateway.isConnected()).toBe(true);
    expect(seen).not.toContain("while down");
    expect([gateway.lines.length, worker.lines.length]).toEqual([1, 1]);
  });

  it("hands on the session of a worker that vanished during its look", async () => {
    const { url } = await startRedis();
    const [lost, heir] = await Promise.all([open(url), open(url)]);
    const stuck = holdLooks(lost, 1);
    heir.wake("a");
    await expect.poll(() => stuck.seen).toEqual(["a"]);
    await lost.close();
    const { seen } = takeLooks(heir);
    await expect.poll(() => seen).toEqual(["a"]);
  });
});
