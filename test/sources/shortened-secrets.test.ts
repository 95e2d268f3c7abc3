import { once } from "node:events";
import { createServer } from "node:http";
import { expect, it, onTestFinished } from "vitest";
import { passwordAcross } from "../support/secrets.ts";
import { serveMock } from "../support/telemetry/mock.ts";
import { toolsOf } from "./call-tools.ts";

const at = new Date().toISOString();
const trace = { trace_id: "a1" };
const query = { query: "up" };

const event = (message) => ({
  metadata: {},
  items: [{ metadata: { name: "e", uid: "1", creationTimestamp: at }, involvedObject: {}, message }],
});
const series = (dsn) => ({
  status: "success",
  data: { resultType: "vector", result: [{ metric: { dsn }, value: [1, "1"] }] },
});
const span = (name) => ({
  result: {
    resourceSpans: [{ scopeSpans: [{ spans: [{ traceId: "a1", spanId: "b", name, startTimeUnixNano: 1 }] }] }],
  },
});

it.each([
  ["an event's message", "kubernetes", "k8s_events", {}, 200, event(passwordAcross(300))],
  ["a span's name", "jaeger", "trace_get", trace, 200, span(passwordAcross(100))],
  ["a label's value", "prometheus", "prometheus_query", query, 200, series(passwordAcross(200))],
  [
    "a title",
    "github",
    "git_pull_request",
    {},
    200,
    [{ number: 1, title: passwordAcross(120), user: null, merged_at: at }],
  ],
  ["a refusal", "gitlab", "git_pull_request", {}, 500, { message: passwordAcross(400) }],
  ["a refusal", "tempo", "trace_get", trace, 500, { error: passwordAcross(400) }],
  ["a refusal", "prometheus", "prometheus_query", query, 500, { status: "error", error: passwordAcross(1000) }],
  ["a refusal", "alertmanager", "alertmanager_read", { list: "alerts" }, 500, passwordAcross(200)],
])("masks a password before it shortens %s from %s", async (_what, type, tool, args, status, reply) => {
  const server = createServer(({ url }, response) => {
    response.writeHead(status).end(JSON.stringify(url.includes("/pods") ? { metadata: {}, items: [] } : reply));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const table = { type, url, ...(type.startsWith("git") && { repositories: ["acme/shop"] }) };

  const { said } = await toolsOf({ main: table }).call(tool, args);

  expect(said).toContain("postgres://app:");
  expect(said).not.toContain("hunter");
});

it("lets no matcher of alertmanager_read find a masked value", async () => {
  const alert = { labels: { dsn: "postgres://app:hunter2A@db" }, startsAt: at, status: { state: "active" } };
  const url = await serveMock(() => JSON.stringify([alert]));
  const { call } = toolsOf({ main: { type: "alertmanager", url } });
  const statusOf = async (matcher) => (await call("alertmanager_read", { list: "alerts", matchers: [matcher] })).status;
  expect(await statusOf('dsn=~".*app.*"')).toBe("ok");
  expect(await statusOf('dsn=~".*hunter2A.*"')).toBe("empty");
});
