import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, it } from "vitest";
import { startApp } from "../../../src/app.ts";
import { loadSettings } from "../../../src/config.ts";
import { alert, startWatch } from "../../support/alerts.ts";
import { tempDir, tidyAfterTest } from "../../support/cleanup.ts";
import { ADMIN_TOKEN, install } from "../../support/dutyroom.ts";
import { cluster, describeInBothModes, quickestMode } from "../../support/stores.ts";

const TOML = `
[tools.greet]
description = "Says hello"
effect = "read"
command = ["echo", "hello", "{name}"]
parameters = { name = { type = "string" } }

[policies.no_greeting]
decision = "deny"
tools = ["greet"]
roles = ["viewer"]
`;

async function connect(url: string, key: string, options = {}, fetchWith = fetch) {
  const client = new Client({ name: "test", version: "1" }, options);
  const requestInit = { headers: { authorization: `Bearer ${key}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit, fetch: fetchWith }));
  tidyAfterTest(() => client.close());
  return client;
}

const saying = (words: string, isError = false) => ({ isError, content: [{ text: expect.stringContaining(words) }] });

describeInBothModes("the MCP server", (mode) => {
  it("offers the read tools under the key's role, through the guard, the audit log and the mirror", async () => {
    const { room, firing } = await startWatch({ mode, toml: TOML });
    await firing(alert("DiskFull"));
    const { key } = await room.api("/api/keys", { name: "editor", role: "viewer" });
    const viewer = await connect(room.app.url, key);
    const admin = await connect(room.app.url, ADMIN_TOKEN, { versionNegotiation: { mode: "auto" } });
    expect(admin.getNegotiatedProtocolVersion()).not.toBe(viewer.getNegotiatedProtocolVersion());

    const { tools } = await viewer.listTools();
    const names = tools.map(({ name }) => name);
    expect(names).toEqual(expect.arrayContaining(["greet", "incident_list", "incident_read"]));
    expect(names.filter((name) => ["incident_act", "ask_user"].includes(name))).toEqual([]);
    expect(tools.find(({ name }) => name === "incident_read").inputSchema.required).toEqual(["id"]);

    const greet = { name: "greet", arguments: { name: "世界" } };
    expect(await viewer.callTool({ name: "incident_list" })).toMatchObject(saying("#1 DiskFull"));
    expect(await admin.callTool(greet)).toMatchObject(saying("hello 世界"));
    expect(await viewer.callTool(greet)).toMatchObject(saying("policy no_greeting denies", true));
    expect(await viewer.callTool({ name: "incident_read" })).toMatchObject(saying("arguments are wrong", true));
    const resolve = { name: "incident_act", arguments: { id: 1, action: "resolve" } };
    expect(await admin.callTool(resolve)).toMatchObject(saying("no tool named incident_act", true));

    const calls = (await room.api("/api/audit")).items.filter(({ action }) => action === "tool.called").reverse();
    expect(calls.map(({ actor, details }) => `${actor.name} ${details.tool} ${details.status}`)).toEqual([
      "editor incident_list ok",
      "admin greet ok",
      "editor greet refused",
    ]);
    await expect.poll(async () => (await room.mirror()).filter(({ type }) => type === "tool.finished")).toHaveLength(3);
  });
});

it("searches only what the key may read, and turns away a page on another site", async () => {
  const { room, firing } = await startWatch({ server: 'public_url = "https://duty.example.com"' });
  await room.ask("walrus in the group");
  await room.ask("walrus in private", { chat: "@alice" });
  await firing(alert("WalrusLoose"));
  const { key } = await room.api("/api/keys", { name: "editor", role: "viewer" });
  const [viewer, admin] = [await connect(room.app.url, key), await connect(room.app.url, ADMIN_TOKEN)];
  const found = async (client: Client, query: string) =>
    JSON.stringify(await client.callTool({ name: "recall", arguments: { query } }));
  await room.settle();
  await expect.poll(() => found(viewer, "WalrusLoose")).toContain("[incident");
  await expect.poll(() => found(admin, "walrus")).toContain("in the group");
  expect(await found(admin, "walrus")).not.toContain("in private");
  expect(await found(viewer, "walrus")).not.toMatch(/in the group|in private/);

  const from = (origin: string) =>
    connect(room.app.url, ADMIN_TOKEN, {}, (url, init) =>
      fetch(url, { ...init, headers: [...new Headers(init.headers), ["origin", origin]] }),
    );
  await expect(from("https://other.example.com")).rejects.toThrow("foreign_origin");
  expect((await (await from("https://duty.example.com")).listTools()).tools).not.toEqual([]);
});

it.runIf(quickestMode === cluster)("is answered by any gateway, and runs tools on a worker", async () => {
  const installation = await install({ mode: cluster, toml: TOML });
  async function start(role) {
    const settings = await loadSettings(installation.writeConfig({ dataDir: tempDir() }), installation.env);
    if (role === "worker") settings.config.tools.greet.command = ["echo", "from the worker"];
    const app = await startApp(settings, { role, logTo: { write() {} } });
    tidyAfterTest(app.stop);
    return app.url;
  }
  const gateways = [await start("gateway"), await start("gateway")];
  await start("worker");
  let turn = 0;
  const client = await connect(gateways[0], ADMIN_TOKEN, {}, (_url, init) =>
    fetch(`${gateways[turn++ % 2]}/mcp`, init),
  );
  for (const name of ["a", "b"]) {
    expect(await client.callTool({ name: "greet", arguments: { name } })).toMatchObject(saying("from the worker"));
  }
});
