import { afterAll, beforeAll, expect, it } from "vitest";
import { files } from "../../core/files/tables.ts";
import { outbox } from "../../core/outbox/tables.ts";
import { createRedactor } from "../../core/redact/redact.ts";
import { transact } from "../../core/runtime/runtime.ts";
import { shareSession } from "../../core/sessions/audience.ts";
import { openSession } from "../../core/sessions/sessions.ts";
import { configSchema } from "../../src/config.ts";
import { alert, startWatch } from "../../test/support/alerts.ts";
import { describeOnEachServer } from "../../test/support/backfill.ts";
import { startDutyroom } from "../../test/support/dutyroom.ts";
import { freePort } from "../../test/support/servers.ts";
import { serveOnLoopback, startToolRoom } from "../../test/support/tool-room.ts";
import { changes } from "../changes/tables.ts";
import { inspectionFeature } from "./feature.ts";

const NOW = new Date("2026-03-02T12:00:00Z");
const DAY = 86_400;
const counter =
  (perSecond, from = 2 * DAY, until = 0) =>
  (ago) =>
    perSecond * Math.max(0, from - Math.max(ago, until));

describeOnEachServer("inspection", (backfill) => {
  let prometheus: Awaited<ReturnType<typeof backfill>>;
  beforeAll(async () => {
    prometheus = await backfill(NOW, {
      seconds: 2 * DAY,
      step: 60,
      series: {
        'up{service="web"}': () => 1,
        'up{service="cart"}': (ago) => Number(ago > 120),
        'http_requests_total{service="web",code="200"}': counter(99.96),
        'http_requests_total{service="web",code="500"}': counter(0.04),
        'http_server_requests_seconds_count{service="cart",status="200"}': counter(98),
        'http_server_requests_seconds_count{service="cart",status="503"}': counter(2, 7200),
        'grpc_server_handled_total{service="pay",grpc_code="OK"}': counter(5),
        'jobs_total{result="done"}': counter(1),
        'jobs_total{result="lost"}': counter(1, 10 * 3600, 9 * 3600),
        // Restarted 20 minutes ago, it has failed ever since, and so has not yet counted a success.
        'mails_total{result="done"}': (ago) => (ago > 1200 ? counter(1)(ago) : undefined),
        'mails_total{result="lost"}': counter(1, 1200),
      },
    });
  });
  afterAll(() => prometheus.stop());

  function use(name, { sources, ...tables }, args = {}, runtime = {}) {
    const config = configSchema.parse({
      sources: { main: { type: "prometheus", url: prometheus.url }, ...sources },
      ...tables,
    });
    const tool = inspectionFeature
      .open({ ...runtime, clock: { now: () => NOW } }, config)
      .tools.find((tool) => tool.name === name);
    return tool.run(args, { signal: new AbortController().signal, redact: createRedactor([]).redact });
  }

  async function startFleet() {
    const { runtime } = (await startDutyroom()).app;
    return (tables, args = {}) => use("fleet_health", tables, args, runtime);
  }

  const slo = (service, window = "1d") => ({ service, objective: 99.9, window });
  const jobs = {
    objective: 99,
    window: "1d",
    good: 'increase(jobs_total{result="done"}[$window])',
    total: "sum(increase(jobs_total[$window]))",
  };

  it("tells a burning budget from a spent and a healthy one", async () => {
    const { text, reading, partial } = (
      await use("check_slo", { slos: { web: slo("web"), cart: slo("cart"), pay: slo("pay"), jobs } })
    ).evidence;
    expect(text.split("\n")).toEqual([
      "2 of 4 measured objectives missed or at risk.",
      expect.stringMatching(
        /^SLO cart is burning its budget: 99\.83\d*% good .* overspent by 69.*; burn rate 20× \(1h\), 6\.8× \(6h\)$/,
      ),
      expect.stringMatching(/^SLO jobs is missed: 9[56][.\d]*% good .* burn rate 0× \(1h\), 0× \(6h\)$/),
      "SLO web is met: 99.96% good against 99.9% over 1d, 60% of the budget left; burn rate 0.4× (1h), 0.4× (6h)",
      expect.stringContaining("SLO pay is met: 100% good"),
    ]);
    expect(reading.signs).toMatchObject([{ service: "cart", kind: "errors" }, { service: "jobs" }]);
    expect(partial).toBeUndefined();
  });

  it("sees a budget burn when nothing succeeds, and the series of successes is gone", async () => {
    const [good, total] = ['increase(mails_total{result="done"}[$window])', "increase(mails_total[$window])"];
    const { text } = (await use("check_slo", { slos: { mails: { objective: 99, window: "2d", good, total } } }))
      .evidence;
    expect(text).toContain("SLO mails is burning its budget");
    const misspelt = { ...jobs, good: 'increase(jobs_total{result="doen"}[$window])' };
    expect((await use("check_slo", { slos: { misspelt } })).reason).toMatch(
      /good query matches nothing.*\[slos.misspelt\]/,
    );
  });

  it("never calls an objective met that it could not measure, and says when history is short", async () => {
    const slos = {
      typo: slo("wbe"),
      lost: { ...slo("web"), source: "nowhere" },
      bad: { ...jobs, good: "sum($window" },
    };
    expect((await use("check_slo", { slos })).reason).toMatch(
      /typo: no events.*\n.*slos\.lost\.source.*\n.*bad: .*could not run/,
    );
    expect((await use("check_slo", { slos: { ...slos, web: slo("web", "30d") } })).evidence.partial).toMatch(
      /typo.*web: Prometheus holds only (2d|1d 2\dh) of its 30d/,
    );
    expect(() => use("check_slo", { slos: { a: { ...slo("web"), objective: 0.999 } } })).toThrow(
      "must be a percentage",
    );
  });

  it("gives the fleet's verdict first", async () => {
    const fleet = await startFleet();
    expect((await fleet({})).evidence.text).toMatch(/^Unhealthy: cart\.\ncart: 1 of 1 targets down/);
    expect((await fleet({}, { service: "web" })).evidence.text).toMatch(/^Healthy/);
    expect((await fleet({}, { service: "nobody" })).status).toBe("empty");
  });

  it("never calls a fleet healthy while one of its sources is out of reach", async () => {
    const fleet = await startFleet();
    const dead = { type: "prometheus", url: `http://127.0.0.1:${await freePort()}` };
    for (const second of [
      dead,
      { ...dead, type: "alertmanager" },
      { type: "prometheus", url: prometheus.url, run_on: "dmz" },
    ]) {
      expect((await fleet({ sources: { second } }, { service: "web" })).evidence).toMatchObject({
        text: expect.stringMatching(/^Unknown: \d+ of \d+ checks could not look/),
        partial: expect.stringMatching(/^second \(/),
      });
    }
    expect((await fleet({ sources: { main: dead } })).status).toBe("failed");
  });

  it("never calls a fleet healthy while an incident is open", async () => {
    const probe = `[probes.targets.shop]\nhttp = "${await serveOnLoopback((_request, response) => response.end())}"\n`;
    const { room, firing, recovered } = await startWatch({ toml: probe });
    const verdict = async (args = "") => (await room.ask(`/run fleet_health ${args}`)).text;
    expect(await verdict()).toContain("Healthy: no check");

    const [stuck, slow] = [
      alert("PayoutsStuck", { service: "shop" }),
      alert("Slow", { service: "mail", severity: "warning" }),
    ];
    await firing(slow);
    expect(await verdict()).toMatch(/Needs attention: mail\..*#1 Slow/s);
    expect(await verdict("service=shop")).toContain("Healthy: no check");
    await firing(stuck);
    expect(await verdict("service=shop")).toMatch(/Unhealthy: shop\..*#2 PayoutsStuck/s);
    await recovered(slow, stuck);
    await expect.poll(verdict).toContain("Healthy: no check");
  });

  it.each(["deny", "ask"])("makes no check for fleet_health of which a policy says %s", async (decision) => {
    let visits = 0;
    const url = await serveOnLoopback((_request, response) => response.end(String(++visits)));
    const policy = `[policies.private]\ntools = ["probe_http"]\nroles = ["viewer"]\ndecision = "${decision}"\n`;
    const script = ({ toolResults }) => toolResults[0] ?? { toolCalls: [{ name: "fleet_health", args: {} }] };
    const room = await startDutyroom({ script, toml: `[probes.targets.shop]\nhttp = "${url}"\n${policy}` });
    expect((await room.ask("all well?", { user: "vera", chat: "lobby" })).text).toMatch(/unknown.*Not run/s);
    expect(visits).toBe(0);
    expect((await room.ask("all well?")).text).toContain("Healthy: no check");
  });

  it("asks each kind of source in a way that it understands", async () => {
    const fleet = await startFleet();
    const address = `127.0.0.1:${await freePort()}`;
    const schemes = { redis: "redis://", postgres: "postgres://me@", jaeger: "http://" };
    const sources = Object.fromEntries(
      Object.entries(schemes).map(([type, scheme]) => [type, { type, url: scheme + address }]),
    );
    const { partial } = (await fleet({ sources }, { since: "2026-03-02T11:50:00Z" })).evidence;
    for (const type of Object.keys(schemes))
      expect(partial).toMatch(new RegExp(`^${type} .*(ECONNREFUSED|closed)`, "m"));
  });

  it("posts a chart with its deploys to the asker's chat, or to the chats of a child session's parent", async () => {
    const room = await startToolRoom(`[sources.main]\ntype = "prometheus"\nurl = "${prometheus.url}"`);
    const { runtime } = room.app;
    const deploy = { source: "ci", kind: "deploy", summary: "", status: "succeeded", version: "v2" };
    const at = new Date("2026-03-02T11:50:00Z");
    await runtime.db
      .insert(changes)
      .values(["cart", "mail"].map((service) => ({ ...deploy, at, service, identity: service })));
    const args = { query: "up", title: "Targets", time: NOW.toISOString() };
    const pictured = async () =>
      (await runtime.db.select().from(outbox)).filter(({ message }) => message.image).map(({ chat }) => chat);

    const result = await room.use("chart", args);
    expect(result).toMatch(/cart: peak 1, last 0\nweb: peak 1, last 1\nMarked: cart v2 at 2026-03-02T11:50/);
    expect(result).not.toContain("mail");
    await room.heard(({ chat, text }) => chat === "ops" && text.includes("Targets"));
    const [{ content }] = await runtime.db.select().from(files);
    expect(Buffer.from(content).toString("latin1", 1, 4)).toBe("PNG");
    expect(await room.use("chart", { ...args, query: "no_such_metric" })).toContain("Nothing found");

    const [child, alone] = await transact(runtime, async (tx) => {
      const parent = await openSession(tx, { key: "parent", kind: "chat", privacy: "shared" });
      await shareSession(tx, parent.id, [{ channel: "hook", chat: "war-room" }]);
      return [
        await openSession(tx, { key: "child", kind: "investigation", privacy: "shared", parentId: parent.id }),
        await openSession(tx, { key: "alone", kind: "chat", privacy: "shared" }),
      ];
    });
    const chart = (await room.toolsOf()).find(({ name }) => name === "chart");
    const drawFor = ({ id }) =>
      chart.run(args, { sessionId: id, signal: new AbortController().signal, redact: createRedactor([]).redact });
    expect((await drawFor(child)).status).toBe("ok");
    expect((await drawFor(alone)).reason).toContain("no chat");
    expect((await pictured()).sort()).toEqual(["ops", "war-room"]);
  });
});
