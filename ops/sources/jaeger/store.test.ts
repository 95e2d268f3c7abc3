import assert from "node:assert";
import { expect, it } from "vitest";
import { passwordAcross } from "../../../test/support/secrets.ts";
import { serveMock } from "../../../test/support/telemetry/mock.ts";
import {
  checkout,
  NOW,
  resourceSpansOf,
  TRACES,
  traceStoreSuite,
  tracesWhere,
} from "../../../test/support/telemetry/trace-suite.ts";
import { toolsOver } from "../../../test/support/tools-over.ts";

/** As 2.x answers. */
function jaeger({ path, query }, traces) {
  const reply = (found) =>
    found.length > 0
      ? { result: { resourceSpans: resourceSpansOf(found.flat(), "jaeger") } }
      : [404, { error: { httpCode: 404, message: "No traces found" } }];
  if (path === "/api/v3/services") return { services: ["web", "cart", "ads"] };
  if (path.startsWith("/api/v3/traces/")) return reply(traces.filter(([{ traceId }]) => path.endsWith(traceId)));
  if (path !== "/api/v3/traces") return [404, "404 page not found"];
  assert(query["query.service_name"] && query["query.start_time_min"] && query["query.start_time_max"]);
  const found = tracesWhere(traces, {
    service: query["query.service_name"],
    failed: JSON.parse(query["query.attributes"] ?? "{}").error === "true",
    leastMs: Number(/^([\d.]+)s$/.exec(query["query.duration_min"] ?? "0s")[1]) * 1000,
    fromMs: Date.parse(query["query.start_time_min"]),
    toMs: Date.parse(query["query.start_time_max"]),
  });
  return reply(found.slice(0, Number(query["query.search_depth"])));
}

const open = async (traces = TRACES) => ({
  type: "jaeger",
  url: await serveMock((request) => jaeger(request, traces)),
});
const ask = async (traces, name, args) => (await toolsOver({ traces: await open(traces) }, NOW)(name, args)).evidence;
const many = (count, make) => Array.from({ length: count }, (_, n) => make(n + 1));

traceStoreSuite(() => open());

it("gives no sign for what was as slow and as faulty before", async () => {
  const traces = many(8, (n) => checkout(n, n * 300 - 100, { dbMs: 2000, adsError: "no stock" }));
  const { text, reading } = await ask(traces, "trace_search");
  expect(text).toContain("about as often before");
  expect(reading).toMatchObject({ signs: [], examined: { services: expect.arrayContaining(["ads"]) } });
});

it("finds the one failed and the one slow trace that a sample would miss", async () => {
  const rare = [checkout(201, 5, { cartError: "no price" }), checkout(202, 5, { dbMs: 3000 })];
  const { text, partial } = await ask([...many(200, (n) => checkout(n, n)), ...rare], "trace_search");
  expect(text).toMatch(/^1 failed and 1 slow/);
  expect(partial).toContain("sample");
});

it("masks a secret before it shortens a span's error", async () => {
  const traces = [checkout(1, 5, { cartError: passwordAcross(180) })];
  expect((await ask(traces, "trace_search")).text).toContain("app:[redacted]@db");
  expect((await ask(traces, "trace_get", { trace_id: "1" })).text).toContain("app:[redacted]@db");
});

it("keeps the failed span when it shortens a wide trace", async () => {
  const [root, child] = checkout(1, 5);
  const spans = many(200, (n) => ({ ...child, id: `${n + 1}`.padStart(16, "0") }));
  const { text, partial } = await ask(
    [[root, ...spans, { ...child, id: "f".repeat(16), ms: 1, error: "lost" }]],
    "trace_get",
    { trace_id: "1" },
  );
  expect(text).toContain("1 ms FAILED: lost");
  expect(partial).toBe("172 lesser spans left out.");
});
