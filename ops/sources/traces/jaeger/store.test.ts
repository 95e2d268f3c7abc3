import { expect, it } from "vitest";
import { passwordAcross } from "../../../../test/support/secrets.ts";
import { jaeger } from "../../../../test/support/telemetry/jaeger.ts";
import { serveMock } from "../../../../test/support/telemetry/mock.ts";
import { checkout, NOW, TRACES, traceStoreSuite } from "../../../../test/support/telemetry/trace-suite.ts";
import { toolsOver } from "../../../../test/support/tools-over.ts";

const open = async (traces = TRACES) => ({
  type: "jaeger",
  url: await serveMock((request) => jaeger(request, traces)),
});
const ask = async (traces, name, args) => (await toolsOver({ traces: await open(traces) }, NOW)(name, args)).evidence;
const many = (count, make) => Array.from({ length: count }, (_, n) => make(n + 1));

traceStoreSuite(() => open());

it("gives no sign for what was as slow and as faulty before", async () => {
  const traces = many(48, (n) => checkout(n, n * 50 - 30, { dbMs: 2000, adsError: "no stock" }));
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
