import { fileURLToPath } from "node:url";
import { describe, expect, it } from "vitest";
import { WRAPPERS } from "../../../test/support/telemetry/wrappers.ts";
import { readText } from "../input.ts";
import { analyzeGc } from "./analyze.ts";

const MB = 2 ** 20;
const times = (count, line) => Array.from({ length: count }, (_, n) => line(n));
const full = (minute, afterMb, cause = "Allocation Failure") =>
  `[2026-03-03T10:${String(minute).padStart(2, "0")}:00.000+0000][${minute * 60 + 5}.000s] GC(${minute * 2}) Pause Full (${cause}) 990M->${afterMb}M(1000M) 200.000ms`;

describe("logs of a Java 17 program that leaks until it runs out of memory", () => {
  it.each([
    ["serial", "Serial"],
    ["parallel", "Parallel"],
    ["g1", "G1"],
    ["z", "ZGC"],
    ["shenandoah", "Shenandoah"],
  ])("finds the leak under %s", async (name, collector) => {
    const text = await readText(fileURLToPath(new URL(`fixtures/leak-${name}.log.gz`, import.meta.url)));
    expect(await analyzeGc(text.split("\n"))).toMatchObject({
      collector,
      young: text.split("Pause Young").length - 1,
      full: text.split("Pause Full").length - 1,
      verdict: { kind: "leak" },
    });
  });
});

describe("logs of JDK 8", () => {
  it("follows a CMS pause through the lines printed into it, and leaves out one that was cut off", async () => {
    const report = await analyzeGc([
      "1.000: [GC (Allocation Failure) 1.000: [ParNew",
      "- age   1:    1000 bytes,    1000 total",
      ": 900K->90K(1024K), 0.0090000 secs] 900K->90K(4096K), 0.0100000 secs] [Times: user=0.01 sys=0.00, real=0.01 secs]",
      "2.000: [GC (CMS Initial Mark) [1 CMS-initial-mark: 2000K(3072K)] 2100K(4096K), 0.0020000 secs]",
      "3.000: [GC (Allocation Failure) 3.000: [ParNew (promotion failed): 900K->900K(1024K), 0.1000000 secs]3.100: [CMS3.200: [CMS-concurrent-mark: 1.100/9.200 secs]",
      " (concurrent mode failure): 3000K->2048K(3072K), 0.4000000 secs] 3900K->2048K(4096K), [Metaspace: 77K->77K(9999K)], 0.5000000 secs]",
      "4.000: [GC (Allocation Failure) 4.000: [ParNew",
    ]);
    expect(report).toMatchObject({ collector: "CMS", young: 2, full: 1, capacityBytes: 4 * MB, spanSeconds: 2.5 });
    expect(report.pauses).toEqual({ count: 3, totalMs: 512, fullMs: 500, worstMs: 500, p99Ms: 500 });
    expect(report.fullGcs).toEqual([
      { uptimeSeconds: 3, cause: "promotion failed", pauseMs: 500, heapAfterBytes: 2 * MB },
    ]);
  });

  it("counts a young collection inside a remark as one pause", async () => {
    const report = await analyzeGc([
      "5.000: [GC (CMS Final Remark) [YG occupancy: 500 K (1024 K)]5.000: [GC (CMS Final Remark) 5.000: [ParNew: 500K->9K(1024K), 0.0100000 secs] 900K->409K(4096K), 0.0100000 secs]",
      "5.010: [Rescan (parallel) , 0.0100000 secs][1 CMS-remark: 400K(3072K)] 409K(4096K), 0.0300000 secs]",
    ]);
    expect(report).toMatchObject({ young: 1, full: 0, pauses: { count: 1, totalMs: 30 } });
  });

  it("reads G1 with decimal commas, and does not count a cleanup as young", async () => {
    const report = await analyzeGc([
      "1,000: [GC pause (G1 Evacuation Pause) (mixed), 0,0200000 secs]",
      "      [GC Worker Start (ms): Min: 1000,1]",
      "   [Eden: 8,0M(8,0M)->0,0B(8,0M) Survivors: 0,0B->1024,0K Heap: 20,0M(64,0M)->12,5M(64,0M)]",
      "2,000: [GC cleanup 13M->11M(64M), 0,0010000 secs]",
      "3,000: [Full GC (System.gc()) 3,001: [GC concurrent-mark-end, 7,0000000 secs]",
      " 30M->9M(64M), 0,3000000 secs]",
    ]);
    expect(report).toMatchObject({ collector: "G1", young: 1, pauses: { totalMs: 321 } });
    expect(report.fullGcs).toEqual([{ uptimeSeconds: 3, cause: "System.gc()", pauseMs: 300, heapAfterBytes: 9 * MB }]);
  });
});

