import assert from "node:assert";
import { expect, it } from "vitest";
import { serveMock } from "../../../../test/support/telemetry/mock.ts";
import {
  NOW,
  resourceSpansOf,
  TRACES,
  traceStoreSuite,
  tracesWhere,
} from "../../../../test/support/telemetry/trace-suite.ts";
import { toolsOver } from "../../../../test/support/tools-over.ts";

const TRACE_QL =
  /^\{(?:resource\.service\.name = ("(?:[^"\\]|\\.)*")(?: && (?!\}))?)?(status = error)?(?:duration >= (\d+)ms)?\}$/;

function tempo({ path, query }) {
  if (path.startsWith("/api/traces/")) {
    const spans = TRACES.find(([{ traceId }]) => path.endsWith(traceId));
    return spans ? { batches: resourceSpansOf(spans, "tempo") } : [404, ""];
  }
  if (path !== "/api/search") return [404, "404 page not found"];
  const [, service = '""', failed, leastMs = 0] = TRACE_QL.exec(query.q) ?? assert.fail("invalid TraceQL query");
  assert(/^\d{10}$/.test(query.start) && /^\d{10}$/.test(query.end), "invalid start or end");
  const period = { fromMs: query.start * 1000, toMs: query.end * 1000 };
  const found = tracesWhere(TRACES, { service: JSON.parse(service), failed, leastMs: Number(leastMs), ...period });
  const traces = found.slice(0, Number(query.limit)).map(([{ traceId }]) => ({ traceID: traceId.replace(/^0+/, "") }));
  return { ...(traces.length > 0 && { traces }), metrics: { completedJobs: 3, totalJobs: 3 } };
}

traceStoreSuite(async () => ({ type: "tempo", url: await serveMock(tempo) }));

it("does not call an unfinished search nothing found", async () => {
  const url = await serveMock(() => ({ metrics: { completedJobs: 1, totalJobs: 3 } }));
  const outcome = await toolsOver({ traces: { type: "tempo", url } }, NOW)("trace_search");
  expect(outcome).toEqual({ status: "failed", reason: expect.stringContaining("1 of 3") });
});
