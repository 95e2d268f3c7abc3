import { mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import iconv from "iconv-lite";
import { afterEach, expect, it, vi } from "vitest";
import { tempDir } from "../../../../test/support/cleanup.ts";
import { passwordAcross } from "../../../../test/support/secrets.ts";
import { maskingSuite } from "../../../../test/support/telemetry/masking-suite.ts";
import { wrappingSuite } from "../../../../test/support/telemetry/wrapping-suite.ts";
import { toolsOver } from "../../../../test/support/tools-over.ts";

const NOW = Date.parse("2026-03-01T10:00:00Z");
const ago = (seconds) => new Date(NOW - seconds * 1000).toISOString();
/** A line for each second from `from` seconds ago until just before `to` seconds ago. */
const each = (from, to, say) => Array.from({ length: from - to }, (_, n) => `${ago(from - n)} ${say(n)}`);
const served = (n) => `INFO served order ${n} in ${n % 40}ms`;
const refused = (n) => `ERROR connection to 10.0.0.${n % 9} refused`;

afterEach(() => vi.unstubAllEnvs());

function logs(files, paths = ["*.log"], table = {}) {
  const dir = tempDir();
  for (const [name, lines] of Object.entries(files)) {
    const path = join(dir, name);
    const text = `${lines.join("\n")}\n`;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, name.endsWith(".gz") ? gzipSync(text) : text);
    utimesSync(path, NOW / 1000, NOW / 1000);
  }
  return toolsOver({ files: { type: "log_files", paths: paths.map((path) => join(dir, path)), ...table } }, NOW);
}

it("counts matches in rotated and gzipped copies, and in no other file", async () => {
  const call = logs(
    {
      "a/api.log": each(100, 0, refused),
      "a/api.log.1": each(200, 100, refused),
      "a/api.log.2.gz": each(1000, 200, refused),
      "a/api.log.private": each(10, 0, refused),
    },
    ["*/api.log"],
  );
  const { evidence } = await call("log_search", { text: "REFUSED" });
  expect(evidence.text).toMatch(/^900 log lines matched.\n2026-03-01T09:59:59.000Z \[api\]/);
  expect(evidence.partial).toContain("newest 20");
});

it("keeps a stack trace with its first line", async () => {
  const trace = [
    `${ago(5)} ERROR failed`,
    "java.io.IOException: at 2020-01-01 00:00:00",
    "\tat a.Pool.take(Pool.java)",
  ];
  const call = logs({ "api.log": [...trace, ...each(4, 0, served)] });
  const { evidence } = await call("log_search", { text: "Pool.take", level: "error" });
  expect(evidence.text).toBe(`1 log line matched.\n${ago(5)} [api] ${trace.join("\n")}`);
});

it.each([
  ["log_search", passwordAcross(770)],
  ["log_patterns", `${"word ".repeat(43)}ghp_hunter${"q".repeat(30)}`],
  ["log_new_patterns", passwordAcross(160)],
])("masks a secret before %s shortens its line", async (tool, line) => {
  const call = logs({ "api.log": [`${ago(5)} ERROR ${line}`] });
  const outcome = await call(tool);
  expect(outcome.status).toBe("ok");
  expect(JSON.stringify(outcome)).not.toContain("hunter");
});

it("finds a period in the middle of a file too large to read, and says when it read only part", async () => {
  const call = logs({ "api.log": each(9000, 0, (n) => `${served(n)} ${"x".repeat(1000)}`) });
  const middle = await call("log_search", { since: ago(8900), until: ago(8800) });
  expect(middle.evidence.text).toMatch(/^100 log lines/);
  expect((await call("log_search", { since: ago(9000) })).evidence.text).toMatch(/^At least/);
  expect((await call("log_search", { since: ago(9000), text: "order 1 " })).status).toBe("failed");
});

it("groups JSON lines by their message and service", async () => {
  const line = (n) => JSON.stringify({ time: NOW - n - 1, level: 50, service: "cart", msg: `lost item ${n}` });
  const call = logs({ "all.log": [3, 2, 1].map(line) });
  expect((await call("log_patterns", { level: "error" })).evidence.text).toMatch(/3× \[cart\] lost item/);
  expect((await call("log_patterns", { service: "other" })).status).toBe("empty");
});

it("blames a new error and not a chronic one, with a minute of history", async () => {
  const call = logs({
    "api.log": [...each(60, 12, served), ...each(12, 0, refused)],
    "noisy.log": each(60, 0, (n) => `ERROR cannot renew lease ${n}`),
  });
  const { reading, partial } = (await call("log_new_patterns", { since: ago(2) })).evidence;
  expect(reading.signs).toMatchObject([{ kind: "logs", service: "api", since: ago(12) }]);
  expect(reading.examined.services.sort()).toEqual(["api", "noisy"]);
  expect(partial).toBeUndefined();
});

