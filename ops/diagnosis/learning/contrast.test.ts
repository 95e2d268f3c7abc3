import { expect, it } from "vitest";
import type { ToolOutcome } from "../../../core/tools/tool.ts";
import { recognise } from "../findings/known-causes.ts";
import { readConfirmation } from "./commands.ts";
import { contrast } from "./contrast.ts";
import { generalise } from "./generalise.ts";

const PROM = "prometheus_query";
const series = (...values: unknown[]) =>
  [
    `Prometheus "prom" at 2030-01-01T00:00:00Z: ${values.length} series:`,
    ...values.map((value, at) => `m{service="s${at}"}: ${value}`),
  ].join("\n");
const outcomeOf = (text: string, partial?: string): ToolOutcome =>
  text ? { status: "ok", evidence: { text, query: "", partial } } : { status: "empty", searched: "" };

it.each([
  ["a rise", PROM, { query: "m" }, series(40), series(2, 1), { above: 21 }],
  ["a fall", PROM, { query: "m" }, series(0), series(16), { below: 8 }],
  [
    "a peak that had passed",
    PROM,
    { query: "m" },
    series("first 2, min 2, max 40 at 2030-01-01T00:00:00Z, last 3 at 2030-01-01T00:00:09Z"),
    series(2),
    { above: 21 },
  ],
  ["a filter", PROM, { query: "m > 10" }, series(40), "", { found: true }],
  ["a counter's rate", PROM, { query: "rate(m_total[1m])" }, series(4), series(0), { above: 2 }],
  ["a logged text", "log_search", { text: "no slots" }, "3 log lines matched.", "", { found: true }],
  ["a command's number", "lag", {}, "900", "10", { above: 455 }],
  [
    "a command's words",
    "status",
    {},
    "web-1 up 3h: state STUCK",
    "web-1 up 4h: state fine",
    { contains: "state STUCK" },
  ],
  ["nothing in a slight change", PROM, { query: "m" }, series(11), series(10), undefined],
  ["nothing in a series that is gone", PROM, { query: 'm{a!="b"}' }, series(40), "", undefined],
  ["nothing in a counter", PROM, { query: "m_total" }, series(40), series(900), undefined],
  ["nothing in the time of day", "status", {}, "fine at Mon Jan 1 10:00", "fine at Tue Jan 2 11:00", undefined],
  ["nothing in a log's chatter", "log_search", {}, "9 log lines matched.\n1Z [web] INFO sold a hat", "", undefined],
])("tells trouble from health: %s", (_what, tool, args, ill, healthy, condition) => {
  const after = [{ tool, args, outcome: outcomeOf(healthy) }];
  expect(contrast({ tool, args }, { text: ill, query: "" }, after, ["web-1"])).toEqual(condition);
});

it("learns the kind of sign that a tool reported only during the trouble", () => {
  const check = { tool: "db_locks", args: {} };
  const sign = (kind) => ({ kind, service: "db", strength: 1, says: { en: kind, zh: kind } });
  const ill = { text: "waiting", query: "", signs: [sign("latency"), sign("locks")] };
  const after = (...kinds: string[]) => {
    const evidence = { text: "fine", query: "", reading: { signs: kinds.map(sign) } };
    return [{ ...check, outcome: { status: "ok", evidence } as const }];
  };
  expect(contrast(check, ill, after("latency"), [])).toEqual({ sign: "locks" });
  expect(contrast(check, ill, after("latency", "locks"), [])).toBeUndefined();
});

it("blames the service whose series crosses, and does not take a check that cannot tell for a healthy one", () => {
  const check = { tool: PROM, args: { query: "m" } };
  const known = {
    playbook: "p",
    digest: "d",
    says: "stuck",
    tests: [{ ...check, shows: { above: 21 } }],
    remedy: check,
  };
  const judge = (outcome: ToolOutcome) => recognise(known, [{ ...check, outcome, number: 1 }], "s0");
  expect(judge(outcomeOf(series(2, 40))).clues).toMatchObject([{ service: "s1", remedy: undefined }]);
  expect(judge(outcomeOf(series(2, 3)))).toMatchObject({ clues: [], absent: [{ evidence: [1] }] });
  for (const outcome of [
    outcomeOf(""),
    outcomeOf(series("NaN")),
    outcomeOf(series(2), "cut"),
    { status: "failed", reason: "down" } as const,
  ]) {
    expect(judge(outcome)).toEqual({ clues: [], absent: [] });
  }
});

it("generalises what names the alert's place, and leaves the rest", () => {
  const subject = { service: "web", labels: { instance: "10.0.0.1:80", shard: "500" } };
  const query = `m{app='web',instance="10.0.0.1:80",code="500",pod="web-7f"} / n{service="db"}`;
  expect(
    generalise({ tool: PROM, args: { query, source: "web", time: "2030-01-01T00:00:00Z" } }, subject).args,
  ).toEqual({
    query: 'm{app="{service}",instance="{labels.instance}",code="500",pod!=""} / n{service="db"}',
    source: "web",
  });
});

it.each([
  ["e3, E5 pool full; Fix: restart it", { evidence: [3, 5], cause: "pool full", fix: "restart it" }],
  ["driver E42 errors [E3] again", { evidence: [3], cause: "driver E42 errors again" }],
  ["E3连接池耗尽，修复：重启", { evidence: [3], cause: "连接池耗尽", fix: "重启" }],
  ["E3", undefined],
])("reads /cause %s", (written, told) => {
  expect(readConfirmation(written)).toEqual(told);
});
