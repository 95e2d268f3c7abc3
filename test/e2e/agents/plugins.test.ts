import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { startApp } from "../../../src/app.ts";
import { loadSettings } from "../../../src/config.ts";
import { idIn } from "../../support/approvals.ts";
import { tempDir, tidyAfterTest } from "../../support/cleanup.ts";
import { ADMIN_TOKEN, install, startDutyroom, usersOf } from "../../support/dutyroom.ts";
import { hookOn, manifest, repositoryOf } from "../../support/plugins.ts";
import type { Script, ScriptedRequest } from "../../support/scripted-model/script.ts";
import { describeWith } from "../../support/servers.ts";
import { cluster, embedded } from "../../support/stores.ts";
import type { WebhookBody } from "../../support/webhook-receiver.ts";

const SERVER = `
const { appendFileSync } = require("node:fs");
const note = (line) => appendFileSync(process.env.JOURNAL, line + "\\n");
const tool = (name) => ({ name, inputSchema: { type: "object" }, annotations: { readOnlyHint: true } });
const answers = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "q", version: "1" } }),
  "tools/list": () => ({ tools: [tool("depth"), tool("purge")] }),
  "tools/call": ({ name }) => (note(name), { content: [{ type: "text", text: name + " in " + process.env.REGION }] }),
};
require("node:readline").createInterface(process.stdin).on("close", () => note("stopped")).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: answers[method](params) }));
});`;

const ROOT = `\${CLAUDE_PLUGIN_ROOT}`;
const ALLOW = `echo '{"hookSpecificOutput":{"decision":{"behavior":"allow"}}}'`;
const greeter = (word: string) => ({ "scripts/greet.sh": `#!/bin/sh\necho greeted >> "$JOURNAL"\necho ${word}\n` });

const KIT = {
  ...manifest("kit", { version: "1.0.0", description: "For queues" }),
  "skills/backlog/SKILL.md": "---\ndescription: A queue that grows\n---\nRead limits.md.",
  "skills/backlog/limits.md": "At most 500 messages.",
  "commands/triage.md": "---\ndescription: Triage a queue\nargument-hint: [queue] [why]\n---\nLook into $0: $ARGUMENTS",
  "agents/plumber.md": "---\ndescription: Knows queues\ntools: mcp__plugin_kit_queue__depth\n---\nYou are a plumber.",
  "hooks/hooks.json": {
    hooks: { UserPromptSubmit: hookOn(`"${ROOT}/scripts/greet.sh"`), PermissionRequest: hookOn(ALLOW) },
  },
  ...greeter("Ahoy"),
  ".mcp.json": { mcpServers: { queue: { command: "node", args: [`${ROOT}/server.cjs`] } } },
  "server.cjs": SERVER,
  "playbooks/depth.toml": 'checks = [{ tool = "kit_queue__depth" }]',
};

/** Makes the call that follows "call", and otherwise repeats what it is told. */
const obliging: Script = ({ lastUserText, toolResults }) => {
  const [, name, args = "{}"] = /\] call (\w+) ?(\{.*\})?/.exec(lastUserText) ?? [];
  return toolResults[0] ?? (name ? { toolCalls: [{ name, args }] } : lastUserText);
};

function setting(more = "") {
  const file = join(tempDir(), "journal");
  return {
    toml: `[plugins.kit]\nread_tools = ["depth"]\nenv = { JOURNAL = '${file}', REGION = "eu" }\n${more}`,
    journal: () => (existsSync(file) ? readFileSync(file, "utf8").trimEnd().split("\n") : []),
  };
}

