import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { LogMiner, OTHER_LINES } from "./miner.ts";
import { newPatterns } from "./new-patterns.ts";
import { patternsAmong } from "./patterns.ts";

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

const templatesOf = (patterns) => patterns.map(({ template }) => template).sort();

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

  it("gives every line a template whose words are its own, whatever the punctuation", () => {
    const piece = fc.constantFrom(
      ..."user msg zed kenji a.b/c failed for 7 the = : , \" ' ( ) [ ]".split(" "),
      " ",
      " ",
      " ",
    );
    const line = fc.array(piece, { maxLength: 12 }).map((pieces) => `job ran ${pieces.join("")}`);
    fc.assert(
      fc.property(fc.array(line, { minLength: 50, maxLength: 100 }), (lines) => {
        const { patterns, ids } = mine(lines);
        for (const [at, id] of ids.entries())
          for (const word of patterns[id - 1].template.match(/[a-z]+/g)) expect(lines[at]).toContain(word);
      }),
      { seed: 1, numRuns: 30 },
    );
  });

  it("does not take a word in a sentence for a level", () => {
    expect(mine(["the error budget is fine"]).patterns[0].level).toBeUndefined();
  });

  it("gives blank lines and huge lines a pattern too", () => {
    const { ids, patterns } = mine(["", "  ", "x".repeat(1e6)]);
    expect(ids).toEqual([2, 2, 1]);
    expect(patterns[0].example.length).toBeLessThan(5000);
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

const countsOf = (lines) => mine(lines).patterns.map(({ count }) => count);
const filled = (template, values) => values.map((value) => template.replaceAll("%", value));
const headed = (lines) => lines.map((line, n) => `2026-03-03 10:00:0${n} INFO [main] app.server - ${line}`);

const ONE_STATEMENT = {
  sizes: filled("closed after % sent", ["0 bytes", "1 byte", "1200 bytes (1.17 KB)", "3 MiB"]),
  durations: filled("open for % in all", ["00:01", "<1 sec", "2 minutes 3 seconds", "1 day, 2 hours"]),
  dates: filled("expires at % sharp", ["Sat Jan  2 08:00:00 CET 2027", "Monday, 4 January 2027", "2027-01-02"]),
  plurals: filled("dropped % from the cache", ["1 entry", "3 entries"]),
  lists: filled("members are now % again", ["[]", "[red]", "[red, green, blue]", "[1, 2]"]),
  "lists of records": filled("voters: [%]", [
    "Peer(id=1)",
    "Peer(id=1), Peer(id=2)",
    "Peer(id=3), Peer(id=4), Peer(id=5)",
  ]),
  "quoted text": filled('cannot parse "%" here', ["twelve", "a few more", "half of the rest"]),
  "bracketed text": filled("INFO [%] task 5 is half done", [
    "main",
    "Event dispatcher",
    "Handler 3 on 99",
    "pool reader",
  ]),
  "a command line": filled("allowed: PWD=/tmp ; COMMAND=%", ["/bin/id", "/bin/echo reload it now", "/bin/ls -l"]),
  SQL: filled("duration: 9 ms statement: %", ["SELECT a FROM orders", "update carts set open = 1"]),
  "a browser's name": filled('"GET / HTTP/1.1" 200 5 "%"', [
    "curl/8.1",
    "Mozilla/5.0 (X11; Linux) Gecko Firefox/140.0",
  ]),
  "IPv6 addresses": filled("peer % left", ["fe80::abcd:ef:1", "10.0.0.1"]),
  "a last label that is optional": filled("access denied by rule%", ["", ", referer: https://example.com/"]),
  "an optional remark": filled("export finished%", ["", " (took 3 ms)"]),
  "optional fields": filled('level=info msg="request done" path=/a%', ["", " user=bob", " user=amy retries=2"]),
  "an empty field": filled("login failed: ruser=% port=5", ["", "marta"]),
  "a number or a word in a field": filled("pool set to limit=% now", ["30", "off"]),
  "two users in a field": filled("login failed: user=%", ["test", "info"]),
  "two quoted tables": filled('relation "%" does not exist', ["orders", "pending"]),
  "two users after a preposition": filled("Accepted key for % from 10.0.0.1", ["root", "kenji"]),
  "three ordinary words after a noun": filled("session closed for user %", ["news", "test", "deploy"]),
  "a host's name or its address": filled("no answer from % 53 yet", ["10.0.0.1", "zeus", "db.corp.example"]),
  "a class that is named": filled("using scheduler % now", ["com.shop.FairQueue", "com.shop.FastLane"]),
  "a name twice": filled("removed group '%' owned by '%'", ["marta", "support"]),
  "cities that end like verbs": filled("booked from=% seats=2", ["beijing", "nanjing"]),
  "a pair of words among many names": filled("status installed % 1.0", [...times(40, nonsense), "locales:all"]),
};

const DIFFERENT_STATEMENTS = {
  verbs: filled("session % for user bob", ["opened", "closed", "started", "stopped", "expired", "renewed", "locked"]),
  states: filled("probe finished: state=% port=1", ["active", "standby", "degraded"]),
  directions: filled("copied 5 rows % 10.0.0.1", ["to", "from"]),
  nouns: filled("received a % from 10.0.0.1", ["request", "reply", "vote", "heartbeat"]),
  reasons: ["send to 10.0.0.1 failed: %", "read error (%)", 'cannot open socket "%"'].flatMap((template) =>
    filled(template, ["Connection refused", "Broken pipe", "No route to host", "Permission denied", "Bad address"]),
  ),
  "error codes": filled("write to 10.0.0.1 gave %", ["EPIPE", "ENOENT", "EACCES", "ECONNRESET", "ETIMEDOUT"]),
  "levels of one letter": filled('{"s":"%","msg":"flush done"}', ["I", "W", "E"]),
  "a word that is added": filled("login refused for % bob", ["", "invalid user"]),
  "a word between two values": filled("Unpacking %", [...filled("% (1.0)", ["a1"]), "a1 (1.0) over (0.9)"]),
  "a remark with no value": filled("export finished in 3 ms%", ["", " (cached)"]),
  "frames of one class": filled("\tat com.shop.Orders.%(Orders.java:7)", [
    "charge",
    "refund",
    "cancel",
    "lookup",
    "ship",
  ]),
  "messages under an unknown key": filled('{"m":"%","n":1}', [
    "cache size",
    "order item",
    "order price",
    "queue depth",
  ]),
  loggers: filled("INFO %: ready to serve", ["com.shop.FairQueue", "com.shop.FastLane"]),
  "methods as messages": headed(["flushAll 3", "readBlock 4", "writeBlock 5", "syncNow 7", "checkPeer 3"]),
  "another language": headed([
    "Verbindung aufgebaut",
    "Datei gelesen",
    "Sitzung beendet",
    "Speicher knapp",
    "Anfrage erhalten",
    "Dienst fertig",
  ]),
};

describe("values and keywords", () => {
  it.each(Object.entries(ONE_STATEMENT))("groups lines that differ in %s", (_, lines) => {
    expect(countsOf(lines)).toEqual([lines.length]);
  });

  it.each(Object.entries(DIFFERENT_STATEMENTS))("keeps apart lines that differ in %s", (_, lines) => {
    expect(countsOf(lines)).toEqual(lines.map(() => 1));
  });

  it("takes a word for a value where another message has shown it to be one", () => {
    const lines = filled("% may not restart the server", ["deploy", "support"]);
    expect(countsOf(lines)).toEqual([1, 1]);
    const logins = filled("login failed: user=%", ["deploy", "support"]);
    expect(countsOf([...lines, ...logins])).toEqual([2, 2]);
  });

  it("gives the same patterns on another thread", async () => {
    const lines = times(1000, (n) => `job ${n % 4 ? "done" : "failed"} for ${user(n)}`);
    expect(await patternsAmong(lines)).toEqual(mine(lines).patterns);
  });

  it("shows the commonest form of a statement", () => {
    const lines = filled("dropped % from the cache", ["1 entry", "3 entries", "4 entries"]);
    expect(mine(lines).patterns).toMatchObject([{ template: "dropped <*> entries from the cache" }]);
  });

  it("groups by statement among more names than it can hold", () => {
    const lines = times(24_000, (n) => `login of ${nonsense(n)} ${n % 3 ? "accepted" : "refused"}`);
    expect(mine(lines).patterns).toMatchObject([
      { template: "login of <*> accepted", count: 16_000 },
      { template: "login of <*> refused", count: 8000 },
    ]);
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

it("keeps apart the kinds of message that a protocol names in capitals", () => {
  const kinds = ["HELLO", "SUBSCRIBE", "PUBLISH", "FLUSH", "GOODBYE"];
  const { patterns } = mine(times(70, (n) => `Received ${kinds[n % 5]} from ${user(n)}`));
  expect(templatesOf(patterns)).toEqual(kinds.map((kind) => `Received ${kind} from <*>`).sort());
});

it("takes a name that looks like a verb for a name, once another message has shown it to be one", () => {
  const name = (n) => ["shipping", "authd", "cartsvc", "mailq"][n % 4];
  const lines = [
    ...times(8, (n) => `launched '${name(n)}' with pid ${n}`),
    ...times(8, (n) => `asked ${name(n)} to reload`),
    ...times(8, (n) => `the pool is ${["draining", "filling"][n % 2]} now`),
  ];
  expect(templatesOf(mine(lines).patterns)).toEqual([
    "asked <*> to reload",
    "launched '<*>' with pid <*>",
    "the pool is draining now",
    "the pool is filling now",
  ]);
});

it.each([
  [
    "a path with spaces, or a bare folder",
    [
      ...times(9, (n) => `copied backups/day-${n}.tar onto the mirror`),
      ...["Team Plans/next year.txt", "docs/travel costs.ods", "photos"].map(
        (path) => `copied ${path} onto the mirror`,
      ),
    ],
    ["copied <*> onto the mirror"],
  ],
  [
    "no other message for a path",
    [
      ...times(9, (n) => `Loading /etc/app/${n}.conf`),
      "Loading modules",
      "Loading plugin /opt/a",
      "Loading failed a.ini",
    ],
    ["Loading <*>", "Loading failed <*>", "Loading modules", "Loading plugin <*>"],
  ],
])("takes %s", (_, lines, templates) => {
  expect(templatesOf(mine(lines).patterns)).toEqual(templates);
});

it("takes an object behind a message for one value, unless it tells what happened", () => {
  const objects = ['{"driver":{"name":"node"}}', '{"driver":{"name":"java"},"os":{"type":"linux"}}', '{"app":"cart"}'];
  const lines = [...objects, '{"error":"refused"}'].map((object) => `new client metadata doc=${object}`);
  expect(new Set(mine(lines).ids.slice(0, 3)).size).toBe(1);
  expect(mine(lines).patterns).toHaveLength(2);
});

it("takes no key for the unit of the value before it, and any space for a space", () => {
  const lines = ['{"t":17,"s":"E"}', "slow query id=7 ns=orders", "took 7 ms in\u00a0all"];
  expect(templatesOf(mine(lines).patterns)).toEqual([
    "slow query id=<*> ns=orders",
    "took <*> in all",
    '{"t":<*>,"s":"E"}',
  ]);
});
