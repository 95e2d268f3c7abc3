import fc from "fast-check";
import { expect, it } from "vitest";
import { forAll, mangled } from "../../../test/support/properties.ts";
import { JAVA_TRACE, WRAPPERS } from "../../../test/support/telemetry/wrappers.ts";
import { EntryReader } from "./entries.ts";

const NOW = Date.parse("2027-01-01T06:45:24.424Z");

function entriesOf(lines: string[], zone = "UTC") {
  const entries = [];
  const reader = new EntryReader({ nowMs: NOW, zone }, ({ lines: _, ...entry }) => entries.push(entry));
  for (const text of lines) reader.add({ text });
  reader.finish();
  return entries;
}

const PYTHON_TRACE = ["Traceback (most recent call last):", '  File "a.py", line 3', "    take()", "KeyError: 'a'"];
const GO_PANIC = ["panic: nil map", "", "goroutine 1 [running]:", "main.main()", "\t/app/main.go:5 +0x1d"];

const FORMATS = [
  (iso, level, said) => `${iso} ${level} ${said}`,
  (iso, level, said) => `${iso.replace("T", " ").slice(0, -1)} [main] ${level} shop.Cart - ${said}`,
  (iso, level, said) => `${level[0]}${iso.slice(5, 10).replace("-", "")} ${iso.slice(11, -1)} 1 a.go:1] ${said}`,
  (iso, level, said) => `time=${iso} level=${level.toLowerCase()} msg=${JSON.stringify(said)}`,
  (time, level, msg) => JSON.stringify({ time, level, msg }),
];

it("reads a wrapped log as it does the bare one", () => {
  const statement = fc.record({
    level: fc.constantFrom("INFO", "WARN", "ERROR", "FATAL"),
    said: fc.constantFrom("served <order> 1", "saw ERROR in a | b", "GET /?level=debug", '磁盘 "已满"', "stdout F x"),
    more: fc.constantFrom([], [], JAVA_TRACE, ["select *", "from orders"], ["", "  indented"]),
  });
  const log = fc.tuple(fc.constantFrom(...FORMATS), fc.array(statement), fc.constantFrom(...Object.keys(WRAPPERS)));
  return forAll(log, ([format, statements, name]) => {
    const written = statements.flatMap(({ level, said, more }, at) => {
      const timeMs = NOW - 60_000 + at * 700;
      return [format(new Date(timeMs).toISOString(), level, said), ...more].map((line) => ({ line, timeMs }));
    });
    const bare = entriesOf(written.map(({ line }) => line));
    expect(bare.map(({ level }) => level)).toEqual(statements.map(({ level }) => level.toLowerCase()));
    const wrapped = entriesOf(written.flatMap(({ line, timeMs }) => WRAPPERS[name](line, timeMs + 3)));
    const withoutSender = (entry) => ({ ...entry, text: entry.text.replace(/^\S+ web1 cart\[71\]: /, "") });
    expect(wrapped.map(withoutSender)).toEqual(bare);
  });
});

it("gives a real time or none, whatever a line holds", () => {
  const samples = Object.values(WRAPPERS).flatMap((wrap) => wrap("27/01/01 07:45:24 Europe/Berlin ERROR no", NOW));
  return forAll(fc.array(mangled(...samples)), (lines) => {
    for (const { timeMs = 0 } of entriesOf(lines)) expect(new Date(timeMs).getTime()).not.toBeNaN();
  });
});

it("takes the zone from the runtime, and the milliseconds from the program", () => {
  const line = "2027-01-01T06:45:24Z stderr F E0101 06:45:24.424 1 sync.go:147] lease lost";
  expect(entriesOf([line], "Asia/Shanghai")).toMatchObject([{ timeMs: NOW, level: "error" }]);
});

it("keeps apart the lines of writers that take turns", () => {
  const lines = ["ERROR failed", ...JAVA_TRACE].flatMap((line) => [`cart-1  | ${line}`, "web-1   | GET / 200"]);
  const [first, ...rest] = entriesOf(lines);
  expect(first.text).toBe(["ERROR failed", ...JAVA_TRACE].join("\n"));
  expect(rest.map(({ text }) => text)).toEqual(Array(6).fill("GET / 200"));
});

