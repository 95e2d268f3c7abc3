import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { parse, stringify } from "yaml";
import { fromPackageRoot } from "../../../core/db/package-root.ts";
import { startApp } from "../../../src/app.ts";
import { loadSettings } from "../../../src/config.ts";
import { ALERT_SECRET, alert, startWatch } from "../../support/alerts.ts";
import { tidyAfterTest } from "../../support/cleanup.ts";
import { ADMIN_TOKEN, install, testClock, usersOf } from "../../support/dutyroom.ts";
import { requireProgram } from "../../support/programs.ts";
import { describeWith, startPrometheus } from "../../support/servers.ts";
import { cluster, embedded } from "../../support/stores.ts";
import { startSwitch } from "../../support/switch.ts";

const TOKEN = "metrics-token-for-tests";
const MONITORING = `[monitoring]\nmetrics_token = "${TOKEN}"\n`;
const FOLDER = fromPackageRoot("deploy/monitoring");

const shipped = (name: string) => readFileSync(`${FOLDER}/${name}`, "utf8");

const request = (url: string | undefined, key?: string) =>
  fetch(`${url}/metrics`, { headers: key ? { authorization: `Bearer ${key}` } : {} });

/** Dutyroom's own samples, by their name and labels without the prefix. */
async function scrape(url: string | undefined, key = TOKEN): Promise<Record<string, number>> {
  const text = await (await request(url, key)).text();
  return Object.fromEntries([...text.matchAll(/^dutyroom_(.+) (\S+)$/gm)].map(([, name, n]) => [name, Number(n)]));
}

function promtool(args: string[], input?: string) {
  const { status, stdout, stderr } = spawnSync(requireProgram("promtool"), args, { cwd: FOLDER, input });
  expect(status, `${stdout}${stderr}`).toBe(0);
}