describe("the verdict", () => {
  it.each([
    ["leak", (n) => full(n, 200 + 20 * n)],
    ["heap_too_small", (n) => full(n, Math.min(900, 300 + 300 * n) + (n % 3))],
    ["explicit_gc", (n) => full(n, 200, "System.gc()")],
    ["metaspace", (n) => full(n, 200, "Metadata GC Threshold")],
    ["healthy", (n) => full(n, 200 + (n % 2) * 100)],
    ["healthy", (n) => full(n, 100 + 25 * n).replace("Full", "Young")],
    ["heap_too_small", (n) => full(n, 100 + 30 * n).replace("Full", "Young (Mixed)")],
    ["healthy", (n) => full(n, 950 - 300 * (n % 3)).replace("Full", "Young (Mixed)")],
    ["long_pauses", (n) => full(n, 200).replace("200.000ms", "2500.000ms")],
    ["no_data", () => "INFO started"],
  ])("is %s", async (kind, line) => {
    expect((await analyzeGc(times(30, line))).verdict.kind).toBe(kind);
  });

  it("does not blame a restarted JVM for the leak of the one before", async () => {
    const report = await analyzeGc([...times(30, (n) => full(n, 200 + 20 * n)), ...times(5, (n) => full(n, 200))]);
    expect(report).toMatchObject({ full: 35, verdict: { kind: "healthy" } });
  });
});

it("measures only the range asked for, and says so when the log has no dates", async () => {
  const range = { from: new Date("2026-03-03T10:10:00Z"), to: new Date("2026-03-03T10:19:00Z") };
  const lines = times(30, (n) => full(n, 200 + 20 * n));
  const report = await analyzeGc(lines, range);
  expect(report).toMatchObject({ full: 10, heapTrend: { firstBytes: 400 * MB, bytesPerHour: 1200 * MB } });
  expect(report.gcTimeShare).toBeCloseTo(2 / 540.2, 6);
  const undated = lines.map((line) => line.replace(/^\[.*?\]/, ""));
  expect(await analyzeGc(undated, range)).toMatchObject({ full: 30, rangeIgnored: true });
});

describe("Shenandoah's log on JDK 8", () => {
  const at = (seconds, said) => `${new Date(1e12 + seconds * 1000).toISOString()}: ${seconds}.000: ${said}`;

  it("has a Full GC on a line by itself", async () => {
    expect(await analyzeGc(["[Pause Full 3900M->3800M(4000M), 8000.000 ms]"])).toMatchObject({
      collector: "Shenandoah",
      fullGcs: [{ pauseMs: 8000, heapAfterBytes: 3800 * MB }],
      verdict: { kind: "long_pauses" },
    });
  });

  it("shows a leak in what its cycles leave", async () => {
    const lines = times(20, (n) => [
      at(60 * n, "[Pause Init Mark (process weakrefs), 0.500 ms]"),
      at(60 * n, "[Concurrent marking 900M->910M(1000M), 40.000 ms]"),
      at(60 * n, "[Pause Final Mark, 1,500 ms]"),
      at(60 * n, "[Concurrent cleanup 910M->905M(1000M), 0.050 ms]"),
      at(60 * n, `[Concurrent cleanup 920M->${100 + 40 * n}M(1000M), 0.050 ms], [Metaspace: 9K->9K(99K)]`),
    ]).flat();
    expect(await analyzeGc(lines)).toMatchObject({
      pauses: { count: 40, totalMs: 40 },
      heapTrend: { firstBytes: 100 * MB, lastBytes: 860 * MB },
      verdict: { kind: "leak" },
    });
  });

  it("has pauses that run over several lines, and their causes above them", async () => {
    const lines = [
      "Trigger: Handle Allocation Failure",
      at(1, "[Pause Degenerated GC (Mark), start]"),
      at(2, "[Pause Full 990M->900M(1000M), 300.000 ms], [Metaspace: 9K->9K(99K)]"),
      at(2, "[Pause Degenerated GC (Mark) 990M->900M(1000M), 400.000 ms]"),
      "Trigger: Explicit GC request (System.gc())",
      at(9, "[Pause Full"),
      "    Using 2 of 2 workers for full gc",
      " 950M->800M(1000M), 200.000 ms]",
    ];
    expect(await analyzeGc(lines)).toMatchObject({
      stalls: 1,
      pauses: { totalMs: 600 },
      fullGcs: [
        { cause: "Allocation Failure", heapAfterBytes: 900 * MB },
        { cause: "System.gc()", heapAfterBytes: 800 * MB, uptimeSeconds: 9 },
      ],
    });
  });
});

it.each(Object.keys(WRAPPERS))("reads a GC log that %s wrapped as it does the bare one", async (name) => {
  const lines = times(5, (n) => full(n, 900));
  expect(await analyzeGc(lines.flatMap((line) => WRAPPERS[name](line, 1e12)))).toEqual(await analyzeGc(lines));
});
