import { beforeAll, expect, vi } from "vitest";
import { freePort, startDaemon } from "../../../../test/support/daemon.ts";
import { TRACES, traceStoreSuite } from "../../../../test/support/telemetry/trace-suite.ts";

/** Every port of Jaeger 1.x, so that none is opened beyond loopback. */
const LISTENERS = [
  ...["query.http-server", "collector.zipkin", "query.grpc-server", "admin.http"].map((name) => `${name}.`),
  ...["collector.grpc-server", "collector.http-server", "http-server"].map((name) => `${name}.`),
  ...["jaeger-binary", "jaeger-compact", "zipkin-compact"].map((name) => `processor.${name}.server-`),
];

const zipkinSpan = ({ traceId, id, parentId, service, name, startMs, ms, error, peer }) => ({
  traceId,
  id,
  parentId,
  name,
  timestamp: startMs * 1000,
  duration: ms * 1000,
  localEndpoint: { serviceName: service },
  ...(peer && { kind: "CLIENT", remoteEndpoint: { serviceName: peer } }),
  tags: { error },
});

let url = "";

beforeAll(async () => {
  const addresses = await Promise.all(LISTENERS.map(async () => `127.0.0.1:${await freePort()}`));
  url = `http://${addresses[0]}`;
  const flags = LISTENERS.map((listener, at) => `--${listener}host-port=${addresses[at]}`);
  const { stop } = await startDaemon("jaeger-all-in-one", flags, {
    env: { ...process.env, JAEGER_DISABLED: "true" },
    isReady: async () => (await fetch(`${url}/api/v3/services`).catch(() => undefined))?.ok === true,
  });
  await fetch(`http://${addresses[1]}/api/v2/spans`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(TRACES.flat().map(zipkinSpan)),
  });
  for (const spans of TRACES) {
    const stored = async () => (await (await fetch(`${url}/api/traces/${spans[0].traceId}`)).json()).data[0].spans;
    await vi.waitFor(async () => expect(await stored()).toHaveLength(spans.length), 20_000);
  }
  return stop;
}, 120_000);

traceStoreSuite(() => ({ type: "jaeger", url }));