it("takes a quiet log's silence as its baseline", async () => {
  const call = logs({ "api.log": [`${ago(90_000)} INFO started`, ...each(200, 0, refused)] });
  const { reading } = (await call("log_new_patterns", { since: ago(20) })).evidence;
  expect(reading.signs).toMatchObject([{ service: "api", since: ago(200) }]);
});

it("does not blame a chronic error in a log that is both young and busy", async () => {
  const chatter = each(60, 0, served).flatMap((line) => Array(90).fill(line));
  const call = logs({ "api.log": chatter, "noisy.log": each(60, 0, refused) });
  expect((await call("log_new_patterns", { since: ago(2) })).evidence.reading.signs).toEqual([]);
});

it("sees a surge of errors beneath more chatter than it can read", async () => {
  const call = logs({
    "api.log": [`${ago(3000)} ${refused(1)}`, ...each(400, 340, refused)],
    "chatty.log": [...each(3600, 300, served), ...each(300, 0, served).flatMap((line) => Array(20).fill(line))],
  });
  const { text, reading, partial } = (await call("log_new_patterns", { since: ago(200) })).evidence;
  expect(text).toContain("More frequent error [api] 60×, 1 before");
  expect(reading.signs).toHaveLength(1);
  expect(partial).toContain("sample");
});

it.each([
  [{}, "No file matches"],
  [{ "api.log": ["no time here"] }, "no time in a known format"],
  [{ "api.log": each(8 * 3600 + 5, 8 * 3600, served) }, "time zone"],
])("does not call it nothing when it could not look: %#", async (files, reason) => {
  expect(await logs(files)("log_search")).toMatchObject({ status: "failed", reason: expect.stringContaining(reason) });
});

it("names a path that matches nothing beside what it found", async () => {
  const call = logs({ "api.log": each(5, 0, served) }, ["api.log", "gone.log"], { service: "shop" });
  expect((await call("log_search")).evidence).toMatchObject({
    text: expect.stringMatching(/^At least 5 .*\[shop\]/s),
    partial: expect.stringContaining("gone.log"),
  });
});

it.each([
  ["gbk", false],
  ["utf-16le", true],
  ["utf-16be", true],
  ["utf-16le", false],
])("seeks to a period in a large file in %s (byte order mark: %s)", async (encoding, addBOM) => {
  const path = join(tempDir(), "api.log");
  const lines = each(9000, 0, (n) => (n > 4000 && n % 10 === 0 ? `ERROR 上传失败 ${n}` : served(n)));
  writeFileSync(path, iconv.encode(lines.join("\r\n"), encoding, { addBOM }));
  utimesSync(path, NOW / 1000, NOW / 1000);
  const call = toolsOver({ files: { type: "log_files", paths: [path] } }, NOW);
  const { evidence } = await call("log_search", { since: ago(3000), until: ago(2000), text: "上传失败" });
  expect(evidence.text).toMatch(/^100 log lines matched.\n.*ERROR 上传失败 6990\n/);
});

wrappingSuite((lines) => {
  const path = join(tempDir(), "cart.log");
  writeFileSync(path, lines.map(({ message }) => `${message}\n`).join(""));
  utimesSync(path, NOW / 1000, NOW / 1000);
  return { type: "log_files", paths: [path] };
});

it.each([
  ["logback", "app.2027-01-01.0.log"],
  ["log4j2", "app-2027-01-01-1.log.gz"],
  ["log4j2's example", "app-01-01-2027-1.log.gz"],
  ["a fixed window", "app.1.log"],
  ["lumberjack", "app-2027-01-01T06-45-24.424.log.gz"],
  ["Serilog", "app20270101_001.log"],
  ["logrotate", "app.log-20270101.gz"],
  ["kubelet", "app.log.20270101-064524.gz"],
  ["Python", "app.log.2027-01-01_06"],
  ["MongoDB", "app.log.2027-01-01T06-45-24"],
  ["logback, by the whole name", "app.log.2027-01-01.log"],
  ["a date with dots", "app.2027.01.01.log"],
  ["a date with underscores", "app_2027_01_01.log"],
  ["a month by name", "app.log.2027-Jan-01"],
  ["a month by name, within", "app-01-Jan-2027.log"],
  ["a date in front", "2027-01-01-app.log"],
  ["log4j2, by month", "2027-01/app-2027-01-01-1.log.gz"],
  ["logrotate's olddir", "archive/app.log.1"],
])("reads the copy that %s rotates to %s, as the same service's", async (_, name) => {
  const files = {
    "app.log": each(5, 0, served),
    [name]: each(9, 6, refused),
    "app-audit.log": each(5, 0, refused),
    "other/app.log": each(5, 0, refused),
  };
  const { evidence } = await logs(files, ["app.log"])("log_search", { service: "app", level: "error" });
  expect(evidence.text).toMatch(/^3 log lines matched/);
});