describeWith(["promtool", "prometheus", "postgres", "redis"], "the shipped rules and dashboard", () => {
  it("fire when they should, and only then", () => {
    promtool(["check", "rules", "alerts.yml"]);
    promtool(["test", "rules", "alerts.test.yml"]);
  });

  it("ask a real Prometheus only for what a working Dutyroom reports", async () => {
    const { room, firing } = await startWatch({
      mode: cluster,
      hook: "monthly_quota = 100",
      profile: "prices = { input = 1000, output = 2000 }",
      toml: `${MONITORING}
        [tools.restart]
        description = "Restart"
        effect = "write"
        command = ["true"]
        [schedules.yearly]
        cron = "0 9 29 2 *"
        prompt = "Report"
        deliver_to = ["hook:ops"]`,
      script({ lastUserText, toolResults }) {
        if (lastUserText.includes("refuse")) return { status: 400, error: "private complaint" };
        if (lastUserText.includes("restart") && toolResults.length === 0) return { toolCalls: [{ name: "restart" }] };
        const usage = { inputTokens: 100, outputTokens: 10 };
        const toolCalls = [{ name: "host_memory" }, { name: "private_invention" }];
        return toolResults.length > 0 ? { text: "private answer", usage } : { toolCalls, usage };
      },
    });
    const config = parse(shipped("prometheus.yml").replace("127.0.0.1:8787", new URL(room.app.url ?? "").host));
    Object.assign(config.scrape_configs[0], { scrape_interval: "1s" });
    const files = { "alerts.yml": shipped("alerts.yml"), "dutyroom-metrics-token": TOKEN };
    const prometheus = await startPrometheus(stringify(config), files);
    const query = async (query: string) =>
      (await fetch(`${prometheus.url}/api/v1/query?${new URLSearchParams({ query })}`)).json();

    await room.ask("private question", { chat: "private-chat" });
    await room.ask("refuse this");
    await room.get("/private-path/deeper");
    await room.settle();
    await expect
      .poll(() => scrape(room.app.url))
      .toMatchObject({
        'messages_received_total{channel="hook",outcome="accepted"}': 2,
        'http_requests_total{route="/channels/:id",status="202"}': 2,
        'runs_total{ending="answered"}': 1,
        'runs_total{ending="failed"}': 1,
        run_duration_seconds_count: 2,
        'model_calls_total{profile="main",outcome="ok"}': 2,
        'model_calls_total{profile="main",outcome="failed"}': 1,
        'model_tokens_total{model="scripted-openai",direction="input"}': 200,
        'model_cost_usd_total{model="scripted-openai"}': expect.closeTo(0.24),
        'tool_calls_total{tool="host_memory",outcome="ok"}': 1,
        'deliveries_total{channel="hook",outcome="sent"}': 2,
        'channel_state{channel="hook",state="ok"}': 1,
        'queue_depth{queue="outbox",channel="hook"}': 0,
      });
    await room.ask("restart it", { chat: "other" });
    await room.post("/alerts/am", "private nonsense", ALERT_SECRET);
    await firing(alert("PrivateAlert"));
    await expect
      .poll(() => scrape(room.app.url))
      .toMatchObject({
        'alerts_received_total{source="am",status="firing"}': 1,
        'incidents{status="open",severity="critical"}': 1,
        'delivery_duration_seconds_count{kind="alert"}': 1,
        approvals_waiting: 1,
        alert_requests_unused: 1,
        'schedules{state="ok"}': 1,
      });
    const text = await (await request(room.app.url, TOKEN)).text();
    expect(text).not.toMatch(/private|alice/i);
    promtool(["check", "metrics"], text);
    const manual = readFileSync(fromPackageRoot("docs/monitoring.md"), "utf8");
    for (const [, name] of text.matchAll(/^# TYPE dutyroom_(\w+)/gm)) expect.soft(manual).toContain(`\`${name}\``);

    await expect
      .poll(async () => (await query("dutyroom_alerts_received_total{status='firing'}")).data.result, {
        timeout: 30_000,
      })
      .toHaveLength(1);

    const variables = { $job: "dutyroom", $__rate_interval: "1m", $__range: "6h" };
    const expressions: string[] = [
      ...parse(shipped("alerts.yml")).groups.flatMap(({ rules }) => rules),
      ...JSON.parse(shipped("dashboard.json")).panels.flatMap(({ targets = [] }) => targets),
    ].map(({ expr }) => expr.replace(/\$\w+/g, (name) => variables[name]));
    expect(expressions.length).toBeGreaterThan(50);
    for (const expression of expressions) {
      expect.soft(await query(expression), expression).toMatchObject({ status: "success" });
      const labelsSeen = new Set(["le"]);
      for (const [name] of expression.matchAll(/\b(dutyroom|process|nodejs)_\w+|^up\b/g)) {
        const { result } = (await query(name)).data;
        expect.soft(result, name).not.toEqual([]);
        for (const { metric } of result) for (const label of Object.keys(metric)) labelsSeen.add(label);
      }
      const labelsUsed = expression.match(/\w+(?==~?")|(?<=by \([\w, ]*)\w+/g) ?? [];
      expect.soft([...labelsSeen], expression).toEqual(expect.arrayContaining(labelsUsed));
    }
  });
});

it("shows metrics to the token and to admins, and the token nothing else", async () => {
  const { room } = await startWatch({ mode: embedded, toml: MONITORING });
  const { key: operator } = await room.api("/api/keys", { name: "o", role: "operator" });
  const answers = [undefined, "wrong", operator, ADMIN_TOKEN, TOKEN].map((key) => request(room.app.url, key));
  expect((await Promise.all(answers)).map(({ status }) => status)).toEqual([401, 401, 403, 200, 200]);
  expect((await room.get("/api/incidents", TOKEN)).status).toBe(401);
  const samples = await scrape(room.app.url);
  expect(samples).toMatchObject({ database_up: 1, 'queue_depth{queue="inbox"}': 0 });
  expect(samples).not.toHaveProperty("redis_up");
});

describeWith(["postgres", "redis"], "a cluster's metrics", () => {
  it("show work waiting for a worker, then its being done, then the loss of Postgres and Redis", async () => {
    const installation = await install({
      mode: cluster,
      script: () => "fine",
      toml: "[monitoring]\npublic_metrics = true\n[worker]\nhealth_port = 0",
    });
    const database = await startSwitch(installation.env.DUTYROOM_DATABASE_URL);
    const env = { ...installation.env, DUTYROOM_DATABASE_URL: database.url };
    const settings = await loadSettings(installation.writeConfig(), env);
    const clock = testClock();
    async function start(role: "gateway" | "worker") {
      const app = await startApp(settings, { role, clock, logTo: { write() {} } });
      tidyAfterTest(app.stop);
      return app.url;
    }
    const gatewayUrl = await start("gateway");
    const gateway = () => scrape(gatewayUrl, "");
    const users = usersOf(installation, () => gatewayUrl);
    await users.say("one");
    const last = await users.say("two");
    clock.advance("10m");
    const waiting = await gateway();
    expect(waiting).toMatchObject({ 'queue_depth{queue="inbox"}': 2, runs_active: 0, redis_up: 1 });
    expect(waiting['queue_oldest_age_seconds{queue="inbox"}']).toBeGreaterThanOrEqual(600);

    const workerUrl = await start("worker");
    const worker = () => scrape(workerUrl, "");
    await users.replyTo(last);
    await expect.poll(worker).toMatchObject({ 'runs_total{ending="answered"}': 2, database_up: 1 });
    expect(await worker()).toMatchObject({ run_wait_seconds_count: 2, 'run_wait_seconds_bucket{le="180"}': 0 });
    expect(await gateway()).toMatchObject({
      'queue_depth{queue="inbox"}': 0,
      'queue_oldest_age_seconds{queue="inbox"}': 0,
    });

    database.cut();
    await installation.redis?.stop();
    const cutOff = { database_up: 0, redis_up: 0 };
    await expect.poll(gateway).toMatchObject({ ...cutOff, 'background_failing{name="mirror:export"}': 1 });
    await expect.poll(worker).toMatchObject({ ...cutOff, 'runs_total{ending="answered"}': 2 });
    expect(await gateway()).not.toHaveProperty("runs_active");
    database.mend();
    await expect.poll(gateway).toMatchObject({ database_up: 1, runs_active: 0 });
  });
});
