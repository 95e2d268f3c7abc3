import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { tempDir, tidyAfterTest } from "../support/cleanup.ts";
import { freePort, startDaemon } from "../support/daemon.ts";
import { startDutyroom } from "../support/dutyroom.ts";
import { eightSourcesToml } from "../support/eight-sources.ts";
import { requireProgram } from "../support/programs.ts";
import { describeWith } from "../support/servers.ts";
import { writeTinyModel } from "../support/tiny-model.ts";

const SERVERS_WINDOW = 4096;

/** Ollama reads no template from the model's file, and takes tools only if this one shows them. */
const TEMPLATE =
  "{{ .Tools }}{{ range .Messages }}{{ .Role }}: {{ .Content }}{{ range .ToolCalls }}<call>{{ .Function.Name }}{{ end }}{{ end }}";

/** A token of this model is a byte. */
async function startOllama(profile: string, toml = "") {
  const [program, home, url] = [requireProgram("ollama"), tempDir(), `http://127.0.0.1:${await freePort()}`];
  const env = { HOME: home, OLLAMA_HOST: url, OLLAMA_NO_CLOUD: "1", OLLAMA_CONTEXT_LENGTH: `${SERVERS_WINDOW}` };
  const isReady = async () => (await fetch(url).catch(() => undefined))?.ok === true;
  // On this signal it ends the process that runs the model too.
  const { stop } = await startDaemon(program, ["serve"], { env, isReady, stopSignal: "SIGTERM" });
  tidyAfterTest(stop);
  const modelFile = `FROM ${writeTinyModel()}\nTEMPLATE "${TEMPLATE}"\nPARAMETER num_thread 1\n`;
  writeFileSync(join(home, "Modelfile"), modelFile);
  await promisify(execFile)(program, ["create", "tiny"], { cwd: home, env });
  const room = await startDutyroom({
    toml: `[profiles.local]\nprovider = "ollama"\nbase_url = "${url}"\nmodel_id = "tiny"\n${profile}\n${toml}`,
  });
  // Now and then its first token is the one that ends a reply, and it is asked again.
  const events = async () =>
    (await room.mirror()).filter(({ type, error }) => /^(model|context)\./.test(type) && !error?.includes("was empty"));
  return { room, events };
}

describeWith(["ollama"], "Ollama, serving a model of random weights", () => {
  it.each([
    ["reads all of a prompt beyond its own window", "", true],
    ["would cut that prompt in Chat Completions", 'api = "chat_completions"', false],
  ])("%s", async (_, profile, isWhole) => {
    const { room, events } = await startOllama(profile, await eightSourcesToml());
    expect((await room.ask("why?")).text).toMatch(/^[a-z]+/);
    const [replied] = await events();
    expect(replied).toMatchObject({ type: "model.replied", costUsd: 0 });
    expect(replied.inputTokens > SERVERS_WINDOW).toBe(isWhole);
  });

  it("refuses a conversation beyond the window that we ask for, and is asked again with less", async () => {
    const { room, events } = await startOllama("context_window = 5000", "[agents.sre]\ntools = []");
    await room.ask(`why? ${"the queue is full again. ".repeat(220)}`);
    expect(await events()).toMatchObject([
      { type: "model.failed", error: expect.stringContaining("too long for the model") },
      { type: "context.compacted" },
      { type: "model.replied" },
    ]);
  });

  it("takes calls and results in the history, and holds the answer to a client's schema", async () => {
    const { room } = await startOllama("");
    const schema = { type: "object", properties: { ok: { type: "boolean" } }, required: ["ok"] };
    const call = { id: "a", type: "function", function: { name: "disk", arguments: "{}" } };
    const { choices } = await room.api("/v1/chat/completions", {
      model: "sre",
      tools: [{ type: "function", function: { name: "disk" } }],
      messages: [
        { role: "user", content: "why?" },
        { role: "assistant", tool_calls: [call] },
        { role: "tool", tool_call_id: "a", content: "97%" },
      ],
      response_format: { type: "json_schema", json_schema: { name: "a", schema } },
    });
    expect(JSON.parse(choices[0].message.content)).toEqual({ ok: expect.any(Boolean) });
  });
});