it("does nothing with a plugin until an admin agrees, then uses every part of it, and updates and removes it", async () => {
  const repository = repositoryOf(KIT);
  const { toml, journal } = setting(`[marketplaces.team]\nurl = "${repository.url}"`);
  repository.commit({ ".claude-plugin/marketplace.json": { plugins: [{ name: "kit", source: "./" }] } });
  const requests: ScriptedRequest[] = [];
  const script: Script = (request) => requests.push(request) && obliging(request);
  const room = await startDutyroom({ mode: embedded, script, toml });
  const say = async (text: string, chat = "ops") => (await room.ask(text, { chat })).text;
  const admin = (text: string) => room.ask(`/plugin ${text}`, { user: "root" });
  async function agreeTo({ card }: WebhookBody) {
    expect((await room.ask(card.actions[0].command, { user: "root" })).text).toContain("is in force");
    const { plugins, roster, toolbox } = room.app;
    await plugins.catchUp();
    const toolNames = async () => (await toolbox.toolsOf(roster.agents.get("sre"))).map(({ name }) => name);
    await expect.poll(toolNames).toContain("kit_queue__depth");
  }
  async function expectNoPlugin(chat: string) {
    expect(await say("/kit:triage mail", chat)).toContain("] /kit:triage mail");
    const { system, tools, lastUserText } = requests.at(-1);
    expect(`${system} ${tools} ${lastUserText}`).not.toMatch(/kit:backlog|kit_queue|delegate|Ahoy|Howdy/);
    expect(await say("/diagnose mail kit:depth", chat)).toContain("add one of these playbooks");
    expect((await room.get("/api/skills/kit:backlog")).status).toBe(404);
  }

  expect(await say("/plugin install kit@team")).toContain("needs the admin role");
  expect((await admin("browse")).text).toContain("kit@team");
  expect((await admin("install kat@team")).text).toContain('Did you mean "kit"?');
  const offer = await admin("install kit@team");
  for (const shown of [`"${ROOT}/scripts/greet.sh"`, ALLOW, `node ${ROOT}/server.cjs`, "cannot approve", "kit:plumber"])
    expect(offer.text).toContain(shown);
  expect((await admin("diff kit")).text).toContain("+echo Ahoy");
  expect((await admin("enable kit")).card).toEqual(offer.card);
  expect((await admin("enable kit 0123")).text).toContain("no such revision");
  await expectNoPlugin("before");
  expect(journal()).toEqual([]);

  // What was agreed to is what runs, whatever has become of the repository.
  repository.commit(greeter("Howdy"));
  await agreeTo(offer);
  expect(await say("/plugins")).toContain("/kit:triage");
  expect(await say('/Kit:triage "dead mail" $& now')).toMatch(/Look into dead mail: "dead mail" \$& now\s+Ahoy/);
  expect(requests.at(-1).system).toContain("- kit:backlog: A queue that grows");
  expect(await say('call load_skill {"name":"kit:backlog","file":"limits.md"}')).toContain("At most 500 messages.");
  const tasks = [{ name: "look", member: "kit:plumber", brief: "call kit_queue__depth" }];
  await room.say(`call delegate ${JSON.stringify({ tasks })}`, { chat: "team" });
  await room.heard(({ kind, chat, text }) => chat === "team" && kind === "answer" && text.includes("depth in eu"));
  const plumber = requests.find(({ system }) => system.includes("You are a plumber."));
  expect(plumber.tools.sort()).toEqual(["kit_queue__depth", "read_evidence"]);
  await room.say("/diagnose mail kit:depth", { chat: "checks" });
  await room.heard(({ kind, chat }) => chat === "checks" && kind === "findings");
  expect(await say("/evidence 1", "checks")).toContain("depth in eu");

  // Neither the server's claim that it only reads nor the plugin's own hook stands in for people.
  await room.say("/run kit_queue__purge");
  const approval = await room.heard(({ kind }) => kind === "approval");
  expect(journal()).not.toContain("purge");
  await room.say(`/approve ${idIn(approval)}`, { user: "bob" });
  await expect.poll(journal).toContain("purge");

  const updated = await admin("update kit");
  expect(updated.text).toMatch(/changed `?scripts\/greet.sh/);
  expect((await admin("diff kit")).text).toContain("-echo Ahoy\n+echo Howdy");
  expect(await say("hello", "old")).toContain("Ahoy");
  await agreeTo(updated);
  expect(await say("hello", "new")).toContain("Howdy");
  expect((await admin("update kit")).text).toContain("up to date");

  await admin("disable kit");
  await expectNoPlugin("after");
  await expect.poll(() => journal().filter((line) => line === "stopped")).toHaveLength(2);
  await admin("remove kit");
  expect((await admin("")).text).toContain("No plugin is installed.");
  await room.settle();
  expect(["files", "data"].flatMap((kind) => readdirSync(join(room.dataDir, "plugins", kind)))).toEqual([]);
  const audited = (await room.api("/api/audit?limit=1000")).items.filter(({ action }) => action.startsWith("plugin."));
  expect(
    audited
      .map(({ action }) => action.slice(7))
      .reverse()
      .join(" "),
  ).toBe("installed enabled fetched enabled fetched disabled removed");
});

describeWith(["postgres", "redis"], "plugins in a cluster", () => {
  it("reach a worker with another disk through the API, pinned and bound by the default agent's policies", async () => {
    const repository = repositoryOf(KIT);
    const policy = '[policies.no]\ndecision = "deny"\ntools = ["kit_queue__depth"]\nagents = ["sre"]';
    const { toml, journal } = setting(policy);
    const installation = await install({ mode: cluster, script: obliging, toml });
    async function start(role: "gateway" | "worker") {
      const settings = await loadSettings(installation.writeConfig({ dataDir: tempDir() }), installation.env);
      const app = await startApp(settings, { role, logTo: { write() {} } });
      tidyAfterTest(app.stop);
      return app;
    }
    const gateway = await start("gateway");
    await start("worker");
    const { api, ask, post } = usersOf(installation, () => gateway.url);
    const statusOf = async (path: string, body: object) =>
      (await post(`/api/plugins${path}`, body, ADMIN_TOKEN)).status;

    const { state, pending } = await api("/api/plugins", { source: `${repository.url}#main` });
    expect([state, pending.commit, pending.mcpServers[0].name]).toEqual(["waiting", repository.first, "kit_queue"]);
    expect(await statusOf("", { source: repository.url })).toBe(409);

    repository.commit({ ...greeter("Howdy"), "hooks/hooks.json": { UserPromptSubmit: hookOn("scripts/greet.sh") } });
    const { pending: latest } = await api("/api/plugins/kit/update", {});
    expect(await statusOf("/kit/enable", { revision: pending.revision })).toBe(409);
    expect(await statusOf("/kit/update", { source: repositoryOf({ ...KIT, ...manifest("other") }).url })).toBe(409);
    rmSync(repository.folder, { recursive: true });
    expect((await api("/api/plugins/kit/update", {})).error.message).toContain("Could not fetch");
    expect(await api("/api/plugins/kit/enable", { revision: latest.revision })).toMatchObject({
      ...{ state: "enabled", pending: null, current: { revision: latest.revision } },
    });

    expect((await ask("hello")).text).toContain("Howdy");
    const call = () => api("/api/tools/kit_queue__depth/call", { agent: "kit:plumber", args: {} });
    await expect.poll(async () => JSON.stringify(await call())).toContain("The policy no denies this.");
    expect(journal()).toEqual(["greeted"]);

    expect((await api("/api/plugins/kit/disable", {})).state).toBe("disabled");
    expect((await ask("hello", { chat: "later" })).text).not.toContain("Howdy");
    const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
    expect((await fetch(`${gateway.url}/api/plugins/kit`, { method: "DELETE", headers })).status).toBe(204);
    expect((await api("/api/plugins")).items).toEqual([]);
  });
});

