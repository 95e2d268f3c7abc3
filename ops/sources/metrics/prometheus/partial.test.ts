import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, it } from "vitest";
import { createRedactor } from "../../../../core/redact/redact.ts";
import { describeOnEachServer } from "../../../../test/support/backfill.ts";
import { startReportRoom } from "../../../../test/support/reporter.ts";
import { serveOnLoopback } from "../../../../test/support/tool-room.ts";
import { prometheusSource } from "./source.ts";
import { askOfEach } from "./survey/topology.ts";
import { Reader } from "./toolkit/reader.ts";

const SECONDS = 3 * 3600;
const context = { signal: new AbortController().signal, redact: createRedactor([]).redact };
const sourceAt = (url: string) => ({ id: "main", ...prometheusSource.schema.parse({ type: "prometheus", url }) });

describeOnEachServer("answers that are not whole", (backfill) => {
  const end = new Date(Math.floor(Date.now() / 1000) * 1000);
  let server: Awaited<ReturnType<typeof backfill>>;
  beforeAll(async () => {
    const series = { stopped: (ago) => (ago > 1800 ? 1 : undefined) };
    for (const [service, failing] of Object.entries({ web: 0, cart: 5, mail: 5 })) {
      series[`up{service="${service}"}`] = () => 1;
      series[`http_requests_total{service="${service}",code="200"}`] = (ago) => 10 * (SECONDS - ago);
      series[`http_requests_total{service="${service}",code="500"}`] = (ago) => failing * Math.max(0, 600 - ago);
    }
    server = await backfill(end, { seconds: SECONDS, step: 60, series });
  });
  afterAll(() => server.stop());

  /** Stands for a cluster that has lost the node which holds `cart`, and says so with these fields. */
  async function startLossy(fields: object) {
    const state = { fields };
    const url = await serveOnLoopback(async (request, response) => {
      const body = new URLSearchParams(await text(request));
      const answer = await fetch(`${server.url}${request.url}`, { method: "POST", body });
      const reply = await answer.json();
      if (answer.ok && Object.keys(state.fields).length > 0)
        reply.data.result = reply.data.result.filter(({ metric }) => metric.service !== "cart");
      response.writeHead(answer.status).end(JSON.stringify({ ...reply, ...state.fields }));
    });
    const tools = prometheusSource.tools([sourceAt(url)], { now: () => end });
    const use = (name, args = {}) => tools.find((tool) => tool.name === name).run(args, context);
    return { url, state, use };
  }

  it.each([
    [{ isPartial: true }, "isPartial"],
    [{ warnings: ["receive series from Addr: store-1:10901: rpc error: code = Unavailable"] }, "store-1"],
  ])("shows the faults in an answer with %j, and rules nothing out", async (fields, reason) => {
    const { use } = await startLossy(fields);
    const partial = { missedSource: true, partial: expect.stringContaining(reason) };
    expect((await use("prometheus_query", { query: "up" })).evidence).toMatchObject(partial);
    expect((await use("check_targets")).evidence).toMatchObject({
      ...partial,
      text: expect.stringMatching(/^Of the part/),
    });
    expect((await use("check_requests")).evidence).toMatchObject({
      ...partial,
      reading: { examined: undefined, levels: undefined, signs: [{ service: "mail" }] },
    });
    expect((await use("rank_causes")).evidence).toMatchObject({ ...partial, text: expect.stringContaining("mail") });
    for (const name of ["check_requests", "check_targets", "capacity_forecast", "metric_discover"])
      expect(await use(name, { service: "cart" }), name).toMatchObject({ status: "failed" });
  });

  it("takes a hint about the query, or isPartial: false, for a whole answer", async () => {
    const hint = 'PromQL info: metric might not be a counter, name does not end in _total/_sum/_count/_bucket: "up"';
    const { use } = await startLossy({ isPartial: false, warnings: [hint], infos: null });
    expect((await use("check_targets")).evidence).toMatchObject({
      partial: undefined,
      text: expect.stringMatching(/^Every/),
    });
  });

  it("calls nothing healthy, met or cleared on a partial answer", async () => {
    const { url, state } = await startLossy({});
    const slo = '[slos.web]\nservice = "web"\nobjective = 99\nwindow = "2h"';
    const room = await startReportRoom({ toml: `[sources.prom]\ntype = "prometheus"\nurl = "${url}"\n${slo}` });
    const whole = await room.make({ playbook: "health" });
    expect(whole.en.text).toContain("Healthy services 1/3 · SLOs met 1/1");

    state.fields = { isPartial: true };
    const { en, brief } = await room.make({ playbook: "health", previousId: whole.id });
    expect(en.text).toMatch(/^\*\*Unhealthy: mail\. Could not check prom/);
    expect(brief).toContain("cart: not seen now");
    expect(brief).toContain("prom: answered in part");
    expect(brief.split("\n[E1] ")[0]).not.toMatch(/Healthy:|cleared|is up|SLOs met: 1/);
    expect((await room.ask("/run fleet_health service=web")).text).toMatch(/Unknown: .*answered only in part/);
  });

  it("gets the times that it asked for, and no value from a series that has stopped", async () => {
    const reader = new Reader(sourceAt(server.url), end, context);
    // VictoriaMetrics would move a range to whole multiples of its step.
    const to = reader.now - (reader.now % 97 === 0 ? 1 : 0);
    const [clock] = await reader.range("vector(time())", { from: to - 97 * 60, to, step: 97 });
    expect(clock.values).toEqual(clock.times);
    const [stopped] = await reader.range("stopped", { from: to - 3600, to, step: 3600 });
    expect(stopped.values).toEqual([1, Number.NaN]);
  });

  it("asks about hundreds of metrics without a query that is too long", async () => {
    const names = [...Array.from({ length: 300 }, (_, at) => `a_long_name_of_some_counter_${at}_total`), "up"];
    const found = await askOfEach(new Reader(sourceAt(server.url), end, context), names, (one) => `count(${one})`);
    expect([...found]).toEqual([["up", [{ labels: {}, value: 3 }]]]);
  });
});
