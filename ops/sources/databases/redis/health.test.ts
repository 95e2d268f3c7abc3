import { Redis } from "ioredis";
import { expect, it, onTestFinished } from "vitest";
import { toolsOver } from "../../../../test/support/databases.ts";
import { describeWith, freePort, startRedis } from "../../../../test/support/servers.ts";

async function cache(...settings) {
  const { url, signal } = await startRedis();
  const redis = new Redis(url);
  onTestFinished(() => redis.disconnect());
  if (settings.length) await redis.config("SET", ...settings);
  let keys = 0;
  const write = () => redis.set(`key${keys++}`, "x".repeat(1000)).catch(() => {});
  const fill = () => Promise.all(Array.from({ length: 4000 }, write));
  const health = (table = {}) =>
    toolsOver({ cache: { type: "redis", url, service: "carts", ...table } })("redis_health");
  async function healthUnderWrites() {
    const writer = setInterval(write, 20);
    return (await health().finally(() => clearInterval(writer))).evidence;
  }
  return { url, signal, redis, fill, health, healthUnderWrites };
}

describeWith(["redis"], "redis_health", () => {
  it("reports refused writes, and no longer once there is room", async () => {
    const { redis, fill, healthUnderWrites } = await cache("maxmemory", "4mb");
    await fill();
    await redis.config("SET", "maxmemory", "3mb");
    const { text, reading } = await healthUnderWrites();
    expect(reading.signs).toMatchObject([{ kind: "cache_memory", service: "carts", strength: 1 }]);
    expect(text).toMatch(/noeviction\): refusing \d+ writes a second/);
    await redis.config("SET", "maxmemory", "64mb");
    expect((await healthUnderWrites()).reading.signs).toEqual([]);
  });

  it("passes a full cache that evicts calmly, but not one with nothing to evict", async () => {
    const { redis, fill, health, healthUnderWrites } = await cache(
      "maxmemory",
      "4mb",
      "maxmemory-policy",
      "allkeys-lru",
    );
    await fill();
    const { text, reading } = await healthUnderWrites();
    expect(text).toMatch(/^cache: healthy/);
    expect(reading).toMatchObject({ signs: [], examined: { services: ["carts"] } });
    await redis.config("SET", "maxmemory-policy", "volatile-lru", "maxmemory", "2mb");
    expect((await health()).evidence.reading.signs).toMatchObject([{ kind: "cache_memory", strength: 0.9 }]);
  });

  it("names slow commands without their arguments, and a lost primary", async () => {
    const { redis, health } = await cache("slowlog-log-slower-than", "100000");
    await redis.eval(
      "local t = redis.call('time')[1] while redis.call('time')[1] - t < 2 do end",
      0,
      "ann@example.com",
    );
    await redis.replicaof("127.0.0.1", await freePort());
    const { evidence } = await health();
    expect(evidence.reading.signs.map(({ kind }) => kind)).toEqual(["replication", "slow_queries"]);
    expect(evidence.text).toContain("EVAL took");
    expect(JSON.stringify(evidence)).not.toContain("ann@");
  });

  it("takes being turned away as the finding", async () => {
    const { health } = await cache("maxclients", "1");
    expect((await health()).evidence.reading.signs).toMatchObject([{ kind: "db_connections", strength: 1 }]);
  });

  it("says why it could not look", async () => {
    const { redis, health, signal } = await cache();
    await redis.config("SET", "requirepass", "other");
    expect(await health()).toMatchObject({ status: "failed", reason: expect.stringContaining("NOAUTH") });
    signal("SIGSTOP");
    expect((await health({ timeout: "200ms" })).reason).toContain("no answer within 200ms");
  });
});
