import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { ALERT_SECRET, alert, alertSourceToml, fire, startWatch } from "../../support/alerts.ts";
import { tempDir } from "../../support/cleanup.ts";
import { ADMIN_TOKEN, install, usersOf } from "../../support/dutyroom.ts";
import { runProgram, serve } from "../../support/program.ts";
import { embedded } from "../../support/stores.ts";

const PAGING = `
[rotas.db]
people = ["alice", "bob"]
timezone = "UTC"
shift = "daily"
start = "2030-01-01"

[escalations.db]
notify = ["oncall:db"]

[escalations.root]
notify = ["person:root"]

[alert_routes.db]
matchers = ['team="db"']
deliver_to = ["hook:dba"]
escalation = "db"

[alert_routes.noise]
matchers = ['tier="toy"']
drop = true
`;

const ALERTS = [alert("Slow", { team: "db" }), alert("Down", { team: "web" }), alert("Toy", { tier: "toy" })];

it("imports from a UTF-16 file or from standard input, and tests labels on the result alone", async () => {
  const [yaml, toml] = ["am.yml", "config.toml"].map((name) => join(tempDir(), name));
  const text = `route: { receiver: "null", routes: [{ receiver: 数据库, match: { team: db } }] }
receivers: [{ name: "null" }, { name: 数据库, telegram_configs: [{ chat_id: -100 }] }]`;
  writeFileSync(yaml, `\ufeff${text}`, "utf16le");
  const imported = await runProgram(["import", "alertmanager", yaml]);
  expect(imported).toMatchObject({ code: 0, stderr: expect.stringContaining("TELEGRAM_TOKEN") });
  writeFileSync(toml, imported.stdout);
  const tested = await runProgram(["routes", "test", "team=db", "--config", toml, "--json"]);
  expect(JSON.parse(tested.stdout)).toMatchObject({ deliverTo: ["am-telegram:-100"], escalations: [], dropped: false });

  const chosen = ["--receiver", "数据库=room:a", "--receiver", "null=room:b"];
  expect((await runProgram(["import", "alertmanager", "-", ...chosen], {}, text)).stdout).toMatch(/room:b.*room:a/s);
  expect(await runProgram(["routes", "test", "team=~db"])).toMatchObject({ code: 2, stdout: "" });
});

it("tests, tries and checks a config before, while and after its server runs", async () => {
  const source = alertSourceToml(["hook:ops"]).replace(/secret = .*/, 'secret_env = "AM_SECRET"');
  const installation = await install({ mode: embedded, toml: source + PAGING });
  const file = installation.writeConfig();
  // The commands run without the source's secret, as in an operator's shell.
  const run = (...args: string[]) => runProgram([...args, "--config", file]);
  expect((await run("routes", "test", "team=db", "severity=page", "--at", "2030-01-02T12:00:00Z")).stdout).toBe(
    "Alert     critical, from am\nRoutes    db (to hook:dba)\nGoes to   hook:dba\nWakes     db: bob at once, alice after 5m\n",
  );
  expect((await run("config", "check")).stderr).not.toContain("No recent alert");
  const dataDir = tempDir();
  expect((await runProgram(["config", "check", "--config", installation.writeConfig({ dataDir })])).code).toBe(0);
  expect(readdirSync(dataDir)).toEqual([]);

  const server = await serve(["--config", file], { ...installation.env, AM_SECRET: ALERT_SECRET });
  const users = usersOf(installation, () => server.url);
  await fire(users, ...ALERTS);
  await users.heard(({ chat }) => chat === "dba");
  writeFileSync(file, readFileSync(file, "utf8").replace('team="db"', 'taem="db"'));
  const misspelt = /label "taem", named in \[alert_routes.db\].*Did you mean "team"\?/;
  const checked = await run("config", "check");
  expect(checked).toMatchObject({ code: 0, stderr: expect.stringMatching(misspelt) });
  expect(checked.stderr).not.toContain('"tier"');
  expect((await run("routes", "try")).stdout).toMatch(/Of 3 alerts.*1 alert would go elsewhere and wake others.*Slow/s);
  expect((await run("routes", "test", "team=db", "--live")).stdout).toContain("Goes to   hook:dba");

  server.child.kill("SIGKILL");
  await server.exited;
  expect((await run("config", "check")).stderr).toMatch(misspelt);
  const change = join(tempDir(), "change.toml");
  writeFileSync(change, `[alert_routes.web]\nmatchers = ['team="web"']\ndrop = true\n`);
  expect((await run("routes", "try", change)).stdout).toMatch(/1 alert would be dropped\n {2}Now: {3}hook:ops.*Down/s);
});

it("answers through the API by the routes in effect, and applies nothing that is tried", async () => {
  const { room, firing } = await startWatch({ toml: PAGING });
  await firing(...ALERTS);
  const body = JSON.stringify({ value: { matchers: ["team=web"], deliverTo: ["person:bob"] } });
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}`, "content-type": "application/json" };
  expect((await fetch(`${room.app.url}/api/config/alert-routes/web`, { method: "PUT", headers, body })).ok).toBe(true);

  const alertRoutes = {
    noise: null,
    web: { matchers: ["team=web"], drop: true },
    db: { matchers: ["team=db"], deliverTo: ["hook:dba"], escalation: "root" },
  };
  expect(await room.api("/api/routes/try", { alertRoutes })).toMatchObject({
    ...{ alerts: 3, changed: 3 },
    changes: [
      { differences: ["dropped"], examples: [{ labels: { alertname: "Down" } }] },
      { differences: ["wakesOthers"], after: { wakes: [{ policy: "root", steps: [{ people: ["root"] }] }] } },
      { differences: ["undropped"], after: { deliverTo: ["hook:ops"] } },
    ],
  });
  expect(await room.api("/api/routes/test", { labels: { team: "web", severity: "critical" } })).toMatchObject({
    ...{ deliverTo: ["person:bob"], escalations: [], dropped: false },
    wakes: [{ steps: [{ people: ["bob"], afterSeconds: 0 }] }],
  });

  const refusalOf = async (path: string, asked: object) => (await room.api(path, asked)).error.message;
  expect(await refusalOf("/api/routes/try", { alertRoutes: { db: { parent: "gone" } } })).toContain(
    "alert_routes.gone",
  );
  expect(await refusalOf("/api/routes/try", { alertRoutes: { db: { matchers: ["team"] } } })).toContain(
    "must be a matcher",
  );
  expect(await refusalOf("/api/routes/test", { labels: {}, source: "an" })).toContain('Did you mean "am"?');
});