it.each([
  ["Java", JAVA_TRACE, "error"],
  ["Python", PYTHON_TRACE, "error"],
  ["Go", GO_PANIC, "fatal"],
])("counts each crash of %s once, in a log with no times of its own", (_, trace, level) => {
  const lines = ["INFO served", ...trace, ...trace, "listening"].flatMap((line) => WRAPPERS.containerd(line, NOW));
  expect(entriesOf(lines).map((entry) => entry.level)).toEqual(["info", level, level, undefined]);
});

it.each([
  ["<131>1 2027-01-01T06:45:24.424+00:00 - haproxy 71 - - Server a/s is DOWN", "error", "Server a/s is DOWN"],
  ["<132>Jan  1 06:45:24 haproxy[71]: Server a/s is DOWN", "warn", "Server a/s is DOWN"],
  ["Jan  1 06:45:24 web sshd[71]: error: no host key", "error", "error: no host key"],
  ["\u001b[36mcart_1  |\u001b[0m WARN slow", "warn", "WARN slow"],
  ["2027-01-01T06:45:24.424000+00:00 web sync: E0101 06:45:24.424 1 a.go:1] lost", "error", "1 a.go:1] lost"],
  ['<11>1 2027-01-01T06:45:24Z web app 71 ID47 [a@1 b="c\\]"] lost', "error", "lost"],
  ["\0\0\0" + "2027-01-01T06:45:24Z ERROR lost", "error", "ERROR lost"],
  ["2027/01/01 06:45:24 http: panic serving ::1: nil map", "error", "http: panic serving ::1: nil map"],
  ["error | lost", "error", "error | lost"],
  ["2027-01-01T06:45:24Z ERROR pool[3]: exhausted", "error", "ERROR pool[3]: exhausted"],
])("reads %j", (line, level, message) => {
  expect(entriesOf([line])).toMatchObject([{ level, message }]);
});

const SERVED = "2027-01-01 06:45:24 INFO served";

it.each([
  [SERVED, ["java.lang.OutOfMemoryError: Java heap space", "\tat a.Main.run(Main.java:3)"]],
  [SERVED, ["Error: lost", "    at main (/app/a.js:1:1)"]],
  [SERVED, ["TypeError [ERR_INVALID_ARG_TYPE]: no path", "    at main (/app/a.js:1:1)"]],
  [SERVED, ["a.rb:1:in `take': undefined method `x' for nil (NoMethodError)", "\tfrom a.rb:3:in `<main>'"]],
  [SERVED, ["terminate called after throwing an instance of 'std::bad_alloc'", "  what():  std::bad_alloc"]],
  [SERVED, ["# A fatal error has been detected by the Java Runtime Environment:"]],
  ['{"level":30,"time":"2027-01-01T06:45:24Z","msg":"up"}', ["TypeError: no", "    at main (/app/a.js:1:1)"]],
])("does not hide a crash in the line above it: %#", (above, crash) => {
  expect(entriesOf([above, ...crash])).toMatchObject([{ text: above }, { level: "error", text: crash.join("\n") }]);
});

it.each(["2020-01-01 00:00:00", "2031-01-01 00:00:00"])("keeps a line that quotes %s in its entry", (quoted) => {
  const lines = ["2027-01-01 06:45:24.424 ERROR failed", `### SQL: select 1 where t > '${quoted}'`, ...JAVA_TRACE];
  expect(entriesOf(lines)).toMatchObject([{ timeMs: NOW, text: lines.join("\n") }]);
});

it.each([
  [["Jan 01, 2027 6:45:24 AM org.apache.catalina.Context start", "SEVERE: no pool"], "SEVERE: no pool"],
  [["fail: Shop.Cart[13]", "      no pool", "      at Shop.Cart.Take()"], "fail: Shop.Cart[13] no pool"],
])("takes the message from the second line of %j", (lines, message) => {
  expect(entriesOf(lines)).toMatchObject([{ level: "error", message }]);
});