it("names kubelet's files for their container", async () => {
  const call = logs({ "cart/0.log": each(5, 0, served) }, ["*/*.log"]);
  expect((await call("log_search", { service: "cart" })).evidence.text).toMatch(/^5 log lines matched/);
});

/** As clocks so many hours east of UTC showed it. */
const wall = (seconds, hours) =>
  ago(seconds - hours * 3600)
    .replace("T", " ")
    .replace("Z", "");
const postgres = (hours, zone) => [
  `${wall(3660, hours)} ${zone} [7] ERROR: old`,
  `${wall(60, hours)} ${zone} [7] ERROR: deadlock`,
];

it("shows the new error of a log in CET, and not that of an hour ago", async () => {
  const { evidence } = await logs({ "pg.log": postgres(1, "CET") })("log_search", { level: "error" });
  expect(evidence.text).toMatch(/^1 log line matched.\n2026-03-01T09:59:00.000Z .* deadlock$/);
});

it.each([
  ["CST", 8, "UTC+8 or UTC-6", "Asia/Shanghai"],
  ["CST", -6, "UTC-6 or UTC+8", "America/Chicago"],
  ["IST", 2, "UTC+2 or UTC+5:30 or UTC+1", "Asia/Jerusalem"],
])("takes the %s that fits the file (%d), and says so until told which", async (name, hours, offsets, time_zone) => {
  vi.stubEnv("TZ", "UTC");
  const files = { "pg.log": postgres(hours, name) };
  const guessed = (await logs(files)("log_search")).evidence;
  expect(guessed.text).toMatch(/^At least 1 log line matched.\n.* deadlock$/);
  expect(guessed.partial).toContain(`${name}, which is ambiguous: ${offsets}.`);
  expect(guessed.partial).toContain("sources.files.time_zone");
  const told = (await logs(files, ["pg.log"], { time_zone })("log_search")).evidence;
  expect(told).toMatchObject({ text: expect.stringMatching(/^1 log line matched.\n.* deadlock$/), partial: undefined });
});

it("warns of a log in a zone to the east that states none, and reads it once told", async () => {
  vi.stubEnv("TZ", "UTC");
  const files = { "pg.log": postgres(1, "") };
  expect((await logs(files)("log_search")).evidence.partial).toMatch(/dated after it was written.*time_zone/);
  const told = await logs(files, ["pg.log"], { time_zone: "Europe/Berlin" })("log_search");
  expect(told.evidence.text).toMatch(/^1 log line matched.\n.* deadlock$/);
});

it("finds a crash that has no time, or says that it may be of the period", async () => {
  const crash = ['Exception in thread "main" java.lang.OutOfMemoryError', "\tat a.Main.run(Main.java:3)"];
  const search = (since) =>
    logs({ "api.log": [...each(since, since - 5, served), ...crash] })("log_search", { level: "error" });
  expect((await search(60)).evidence.text).toMatch(/^1 log line matched.\n.*OutOfMemoryError\n\tat a.Main/);
  expect((await search(1200)).reason).toContain("1 matching line with no time that may be from this period");
});

it("reads lines that end in CR alone", async () => {
  const path = join(tempDir(), "api.log");
  writeFileSync(path, each(5, 0, served).join("\r"));
  const { evidence } = await toolsOver({ files: { type: "log_files", paths: [path] } }, NOW)("log_search");
  expect(evidence.text).toMatch(/^5 log lines matched/);
});

it("searches all of a long entry", async () => {
  const frames = Array.from({ length: 1000 }, (_, n) => `\tat a.Deep.call${n}(Deep.java:3)`);
  const call = logs({ "api.log": [`${ago(5)} ERROR overflow`, ...frames] });
  expect((await call("log_search", { text: "call999(", level: "error" })).evidence.text).toMatch(/^1 log line/);
});

