import { copyFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { tempDir } from "../../../../test/support/cleanup.ts";
import { toolsOver } from "../../../../test/support/tools-over.ts";

const NOW = Date.parse("2026-03-01T10:00:00Z");
const ago = (seconds) => new Date(NOW - seconds * 1000).toISOString();
const pauses = (from, what) =>
  Array.from({ length: 10 }, (_, n) => `[${ago(from - n)}][info][gc] GC(${2 * n}) Pause ${what}\n`).join("");
const FULL = "Full (Allocation Failure) 99M->95M(100M) 400.0ms";
const YOUNG = "Young (Allocation Failure) 40M->10M(100M) 2.0ms";

function analyse(files) {
  const dir = tempDir();
  for (const [name, text] of Object.entries(files)) {
    writeFileSync(join(dir, name), text);
    utimesSync(join(dir, name), NOW / 1000, NOW / 1000 - name.length);
  }
  return toolsOver({ gc: { type: "gc_logs", service: "cart", paths: [join(dir, "*.log")] } }, NOW)("gc_log_analysis");
}

it("names the JVM that is collecting without end, across a rotation", async () => {
  const { evidence } = await analyse({
    "a.log.0": pauses(20, FULL),
    "a.log": pauses(10, FULL),
    "b.log": pauses(10, YOUNG),
  });
  expect(evidence.text).toMatch(/^1 of 2 JVMs.*heap is too small.*20 Full GCs/s);
  expect(evidence.reading.signs).toMatchObject([
    { kind: "gc", service: "cart", instance: "a.log", strength: 1, since: ago(20) },
  ]);
});

it("rules out a JVM whose trouble was hours ago", async () => {
  const { evidence } = await analyse({ "a.log": pauses(9000, FULL) + pauses(10, YOUNG) });
  expect(evidence.reading).toEqual({ examined: { kinds: ["gc"], services: ["cart"] }, signs: [] });
});

it("fails on a file that is no GC log", async () => {
  expect((await analyse({ "a.log": "hello\n" })).reason).toContain("does not look like a GC log");
});

it.each([
  ["[0.004s][info][gc] Using G1\n[1.000s][info][gc,heap] GC(0) Eden regions: 12->0(9)\n"],
  ['<verbosegc>\n<gc-start id="5" type="scavenge" timestamp="2026-03-01T09:59:00.000">\n'],
])("fails on a GC log that it does not understand: %#", async (text) => {
  expect((await analyse({ "a.log": text })).reason).toContain("a format that is not understood");
});

it("finds the leak in a real JVM's log", async () => {
  const path = join(tempDir(), "gc.log.gz");
  copyFileSync(new URL("../../../analysis/gc/fixtures/leak-g1.log.gz", import.meta.url), path);
  const call = toolsOver({ shop: { type: "gc_logs", paths: [path] } }, Date.parse("2100-01-01"));
  const { evidence } = await call("gc_log_analysis", { since: "2000-01-01T00:00:00Z" });
  expect(evidence.reading.signs).toMatchObject([{ service: "shop", says: { en: expect.stringContaining("leak") } }]);
});
