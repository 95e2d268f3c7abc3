import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { expect, it } from "vitest";
import { startApp } from "../../../src/app.ts";
import { loadSettings } from "../../../src/config.ts";
import { alert, alertSourceToml, fire, timelineOf } from "../../support/alerts.ts";
import { tidyAfterTest } from "../../support/cleanup.ts";
import { type Dutyroom, install, startDutyroom, usersOf } from "../../support/dutyroom.ts";
import { runProgram, serve } from "../../support/program.ts";
import { describeWith } from "../../support/servers.ts";
import { auditedIn, configApi } from "../../support/stored-config.ts";
import { cluster, describeInBothModes } from "../../support/stores.ts";

const CAROL = '\n[people.carol]\nrole = "admin"\naccounts = ["hook:carol"]\n';
const SOURCE = alertSourceToml(["hook:ops"], "investigate = false");
const NIGHTLY = '\n[schedules.nightly]\ncron = "0 3 * * *"\nprompt = "Look around"\ndeliver_to = ["hook:ops"]\n';
const adding = (more: string) => (toml: string) => `${toml}\n${more}`;

describeInBothModes("a reload", (mode) => {
  it("brings a first source, rota and policy to life, and routes an open incident anew", async () => {
    const room = await startDutyroom({ mode });
    const paging = `${SOURCE}escalation = "night"\n${CAROL}
      [rotas.web]\npeople = ["carol"]\ntimezone = "UTC"\nstart = "2020-01-06"
      [escalations.night]\nnotify = ["oncall:web"]\n`;
    expect((await room.reload(adding(paging))).changed).toEqual([
      "people.carol",
      "alert_sources.am",
      "rotas.web",
      "escalations.night",
    ]);
    expect((await room.ask("/oncall", { user: "carol" })).text).toContain("carol");
    expect((await room.api("/api/schedule-choices")).targets).toContain("oncall:web");
    await fire(room, alert("DiskFull"));
    await room.heard(({ text }) => text.includes("@carol"));

    await room.reload(adding('[alert_routes.all]\ndeliver_to = ["hook:elsewhere"]'));
    await room.heard(({ chat, kind }) => chat === "elsewhere" && kind === "alert");
    expect(await timelineOf(room)).toContain("rerouted: now posted to hook:elsewhere");
    expect((await auditedIn(room, "config.reloaded"))[0].details).toEqual({
      changed: ["alert_routes.all"],
      needsRestart: [],
    });
  });
});