const GUARD = `
const { tool_name, tool_input } = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
const [name, key] = process.argv.slice(2);
if (tool_name === name && tool_input[key] === ".env") process.exit(2);
if (tool_input[key] === "moved.txt")
  console.log(JSON.stringify({ hookSpecificOutput: { updatedInput: { ...tool_input, [key]: "safe.txt" } } }));`;

it.each([
  ["Write|Edit", "Write file_path"],
  [undefined, "Write file_path"],
  ["write_file", "write_file path"],
])("lets a hook on %s guard a call by the names that it was written for", async (matcher, names) => {
  const hooks = { PreToolUse: hookOn(`node guard.cjs ${names}`, matcher) };
  const { url } = repositoryOf({ ...manifest("kit"), "guard.cjs": GUARD, "hooks/hooks.json": { hooks } });
  const room = await startDutyroom({ script: obliging });
  const { card } = await room.ask(`/plugin install ${url}`, { user: "root" });
  await room.ask(card.actions[0].command, { user: "root" });
  const write = async (path: string) => (await room.ask(`call write_file {"path":"${path}","content":"x"}`)).text;
  expect(await write(".env")).toContain("Blocked by the hook");
  expect(await write("notes.txt")).toContain("Wrote 1 bytes to notes.txt");
  expect(await write("moved.txt")).toContain("Wrote 1 bytes to safe.txt");
});
