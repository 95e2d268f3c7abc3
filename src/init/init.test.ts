import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { PassThrough, Readable } from "node:stream";
import { expect, it } from "vitest";
import { vendors } from "../../agents/models/vendors.ts";
import { channelSchema } from "../../channels/registry.ts";
import { alertSourceSchema } from "../../ops/alerts/senders/registry.ts";
import { EMULATED } from "../../test/channels/emulated.ts";
import { alert, alertmanagerBody } from "../../test/support/alerts.ts";
import { tempDir, tidyAfterTest } from "../../test/support/cleanup.ts";
import { runProgram } from "../../test/support/program.ts";
import { quickestMode } from "../../test/support/stores.ts";
import { serveMock } from "../../test/support/telemetry/mock.ts";
import { startApp } from "../app.ts";
import { loadSettings } from "../config.ts";
import { Interview } from "./interview.ts";
import { writeConfig } from "./write-config.ts";

const newFile = () => join(tempDir(), "new", "config.toml");

function init(file: string, answers: string[], { force = false, isTTY = false } = {}) {
  const input = Object.assign(Readable.from(answers.map((answer) => `${answer}\n`)), { isTTY });
  return writeConfig(new Interview(input, new PassThrough().resume()), { file, force, commandLine: String });
}

const withItsVariables = (file: string) =>
  loadSettings(
    file,
    Object.fromEntries(
      [...readFileSync(file, "utf8").matchAll(/_env = "(\w+)"/g)].map(([, name]) => [
        name,
        "https://example.com/secret",
      ]),
    ),
  );

it("writes from piped answers a private config with which an alert reaches the chat", async () => {
  const heard = [];
  const replyUrl = await serveMock(({ json }) => heard.push(json) && {});
  const home = tempDir();
  const answers = ["\ufeffZH", "", "webhook", replyUrl, "webhook:ann", "2", "ops", ""].join("\r\n");
  const { code, stdout } = await runProgram(["init"], { HOME: home }, answers);
  const file = join(home, ".dutyroom", "config.toml");
  expect([code, statSync(file).mode & 0o777]).toEqual([0, 0o600]);
  expect(stdout).toMatch(/已写入.*\/alerts\/alertmanager.*dutyroom doctor.*dutyroom serve/s);

  const { dataDir, env } = await quickestMode.prepare();
  const settings = await loadSettings(file, env);
  const { server, people, alert_sources } = settings.config;
  expect(people.admin).toMatchObject({ role: "admin", accounts: [{ channel: "webhook", user: "ann" }] });
  expect(stdout).not.toContain(alert_sources.alertmanager.secret);
  Object.assign(server, { port: 0, data_dir: dataDir });
  const app = await startApp(settings, { role: "all", logTo: { write() {} } });
  tidyAfterTest(app.stop);
  await fetch(`${app.url}/alerts/alertmanager?token=${alert_sources.alertmanager.secret}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(alertmanagerBody(alert("DiskFull"))),
  });
  await expect
    .poll(() => heard.find(({ kind }) => kind === "alert"))
    .toMatchObject({ chat: "ops", text: expect.stringMatching(/严重/) });
});

it("writes a valid config for every model, platform and alert source", async () => {
  const details = {
    ollama: ["", 'a "quoted" \\ name'],
    other: ["http://127.0.0.1:8000/v1", "local", "yes"],
    cloudwatch: ["arn:aws:sns:eu-west-1:123456789012:alarms"],
  };
  const models = [...vendors.keys(), "other"];
  const platforms = channelSchema.options.map(({ shape }) => shape.type.value);
  for (const [at, { shape }] of alertSourceSchema.options.entries()) {
    const [model, platform, sender] = [models[at % models.length], platforms[at % platforms.length], shape.type.value];
    const file = newFile();
    const chosen = [model, platform, "", sender].flatMap((choice) => [
      choice,
      ...(details[choice] ?? EMULATED[choice]?.initAnswers ?? []),
    ]);
    const next = await init(file, ["en", ...chosen, "", "http://127.0.0.1:9090/"]);
    const { config, disabled } = await withItsVariables(file);
    expect(disabled).toEqual([]);
    expect(config).toMatchObject({
      profiles: { main: { enabled: true } },
      channels: { [platform]: { type: platform } },
      alert_sources: { [sender]: { type: sender } },
      sources: { prometheus: { url: "http://127.0.0.1:9090" } },
    });
    expect(existsSync(/side as (\S+) says/.exec(next)[1])).toBe(true);
  }
});

it("writes nothing after a bad answer, asks a person again, and keeps the file that it replaces", async () => {
  const file = newFile();
  await expect(init(file, ["en", "none", "slak"])).rejects.toThrow(/"slak" is not a choice.*slack.*Nothing was/s);
  await expect(init(file, ["en", "none", "feishu"])).rejects.toThrow("App ID: This needs an answer");
  await expect(init(file, ["en"], { isTTY: true })).rejects.toThrow("Nothing was written");
  expect(existsSync(file)).toBe(false);

  const next = await init(file, ["", "", "slak", "slack", "U1", "", "prometheus:9090", ""], { isTTY: true });
  expect(next).toContain("export SLACK_APP_TOKEN=");
  const first = readFileSync(file, "utf8");
  await expect(init(file, [])).rejects.toThrow("--force");
  await init(file, [], { force: true });
  expect((await withItsVariables(file)).config.channels).toEqual({});
  expect(readdirSync(dirname(file)).map((name) => readFileSync(join(dirname(file), name), "utf8"))).toContain(first);
});
