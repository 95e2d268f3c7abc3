import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { expect, it, vi } from "vitest";
import { startApp } from "../../../src/app.ts";
import { loadSettings } from "../../../src/config.ts";
import { alert, alertSourceToml, fire } from "../../support/alerts.ts";
import { tidyAfterTest } from "../../support/cleanup.ts";
import { install, startDutyroom, usersOf } from "../../support/dutyroom.ts";
import { describeWith } from "../../support/servers.ts";
import { cluster } from "../../support/stores.ts";

async function startCollector() {
  const collector = { status: 200, requests: [] };
  const server = createServer(async (request, response) => {
    const body = await buffer(request).catch(() => undefined);
    if (body) collector.requests.push({ path: request.url, headers: request.headers, body });
    response.writeHead(collector.status).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = async () => server.close().closeAllConnections();
  tidyAfterTest(stop);
  return Object.assign(collector, { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, stop });
}

const flatten = (attributes) => Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

const spansIn = (requests) =>
  requests
    .flatMap(({ body }) => JSON.parse(body).resourceSpans)
    .flatMap(({ resource, scopeSpans }) =>
      scopeSpans[0].spans.map((span) => ({ ...span, tags: flatten([...resource.attributes, ...span.attributes]) })),
    );

/** Each span of a trace as "process: parent > name". */
function outline(spans, traceId: string) {
  const own = spans.filter((span) => span.traceId === traceId);
  const nameOf = (id?: string) => (id ? (own.find(({ spanId }) => spanId === id)?.name ?? "MISSING") : "ROOT");
  return own.map(({ tags, parentSpanId, name }) => `${tags["service.name"]}: ${nameOf(parentSpanId)} > ${name}`).sort();
}

describeWith(["postgres", "redis"], "traces in a cluster", () => {
  it("follow a message and an alert from intake to delivery, under the mirror's id and without their text", async () => {
    const collector = await startCollector();
    const installation = await install({
      mode: cluster,
      toml: `${alertSourceToml(["hook:ops"], "investigate = false")}
        [monitoring]
        traces_url = "${collector.url}"
        traces_protocol = "http/json"
        traces_headers = { x-tenant = "tenant-for-tests" }`,
      script: ({ toolResults }) =>
        toolResults.length > 0
          ? { text: "private answer", usage: { inputTokens: 70, outputTokens: 7 } }
          : { toolCalls: [{ name: "host_memory" }, { name: "private_invention", args: { private: 1 } }] },
    });
    const settings = await loadSettings(installation.writeConfig(), installation.env);
    const [gateway] = await Promise.all(
      (["gateway", "worker"] as const).map(async (role) => {
        const app = await startApp(settings, { role, logTo: { write() {} } });
        tidyAfterTest(app.stop);
        return app;
      }),
    );
    const users = usersOf(installation, () => gateway.url);
    await users.ask("private question", { chat: "private-chat" });
    await fire(users, alert("PrivateAlert"));
    await users.heard(({ kind }) => kind === "alert");
    const traceOf = async (wanted: string) => (await users.mirror()).find(({ type }) => type === wanted)?.traceId;
    const outlineOf = (type: string) => async () => outline(spansIn(collector.requests), await traceOf(type));

    await expect
      .poll(outlineOf("message.in"))
      .toEqual([
        "dutyroom-gateway: ROOT > receive hook",
        "dutyroom-gateway: queue answer > deliver hook",
        "dutyroom-worker: invoke_agent sre > chat scripted-openai",
        "dutyroom-worker: invoke_agent sre > chat scripted-openai",
        "dutyroom-worker: invoke_agent sre > execute_tool",
        "dutyroom-worker: invoke_agent sre > execute_tool host_memory",
        "dutyroom-worker: invoke_agent sre > queue answer",
        "dutyroom-worker: invoke_agent sre > wait for a worker",
        "dutyroom-worker: receive hook > invoke_agent sre",
      ]);
    await expect
      .poll(outlineOf("alert.in"))
      .toEqual([
        "dutyroom-gateway: ROOT > alert am",
        "dutyroom-gateway: alert am > queue alert",
        "dutyroom-gateway: queue alert > deliver hook",
      ]);
    const spans = spansIn(collector.requests);
    const [intake, run] = ["receive hook", "invoke_agent sre"].map((one) => spans.find(({ name }) => name === one));
    const answer = spans.findLast(({ name }) => name.startsWith("chat"));
    expect(answer.tags).toMatchObject({ "gen_ai.usage.input_tokens": 70, "dutyroom.profile": "main" });
    expect(run.startTimeUnixNano).toBe(intake.startTimeUnixNano);
    expect(spans.filter(({ status }) => status.code === 2).map(({ name }) => name)).toEqual(["execute_tool"]);
    for (const { path, headers, body } of collector.requests) {
      expect([path, headers["x-tenant"]]).toEqual(["/v1/traces", "tenant-for-tests"]);
      expect(String(body)).not.toMatch(/private|alice/i);
    }
  });
});

it("obeys the standard variables, and carries on when the collector refuses or dies", async () => {
  const collector = await startCollector();
  tidyAfterTest(async () => void vi.unstubAllEnvs());
  vi.stubEnv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", `${collector.url}/own/path`);
  vi.stubEnv("OTEL_EXPORTER_OTLP_HEADERS", "x-tenant=blue");
  vi.stubEnv("OTEL_EXPORTER_OTLP_TIMEOUT", "500");
  vi.stubEnv("OTEL_SERVICE_NAME", "night-shift");
  const room = await startDutyroom({ script: () => "fine" });

  collector.status = 401;
  await room.ask("one");
  const warning = { msg: expect.stringContaining("Traces are being dropped") };
  await expect.poll(() => room.logs).toContainEqual(expect.objectContaining(warning));
  await expect.poll(() => collector.requests).not.toEqual([]);
  const [{ path, headers, body }] = collector.requests;
  expect({ path, ...headers }).toMatchObject({
    path: "/own/path",
    "x-tenant": "blue",
    "content-type": "application/x-protobuf",
  });
  const { traceId } = room.logs.find(({ msg }) => msg === "Message stored");
  expect(body.toString("hex")).toContain(traceId);
  expect(String(body)).toContain("night-shift");

  await collector.stop();
  expect((await room.ask("two")).text).toBe("fine");
  await room.app.stop();
  expect(room.logs.filter(({ level }) => level === "error")).toEqual([]);
});