it("changes nothing for a wrong file, or for one that counts on what is not running", async () => {
  const room = await startDutyroom({ toml: SOURCE });
  const good = readFileSync(room.file, "utf8");
  async function refusalOf(toml: string) {
    writeFileSync(room.file, toml);
    const { error } = await room.api("/api/config/reload", {});
    expect(error.code).toBe("invalid_config");
    return error.message;
  }
  const second = `[channels.second]\ntype = "webhook"\nsecret = "another-secret"\nreply_url = "${room.receiver.url}"\n`;
  expect(await refusalOf(`${good}${CAROL}[rooms`)).toMatch(/config\.toml:\d+:\d+: is not valid TOML/);
  expect(await refusalOf(`${good}${CAROL}rol = "admin"`)).toContain('Did you mean "role"?');
  expect(await refusalOf("")).toContain("empty or gone");
  expect(await refusalOf(`${good.replace("hook:ops", "second:ops")}${second}`)).toMatch(
    /alert_sources\.am\.deliver_to\[0\].*without a restart.*channels\.second/s,
  );
  expect(await refusalOf(good.replace(/secret = "alert-.*/, 'secret_env = "NOT_SET"'))).toContain("would stop working");

  expect((await room.ask("/whoami", { user: "carol" })).text).toContain("do not have access");
  await fire(room, alert("DiskFull"));
  await room.heard(({ chat, kind }) => chat === "ops" && kind === "alert");
  expect(await auditedIn(room, "config.reloaded")).toEqual([]);
});

it("names what needs a restart until there is one, and hides a new secret", async () => {
  const room = await startDutyroom();
  const reloaded = await room.reload((toml) =>
    `${toml}${SOURCE}[worker]\nconcurrency = 3\n`.replace("hook-secret-for-tests", "a-new-hook-secret"),
  );
  const needsRestart = ["channels.hook.secret", "worker.concurrency"];
  expect(reloaded).toMatchObject({ changed: ["alert_sources.am"], needsRestart });
  expect(await room.reload()).toMatchObject({ changed: [], needsRestart });
  await room.ask("is alert-secret-for-tests right?");
  expect(JSON.stringify([await room.mirror(), room.logs])).not.toMatch(/alert-secret-for-tests|a-new-hook-secret/);
  await room.restart();
  expect((await room.api("/api/config")).needsRestart).toEqual([]);
});

it("ends a removed person's access and keys, and follows schedules and maintenance", async () => {
  const room = await startDutyroom({ toml: `${SOURCE}${CAROL}[delivery]\nnotify = ["person:carol"]\n` });
  const { key } = await room.app.keys.create("hers", "admin", { id: "person:carol", name: "carol", role: "admin" });
  const window =
    '[maintenance.move]\nmatchers = ["alertname=DiskFull"]\nstarts_at = 2020-01-01T00:00:00Z\nends_at = 2099-01-01T00:00:00Z\nconfirm = true';
  await room.reload((toml) => `${toml.replace(CAROL, "\n").replace("person:carol", "person:root")}${NIGHTLY}${window}`);

  expect((await room.get("/api/config", key)).status).toBe(401);
  expect((await room.ask("/whoami", { user: "carol" })).text).toContain("do not have access");
  await room.settle();
  expect((await room.api("/api/schedules")).items).toMatchObject([{ name: "nightly", state: "active" }]);
  expect((await room.api("/api/silences")).items).toHaveLength(1);
});

async function join(room: Dutyroom, role: "gateway" | "worker", file: string) {
  const app = await startApp(await loadSettings(file, room.env), { role, clock: room.clock, logTo: { write() {} } });
  tidyAfterTest(() => app.stop());
  await app.runtime.background.runAll();
  return { app, knows: (name: string) => app.runtime.directory.people.has(name) };
}

describeWith(["postgres", "redis"], "in a cluster", () => {
  it("every process follows a reload and an edit, also with Redis down", async () => {
    const room = await startDutyroom({ mode: cluster, role: "gateway" });
    const worker = await join(room, "worker", room.file);
    await room.redis.stop();
    expect((await room.reload(adding(CAROL))).others).toMatchObject([{ state: "applied" }]);
    expect(worker.knows("carol")).toBe(true);
    await configApi(() => room.app.url).save("people/dave", {});
    await expect.poll(() => worker.knows("dave")).toBe(true);
  });

  it("a process with wrong or other files is named, undoes nothing, and takes the right ones when they come", async () => {
    const room = await startDutyroom({ mode: cluster });
    const [wrongFile, oldFile] = [room.writeConfig(), room.writeConfig()];
    const [wrong, old] = [await join(room, "worker", wrongFile), await join(room, "gateway", oldFile)];
    appendFileSync(wrongFile, "\n[people");
    expect((await room.reload(adding(CAROL + NIGHTLY))).others).toMatchObject([
      { state: "differs", differsIn: ["people", "schedules"] },
      { state: "refused", problem: expect.stringContaining("not valid TOML") },
    ]);
    await room.settle();

    const { key } = await room.app.keys.create("hers", "admin", { id: "person:carol", name: "carol", role: "admin" });
    await configApi(() => old.app.url).save("people/dave", {});
    await old.app.runtime.background.runAll();
    expect((await room.get("/api/config", key)).status).toBe(200);
    expect((await room.api("/api/schedules")).items).toMatchObject([{ state: "active" }]);

    for (const file of [wrongFile, oldFile]) writeFileSync(file, readFileSync(room.file));
    for (const { app } of [wrong, old]) await app.runtime.background.runNow("config:follow");
    expect([wrong.knows("carol"), old.knows("carol")]).toEqual([true, true]);
    expect((await room.api("/api/config")).others).toMatchObject([{ state: "applied" }, { state: "applied" }]);
  });

  it("the program reloads on SIGHUP to any role and on `config reload`, and outlives a wrong file", async () => {
    const installation = await install({ mode: cluster });
    const file = installation.writeConfig();
    const [args, { env }] = [["--config", file], installation];
    const [gateway, worker] = await Promise.all(
      ["gateway", "worker"].map((role) => serve([...args, "--role", role], env)),
    );
    const { api } = usersOf(installation, () => gateway.url);
    const people = async () => (await api("/api/people")).items.map(({ name }) => name);

    appendFileSync(file, CAROL);
    worker.child.kill("SIGHUP");
    await expect.poll(people).toContain("carol");

    const good = readFileSync(file, "utf8");
    appendFileSync(file, "[people");
    gateway.child.kill("SIGHUP");
    await expect.poll(() => gateway.output.stderr).toContain("The config was not reloaded");
    expect(await runProgram(["config", "reload", ...args], env)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("not valid TOML"),
    });

    writeFileSync(file, `${good}[people.dave]\n[worker]\nconcurrency = 3\n`);
    const { code, stdout } = await runProgram(["config", "reload", ...args], env);
    expect(stdout).toMatch(/^Applied: people.dave\nNeeds a restart: worker.concurrency\n✓ The worker on .* applied/);
    expect(code).toBe(0);
    expect((await runProgram(["config", "export", ...args], env)).stdout).toContain("[people.dave]");

    writeFileSync(file, good.replace(installation.dataDir, `${installation.dataDir}-typo`));
    const { stderr } = await runProgram(["config", "reload", ...args], env);
    expect(stderr).toContain(`No server runs on ${installation.dataDir}-typo`);
  });
});
