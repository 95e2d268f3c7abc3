import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { fromPackageRoot } from "../../core/db/package-root.ts";
import { jsonSchemaOf, portableSchemaOf } from "../../core/tools/tool.ts";
import { tempDir, tidyAfterTest } from "../support/cleanup.ts";
import { freePort, startDaemon } from "../support/daemon.ts";
import { startDutyroom } from "../support/dutyroom.ts";
import { eightSourcesToml } from "../support/eight-sources.ts";
import { requireProgram } from "../support/programs.ts";
import { describeWith } from "../support/servers.ts";
import { EAGER_TO_CALL, writeTinyModel } from "../support/tiny-model.ts";

/** A token of this model is a byte. */
async function startLlama(contextTokens, profile, toml = "") {
  const [port, logFile] = [await freePort(), join(tempDir(), "log")];
  const url = `http://127.0.0.1:${port}`;
  const args = `--host 127.0.0.1 --port ${port} --ctx-size ${contextTokens} --parallel 1 --threads 1 --seed 1 --offline`;
  const { stop } = await startDaemon(
    requireProgram("llamaCpp"),
    ["--model", writeTinyModel(), "--log-file", logFile, "--jinja", ...args.split(" ")],
    { isReady: async () => (await fetch(`${url}/health`).catch(() => undefined))?.ok === true },
  );
  tidyAfterTest(stop);
  const room = await startDutyroom({
    toml: `[profiles.local]\nbase_url = "${url}/v1"\nmodel_id = "tiny"\n${profile}\n${toml}`,
  });
  const events = async (...types) => (await room.mirror()).filter(({ type }) => types.includes(type));
  return { room, events, log: () => readFileSync(logFile, "utf8") };
}

const EVERY_OTHER_TOOL = `
  [change_sources.ci]\ntype = "generic"\nsecret = "a-change-secret"
  [services.web]\n[slos.web]\nobjective = 99.9\nservice = "web"
  [rotas.sre]\npeople = ["alice"]\ntimezone = "UTC"\nstart = "2030-01-01"
  [probes]\nallowed_hosts = ["127.0.0.1"]\n[web]\nallowed_hosts = ["127.0.0.1"]
  [sources.gc]\ntype = "gc_logs"\npaths = ["gc.log"]
  [agents.sre]\nmembers = ["planner"]
  [tools.service_log]\ndescription = "A service's log"\neffect = "read"\ncommand = ["echo", "{unit}"]
  parameters = { unit = { type = "string", pattern = '\\w+' } }
  [mcp_servers.all]\ncommand = '${process.execPath}'\nstartup_wait = "1m"
  args = ['${fromPackageRoot("node_modules/@modelcontextprotocol/server-everything/dist/index.js")}']`;

const deaf = { onText() {}, onRestart() {}, onToolCall() {} };

describeWith(["llamaCpp"], "llama.cpp, serving a model of random weights", () => {
  it("accepts every tool at once, and compiles its schema", { timeout: 180_000 }, async () => {
    const { room, log } = await startLlama(65_536, "", (await eightSourcesToml()) + EVERY_OTHER_TOOL);
    const { toolbox } = room.app;
    const { agents, models } = room.app.roster;
    const all = await toolbox.toolsOf(agents.get("sre"));
    expect(all.length).toBeGreaterThan(105);
    function ask(some, schemaOf) {
      const tools = some.map((tool) => ({ ...tool, jsonSchema: schemaOf(tool) }));
      const request = { system: "", turns: [{ role: "user", text: "hello" }], tools };
      return models.get("local").reply(request, deaf, new AbortController().signal);
    }

    const { usage } = await ask(all, portableSchemaOf);
    expect(usage).toMatchObject({ estimated: false });
    expect(usage.inputTokens).toBeGreaterThan(30_000);
    expect(log()).not.toContain("failed to parse grammar");

    // A schema with its pattern left in shows that this would be noticed.
    await ask([all.find(({ name }) => name === "trace_get")], jsonSchemaOf);
    await expect.poll(log).toContain("failed to parse grammar");
  });

  it("streams a call that is run, and takes the result back", async () => {
    const forced = `tool_choice = "required", logit_bias = ${JSON.stringify(EAGER_TO_CALL)}`;
    const { room, events } = await startLlama(
      8192,
      `extra_params = { ${forced} }`,
      '[agents.sre]\ntools = ["host_memory"]\nmax_steps = 2',
    );
    await room.ask("how much memory is free?");
    const calls = (await events("tool.finished")).map(({ tool, outcome }) => `${tool} ${outcome.status}`);
    expect(new Set(calls)).toEqual(new Set(["host_memory ok"]));
    const [first, second] = await events("model.replied", "model.failed");
    expect([first.type, second.type]).toEqual(["model.replied", "model.replied"]);
    expect(second.inputTokens).toBeGreaterThan(first.inputTokens + 100);
  });

  it("is asked again with less when the conversation overflows its context", async () => {
    const { room, events } = await startLlama(4096, "", "[agents.sre]\ntools = []");
    const answer = await room.ask(`why? ${"the queue is full again. ".repeat(200)}`);
    expect(await events("model.failed", "context.compacted", "model.replied", "run.ended")).toMatchObject([
      { type: "model.failed", error: expect.stringContaining("exceeds the available context size") },
      { type: "context.compacted" },
      { type: "model.replied" },
      { type: "run.ended", reason: "answered" },
    ]);
    expect(answer.text).toMatch(/^[a-z]+$/);
  });
});
