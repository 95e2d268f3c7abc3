import { expect, it } from "vitest";
import { parseLine } from "./line.ts";

const UTC = Date.parse("2026-03-01T09:30:00Z");
const LOCAL = new Date(2026, 2, 1, 9, 30).getTime();

it.each([
  ["2026-03-01T17:30:00.250+08:00 WARN slow", UTC + 250, "warn"],
  ["2026-03-01 09:30:00,5 ERROR [main] failed", LOCAL + 500, "error"],
  ["2026/03/01 09:30:00 [error] 7#7: upstream timed out", LOCAL, "error"],
  ['10.0.0.1 - - [01/Mar/2026:10:30:00 +0100] "GET /?at=2020-01-01T00:00:00Z" 200', UTC, undefined],
  ["Mar  1 09:30:00 web sshd[1]: no error here", LOCAL, undefined],
  ["Dec 31 09:30:00 web cron[1]: ran", new Date(2025, 11, 31, 9, 30).getTime(), undefined],
  ["E0301 09:30:00.000123 1 sync.go:9] lost", LOCAL, "error"],
  ['time="2026-03-01T09:30:00Z" level=info msg=up', UTC, "info"],
  [`{"ts":${UTC / 1000 + 0.5},"level":"error","msg":"lost"}`, UTC + 500, "error"],
  ['{"log":"FATAL out of memory\\n","time":"2026-03-01T09:30:00.000000001Z"}', UTC, "fatal"],
  ['{"Timestamp":"2026-03-01T09:30:00Z","Level":"Error","MessageTemplate":"lost"}', UTC, "error"],
  ['{"t":{"$date":"2026-03-01T09:30:00.000+00:00"},"msg":"up"}', UTC, undefined],
  ["2026-13-45 09:30:00 INFO no such day", undefined, "info"],
])("reads the time and level of %s", (line, timeMs, level) => {
  expect(parseLine(line, UTC)).toMatchObject({ timeMs, level });
});
