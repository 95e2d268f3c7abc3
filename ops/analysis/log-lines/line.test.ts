import { expect, it } from "vitest";
import { LEVELLED } from "../../../test/support/telemetry/wrappers.ts";
import { parseLine } from "./line.ts";

const UTC = Date.parse("2026-03-01T09:30:00Z");
const LOCAL = new Date(2026, 2, 1, 9, 30).getTime();
const timeOf = (line, calendar = {}) => parseLine(line, { nowMs: UTC, ...calendar }).stamp?.timeMs;

it.each(LEVELLED)("reads the level of %s", (line, level) => {
  expect(parseLine(line, { nowMs: UTC }).level).toBe(level);
});

it.each([
  ["2026-03-01 09:30:00,5 ERROR [main] failed", LOCAL + 500],
  ["2026/03/01 09:30:00 [error] 7#7: upstream timed out", LOCAL],
  ["2026-03-01  9:30:00 0 [Note] InnoDB: started", LOCAL],
  ["2026-03-01 09:30:00 GET /cart -12 items", LOCAL],
  ["2026-03-01 09:30:00 -1200ms late", LOCAL],
  ["2026年3月1日 09:30:00 启动", LOCAL],
  ["Mar  1 09:30:00 web sshd[1]: no error here", LOCAL],
  ["Dec 31 09:30:00 web cron[1]: ran", new Date(2025, 11, 31, 9, 30).getTime()],
  ["E0301 09:30:00.000123 1 sync.go:9] lost", LOCAL],
  ["I20260301 09:30:00.000123 1 sync.cc:9] up", LOCAL],
  ["[Sun Mar 01 09:30:00.250874 2026] [core:error] [pid 1] denied", LOCAL + 250],
  ["[Sun Mar 01 09:30:00 2026] [error] denied", LOCAL],
  ["26/03/01 09:30:00 INFO SparkContext: Running", LOCAL],
  ["01.03.2026 09:30:00 gestartet", LOCAL],
  ["3/1/2026 9:30:00 AM started", LOCAL],
  ["Mar 01, 2026 9:30:00 AM org.apache.catalina.startup.Catalina start", LOCAL],
  ["260301 093000 148 INFO dfs.DataNode: up", LOCAL],
  ["20260301-09:30:00:606|Step|1|up", LOCAL + 606],
  ["20260301-9:30:0:60|Step|1|up", LOCAL + 60],
  ["api.log.2020-01-01_00:00:00:2026-03-01 09:30:00 as grep prints it", LOCAL],
  ["2026-03-01\u00a009:30:00\u00a0copied from a web page", LOCAL],
  ['{"time":"2026-03-01T09:30:00Z","msg":"one of a list"},', UTC],
  ["03-01 09:30:00.000  1  2 E Tag: lost", LOCAL],
  ["2026-03-01-09.30.00.000123 I1 LEVEL: Error", LOCAL],
  [`${UTC / 1000}.250 12 10.0.0.1 TCP_MISS/200`, UTC + 250],
  ['time="2026-03-01T09:30:00Z" level=info msg=up', UTC],
  [`{"ts":${UTC / 1000 + 0.5},"level":"error","msg":"lost"}`, UTC + 500],
  ['{"log":"FATAL out of memory\\n","time":"2026-03-01T09:30:00.000000001Z"}', UTC],
  ['{"Timestamp":"2026-03-01T09:30:00Z","Level":"Error","MessageTemplate":"lost"}', UTC],
  ['{"t":{"$date":"2026-03-01T09:30:00.000+00:00"},"msg":"up"}', UTC],
  ["ERROR     Mar 01 09:30:00.250 [7]: no connection", LOCAL + 250],
  [" WARN [main] 2026-03-01 09:30:00,000 slow", LOCAL],
  ["[GIN] 2026/03/01 - 09:30:00 | 500 | 1ms", LOCAL],
  ["[E 260301 09:30:00 web:1] Uncaught", LOCAL],
  ["ERROR[03-01|09:30:00.000] lost", LOCAL],
  [`${UTC / 1000}: Error: Address already in use`, UTC],
  [`type=AVC msg=audit(${UTC / 1000}.250:45): denied`, UTC + 250],
  [`${"2001:db8::8a2e:370:7334, ".repeat(4)}10.0.0.1 - bob [01/Mar/2026:09:30:00 +0000] "GET /"`, UTC],
  ['level=error msg="job of 2020-01-01T00:00:00Z failed" time=2026-03-01T09:30:00Z', UTC],
  ["logger=a t=2026-03-01T09:30:00Z time=2020-01-01T00:00:00Z", UTC],
  ['{"msg":"job of 2020-01-01T00:00:00Z","time":"2026-03-01T09:30:00Z","v":NaN}', UTC],
  ['{"request_time":"0.1","time_local":"01/Mar/2026:09:30:00 +0000","status":"500"}', UTC],
  [`{"timestamp":{"seconds":${UTC / 1000},"nanos":0},"message":"up"}`, UTC],
  ["2026-13-45 09:30:00 INFO no such day", undefined],
  ["1772357400 orders were served", undefined],
])("reads the time of %s", (line, timeMs) => {
  expect(timeOf(line)).toBe(timeMs);
});

it.each([
  "2026-03-01 10:30:00.000 CET [7] ERROR: deadlock",
  "2026-03-01 13:30:00.000 +04 [7] LOG:  up",
  "2026-03-01 15:15:00.000 +0545 [7] LOG:  up",
  "2026-03-01T17:30:00+08:00 up",
  "2026-03-01 17:30:00+08 up",
  "2026-03-01 17:30:00 GMT+8 up",
  "2026-03-01 15:00:00 UTC+05:30 up",
  "2026-03-01 01:30:00 PST up",
  "2026-03-01 10:30:00 +1:00 up",
  "2026-03-01 10:30:00  CET up",
  "2026-03-01 04:30:00 Eastern Standard Time up",
  "2026-03-01 17:30:00 中国标准时间 up",
  "2026-03-01 17:30:00 +0800 CST up",
  "2026-03-01 04:30:00 America/New_York up",
  "2026-03-01T10:30:00+01:00[Europe/Paris] up",
  "2026-03-01T10:30:00[Europe/Paris] up",
  "2026-03-01 18:30:00 (JST) up",
  "[2026-03-01 18:30:00] [JST] up",
  "2026-03-01 JST 18:30:00 up",
  "JST 2026-03-01 18:30:00 up",
  "Sun Mar  1 10:30:00 CET 2026 up",
  "Sun, 01 Mar 2026 09:30:00 GMT up",
  "Sun Mar 01 2026 17:30:00 GMT+0800 (China Standard Time) up",
  "Mar  1 10:30:00 CET up",
  "[01-Mar-2026 17:30:00 Asia/Shanghai] PHP Warning:  slow",
  '10.0.0.1 - - [01/Mar/2026:10:30:00 +0100] "GET /?at=2020-01-01T00:00:00Z" 200',
  '{"timestamp":"2026-03-01 10:30:00.000 CET","message":"up"}',
])("honours the zone in %s", (line) => {
  expect(timeOf(line, { zone: "Pacific/Honolulu" })).toBe(UTC);
});

it("follows a named zone's summer time", () => {
  expect(timeOf("2026-07-01 11:30:00 Europe/Berlin up")).toBe(Date.parse("2026-07-01T09:30:00Z"));
});
