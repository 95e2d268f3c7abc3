import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { afterAll, expect, it, vi } from "vitest";
import { UsageError } from "../../../core/util/errors.ts";
import { START } from "../../../test/support/series.ts";
import { JAVA_TRACE, WRAPPERS } from "../../../test/support/telemetry/wrappers.ts";
import { runCli } from "../cli.ts";

const folder = mkdtempSync(join(tmpdir(), "dutyroom-metrics-"));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name: string, content: string | Buffer): string {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

/** Forty minutes, newest first. */
const csv = (headings: string, cellsAt: (minute: number) => string) =>
  [
    `time,${headings}`,
    ...Array.from({ length: 40 }, (_, row) => `${START + (39 - row) * 60},${cellsAt(39 - row)}`),
  ].join("\n");

async function analyze(...args: string[]): Promise<string> {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  try {
    await runCli(["analyze", ...args]);
    return log.mock.calls.join("\n");
  } finally {
    log.mockRestore();
  }
}

const slow = csv("web|latency,db|latency", (minute) => (minute < 30 ? "50 ms,40 ms" : "1.1 s,1 s"));
const metrics = file("metrics.csv.gz", gzipSync(slow));
const disk = file(
  "disk.csv",
  csv("used", (minute) => `${minute + 1} GiB`),
);

it("ranks causes with a case file, and finds the time without one", async () => {
  const known = file("case.json", JSON.stringify({ incidentAt: START + 1800, target: null, edges: [["web", "db"]] }));
  const { ranking } = JSON.parse(await analyze("rca", metrics, "--case", known, "--json"));
  expect(ranking[0]).toEqual({
    service: "db",
    score: expect.any(Number),
    why: expect.stringContaining("40ms to 1s"),
  });
  expect(await analyze("rca", metrics)).toContain("began at 2026-03-02 00:30:00 UTC");
});

it.each([
  ["db|memory", "200 MiB", "1.5 GiB", "from 200 MiB to 1.5 GiB"],
  ["db|memory_bytes", 200 * 2 ** 20, 1.5 * 2 ** 30, "from 200 MiB to 1.5 GiB"],
  ["db|latency (ms)", 40, 2500, "from 40ms to 2.5s"],
])("gives the cause in %s in units that people read", async (heading, before, after, said) => {
  const content = csv(heading, (minute) => (minute < 30 ? before : after));
  expect(await analyze("rca", file("units.csv", content))).toContain(said);
});

it.each(["100", "100GiB"])("forecasts bare numbers under a row of units, to a limit of %s", async (limit) => {
  const content = csv("used\n,GiB", (minute) => `${minute + 1}`);
  expect(await analyze("forecast", file("units.csv", content), "--limit", limit)).toContain("of 100 GiB in about 1h");
});

it("ranks the same however the columns are ordered, and the case file is typed", async () => {
  const swapped = file("swapped.csv", slow.replace(/^([^,\n]*),([^,\n]*),(.*)$/gm, "$1,$3,$2"));
  expect(await analyze("rca", swapped, "--json")).toBe(await analyze("rca", metrics, "--json"));
  const ranked = (service, incidentAt) => {
    const known = { incidentAt, target: { service, metric: "latency" }, edges: [[service, "db"]] };
    return analyze("rca", metrics, "--case", file("case.json", JSON.stringify(known)), "--json");
  };
  expect(await ranked(" WEB ", "2 Mar 2026 01:30 CET")).toBe(await ranked("web", START + 1800));
  await expect(ranked("web", "02/03/2026 00:30")).rejects.toThrow("the day or the month first");
});

it("counts an anomaly's row in the file's order", async () => {
  const spike = file(
    "spike.csv",
    csv("cpu", (minute) => (minute === 30 ? "95%" : "10%")),
  );
  expect(JSON.parse(await analyze("anomalies", spike, "--json"))).toEqual({
    anomalies: [{ row: 9, time: START + 1800, value: 95 }],
  });
});

it("says when a disk will be full", async () => {
  expect(await analyze("forecast", disk, "--limit", "100GiB")).toContain("in about 1h, on 2026-03-02 01:39:00 UTC");
});

it("forecasts in the file's own unit, and takes a percentage of a ratio", async () => {
  expect(await analyze("forecast", disk, "--limit", "100GiB")).toMatch(/used was 40 GiB.*1440 GiB a day.*of 100 GiB/s);
  const ratio = file(
    "ratio.csv",
    csv("used", (minute) => String((minute + 1) / 100)),
  );
  expect(await analyze("forecast", ratio, "--limit", "90%")).toContain("ceiling of 0.9 in about 50m");
});

it.each([
  ["whose columns name services alone", csv("web,db", (minute) => `50 ms,${minute < 30 ? 10 : 410} ms`)],
  [
    "with a row for each time and service",
    [
      csv("zone,service,latency", () => "a,web,50"),
      csv("zone,service,latency", (minute) => `b,db,${minute < 30 ? 10 : 410}`),
    ].join("\n"),
  ],
])("names the culprit in a file %s", async (_, content) => {
  const { ranking } = JSON.parse(await analyze("rca", file("panel.csv", content), "--json"));
  expect(ranking).toMatchObject([{ service: "db", score: expect.toSatisfy((score) => score >= 3) }]);
});

it("groups a log's lines, and says which pattern each has", async () => {
  const log = file("api.log", "INFO served order 1\nERROR disk is full\nINFO served order 2\n");
  expect(await analyze("logs", log)).toMatch(/^Lines: 3. Patterns: 2.*2 +info +INFO served order/s);
  expect(JSON.parse(await analyze("logs", log, "--lines", "--json")).lines).toEqual([1, 2, 1]);
});

it("prints the same for a log with blank lines in it", async () => {
  const printed = (gap) => analyze("logs", file("api.log", `INFO served order 1\n${gap}ERROR disk is full\n${gap}`));
  expect(await printed("\n  \n")).toBe(await printed(""));
});

it.each(Object.keys(WRAPPERS))("groups a log that %s wrapped as it does the bare one", async (name) => {
  const lines = ["INFO served order 1", "[error] GET /logs?level=debug", ...JAVA_TRACE, "INFO served order 2"];
  const wrapped = lines.flatMap((line) => WRAPPERS[name](line, 1_798_785_924_000));
  const grouped = (own) => analyze("logs", file("api.log", own.join("\n")), "--json");
  expect(await grouped(wrapped)).toBe(await grouped(lines));
});

it("finds the leak in a GC log, and refuses a file that is none", async () => {
  const log = fileURLToPath(new URL("../../../ops/analysis/gc/fixtures/leak-g1.log.gz", import.meta.url));
  expect(await analyze("gc", log)).toMatch(/leak.*Latest Full GCs/s);
  await expect(analyze("gc", disk)).rejects.toThrow("holds no JVM garbage collections");
});

it.each([
  [/Give --limit one too/, ["forecast", disk, "--limit", "100"]],
  [/--limit needs the level/, ["forecast", disk]],
  [/2 columns of numbers/, ["anomalies", metrics]],
  [/is not text/, ["logs", file("core", "\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x03\0>\0\x01\0\0\0")]],
  [/no such file/, ["anomalies", join(folder, "absent.csv")]],
  [/Give a time between 2026-03-02 00:03:00 UTC and/, ["rca", metrics, "--at", "2020-01-01"]],
  [/A case file looks like/, ["rca", metrics, "--case", disk]],
])("refuses bad input with %s", async (message, args) => {
  const error = await analyze(...args).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).toMatch(message);
});
