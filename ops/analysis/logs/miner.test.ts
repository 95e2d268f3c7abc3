import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { LogMiner, OTHER_LINES } from "./miner.ts";
import { newPatterns } from "./new-patterns.ts";

const USERS = ["alice", "bob", "chen", "dara", "emil", "farah", "gus"];
const CITIES = ["Oslo", "Lima", "Xian", "Pune", "Cork"];
const user = (n) => USERS[n % USERS.length];
const times = (count, line) => Array.from({ length: count }, (_, n) => line(n));
const nonsense = (n) => `${(n * 7919 + 1e6).toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit])}x`;

function mine(lines) {
  const miner = new LogMiner();
  const shapes = lines.map((line) => miner.add(line));
  const patterns = miner.patterns();
  return { patterns, ids: shapes.map((shape) => miner.idOf(shape)) };
}

const SOFTWARE = {
  nginx: [
    (n) => `10.0.${n}.7 - - [03/Mar/2026:10:${n}:01 +0000] "GET /cart/${user(n)}?q=a&b=${user(n)} HTTP/1.1" 200 ${n}`,
    (n) => `10.0.${n}.7 - - [03/Mar/2026:10:${n}:01 +0000] "GET /cart HTTP/1.1" 502 ${n}`,
    (n) => `10.0.${n}.7 - - [03/Mar/2026:10:${n}:01 +0000] "POST /pay HTTP/1.1" 201 ${n}`,
    (n) => `2026/03/03 10:00:${n} [error] 7#7: *${n} upstream timed out, upstream: "http://${user(n)}:80/a"`,
  ],
  Java: [
    (n) =>
      `2026-03-03 10:00:${n},120 ERROR [exec-${n}] c.shop.Orders - Could not charge ${user(n)} in ${CITIES[n % 5]}`,
    () => "java.lang.IllegalStateException: pool is closed",
    () => "java.lang.IllegalArgumentException: pool is closed",
    (n) => `\tat com.shop.Orders.charge(Orders.java:${n})`,
    (n) => `\t... ${n} more`,
  ],
  "JSON lines": ["cache miss", "cache hit", "order placed", "payment declined", "queue full"].map(
    (msg) => (n) => JSON.stringify({ level: "info", time: 1e12 + n, user: user(n), msg, retry: n % 2 === 0 }),
  ),
  logfmt: ["started", "stopped", "failed", "paused", "resumed"].map(
    (verb) => (n) => `level=info msg="job ${verb}" owner=${user(n)} city=${CITIES[n % 5]} took=${n}ms`,
  ),
  Chinese: [
    (n) => `订单${n}支付成功，耗时${n}毫秒`,
    (n) => `订单${n}支付失败，耗时${n}毫秒`,
    (n) => `用户 ${["张三", "李四", "王小五", "赵六", "bob"][n % 5]} 登录超时：来源 10.0.0.${n}`,
  ],
  syslog: [
    (n) =>
      `${n % 2 ? "Mar" : "Apr"} ${n} 10:00:00 gate sshd[${n}]: Invalid user ${user(n)}${n % 3 || ""} from 10.0.0.${n}`,
    (n) => `Mar ${n} 10:00:00 gate relay[${n}]: closed, ${n} bytes${n % 2 ? " (1.2 KB)" : ""} sent`,
    (n) => `Mar ${n} 10:00:00 gate kernel: eth${n} link up`,
    (n) => `Mar ${n} 10:00:00 gate kernel: eth${n} link down`,
  ],
};

describe("log patterns", () => {
  it.each(Object.entries(SOFTWARE))("finds one pattern for each message of %s", (_, messages) => {
    const { ids, patterns } = mine(times(40, (n) => messages.map((message) => message(n))).flat());
    expect(patterns.map((pattern) => pattern.count)).toEqual(messages.map(() => 40));
    expect(ids).toEqual(times(40, () => ids.slice(0, messages.length)).flat());
  });

  it("gives a template with the line's own punctuation, an example and the level", () => {
    const { patterns } = mine(times(9, (n) => `\u001b[33m[warn]\u001b[0m slow query: user=${user(n)}, took ${n} ms`));
    expect(patterns).toMatchObject([{ template: "[warn] slow query: user=<*>, took <*>", count: 9, level: "warn" }]);
    expect(patterns[0].example).toMatch(/^\[warn\] slow query: user=\w+, took \d ms$/);
  });

  it("takes names that end like verbs for names, among many others", () => {
    const lines = [...times(40, nonsense), "ahmed", "ming"].map((name) => `login of ${name} accepted`);
    expect(mine(lines).patterns).toMatchObject([{ template: "login of <*> accepted", count: 42 }]);
  });

  it("puts every line of any log in exactly one pattern", () => {
    const line = fc.array(fc.constantFrom("a", "b", "c", "d", "7", "failed"), { maxLength: 5 });
    fc.assert(
      fc.property(fc.array(line, { minLength: 200, maxLength: 400 }), (lines) => {
        const { patterns, ids } = mine(lines.map((words) => `job x ${words.join(" ")}`));
        expect(patterns.map(({ id }) => ids.filter((other) => other === id).length)).toEqual(
          patterns.map(({ count }) => count),
        );
        expect(patterns.reduce((total, { count }) => total + count, 0)).toBe(lines.length);
      }),
      { seed: 1, numRuns: 30 },
    );
  });

  it("does not take a word in a sentence for a level", () => {
    expect(mine(["the error budget is fine"]).patterns[0].level).toBeUndefined();
  });

  it("gives blank lines and huge lines a pattern too", () => {
    const { ids, patterns } = mine(["", "  ", "x".repeat(1e6)]);
    expect(ids).toEqual([1, 1, 2]);
    expect(patterns[1].example.length).toBeLessThan(5000);
  });

  it("keeps a late error, and counts every line, among more kinds of line than it can hold", () => {
    const noise = (n) => `${nonsense(n)} ${nonsense(n + 1)} ${nonsense(n + 2)}`;
    const lines = times(20_000, (n) => (n > 12_000 && n % 100 === 0 ? `ERROR disk ${n} is full` : noise(n)));
    const { patterns, ids } = mine(lines);
    expect(patterns.slice(0, 2).map((pattern) => pattern.template)).toEqual([OTHER_LINES, "ERROR disk <*> is full"]);
    expect(patterns.reduce((total, pattern) => total + pattern.count, 0)).toBe(20_000);
    expect(ids.filter((id) => id === 2)).toHaveLength(79);
  });
});

describe("what is new since an alert", () => {
  const served = (count) => times(count, (n) => `INFO served ${user(n)} in ${n} ms`);
  const retried = (count) => times(count, (n) => `WARN retry ${n} of the payment`);

  it("lists new and much more frequent messages, the gravest first", async () => {
    const after = [...served(120), ...retried(50), "ERROR pool exhausted", "INFO served zed in 3 ms"];
    expect(await newPatterns([...served(100), ...retried(2)], after)).toMatchObject([
      { change: "new", template: "ERROR pool exhausted", before: 0, after: 1 },
      { change: "more", template: "WARN retry <*> of the payment", before: 2, after: 50 },
    ]);
  });

  it("allows for periods of different lengths, and for chance", async () => {
    expect(await newPatterns(served(50), served(300), 6)).toEqual([]);
    expect(await newPatterns(served(300), served(300), 1 / 6)).toHaveLength(1);
    expect(await newPatterns(retried(1), retried(4))).toEqual([]);
  });
});