it("does not call it nothing where a copy or some bytes could not be read", async () => {
  const zipped = logs({ "api.log": each(5, 0, served), "api.1.log.zip": ["PK\u0003\u0004"] }, ["api.log"]);
  expect((await zipped("log_search", { level: "error" })).reason).toMatch(/api.1.log.zip.*zip archive/);
  const damaged = logs({ "api.log": [`${ago(5)} ERROR \uFFFD\uFFFD`] });
  expect((await damaged("log_search", { text: "失败" })).reason).toContain("could not be decoded");
});

maskingSuite((lines) => {
  const path = join(tempDir(), "cart.log");
  writeFileSync(
    path,
    lines.map(({ timeMs, message }) => `${new Date(timeMs).toISOString()} ERROR ${message}\n`).join(""),
  );
  return { type: "log_files", paths: [path] };
});

it.each([
  ["api.log.1.lz4", '\u0004"M\u0018', "lz4"],
  ["api.log.1.tar.gz", `${"x".repeat(256)}\0ustar`, "tar archive"],
])("names %s, which it cannot unpack", async (name, bytes, kind) => {
  const call = logs({ "api.log": each(5, 0, served), [name]: [bytes] }, ["api.log"]);
  expect((await call("log_search", { level: "error" })).reason).toContain(kind);
});

it("finds Chinese that a JSON logger wrote in ASCII", async () => {
  const call = logs({ "api.log": [`{"time":"${ago(5)}","msg":"\\u5931\\u8D25"}`] });
  expect((await call("log_search", { text: "失败" })).evidence.text).toMatch(/^1 log line matched/);
});

it("says that a search by level cannot judge a log with no levels", async () => {
  const call = logs({ "api.log": each(5, 0, served), "web.log": each(3, 0, () => "GET / 500") });
  expect((await call("log_search", { level: "error" })).searched).toContain("3 are in logs with no levels");
  expect((await call("log_search", { level: "error", service: "api" })).searched).not.toContain("no levels");
});

it("takes a blank file for an empty one", async () => {
  expect((await logs({ "api.log": [""] })("log_search")).status).toBe("empty");
});

it("does not call it nothing where a stated zone puts the lines in the future", async () => {
  // Manila's PST.
  expect((await logs({ "pg.log": postgres(8, "PST") })("log_search")).reason).toContain("dated after it was written");
});

it("is not led astray, as it seeks, by the times that entries quote", async () => {
  const rows = Array(30).fill("row 2020-01-01 00:00:00 is stale");
  const lines = each(3000, 0, refused).flatMap((line) => [line, ...rows]);
  expect((await logs({ "api.log": lines })("log_search")).evidence.text).toMatch(/^900 log lines matched/);
});

it.each([
  ["00:20", "00:30", "first"],
  ["01:20", "01:30", "second"],
])("tells %s to %s UTC from the other hour that Berlin's clocks call 02:00", async (since, until, pass) => {
  const hour = (name, said) =>
    Array.from({ length: 3600 }, (_, second) => {
      const clock = new Date(second * 1000).toISOString().slice(14, 19);
      return `2026-10-25 ${name}:${clock} INFO ${said} ${"x".repeat(50)}\n`;
    });
  const [path, nowMs] = [join(tempDir(), "api.log"), Date.parse("2026-10-25T03:00:00Z")];
  writeFileSync(
    path,
    [hour("01", "before"), hour("02", "first"), hour("02", "second"), hour("03", "after")].flat().join(""),
  );
  utimesSync(path, nowMs / 1000, nowMs / 1000);
  const call = toolsOver({ files: { type: "log_files", paths: [path], time_zone: "Europe/Berlin" } }, nowMs);
  const { evidence } = await call("log_search", { since: `2026-10-25T${since}:00Z`, until: `2026-10-25T${until}:00Z` });
  expect(evidence.text).toMatch(new RegExp(`^600 log lines matched.\\n.* 02:29:59 INFO ${pass}`));
});

it.each([
  ["01/03/2026", "03/01/2026"],
  ["03/01/2026", "01/03/2026"],
  ["01/03/26", "03/01/26"],
])("does not take %s for today in a log that calls today %s", async (january, today) => {
  const lines = [`${january} 09:58:00 UTC ERROR old`, `${today} 09:59:00 UTC ERROR new`];
  expect((await logs({ "api.log": lines })("log_search")).evidence.text).toMatch(/^1 log line matched.\n.* new$/);
});

it("finds words that a colour stands between", async () => {
  const call = logs({ "api.log": [`${ago(5)} \u001b[31mconnection\u001b[0m refused`] });
  expect((await call("log_search", { text: "connection refused" })).evidence.text).toMatch(/ connection refused$/);
});
