import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createServer } from "@modelcontextprotocol/server-everything/dist/server/index.js";
import { afterEach, describe, expect, it, vi } from "vitest";
import { fromPackageRoot } from "../../../core/db/package-root.ts";
import { startApp } from "../../../src/app.ts";
import { loadSettings } from "../../../src/config.ts";
import { idIn } from "../../support/approvals.ts";
import { tempDir, tidyAfterTest } from "../../support/cleanup.ts";
import { usersOf } from "../../support/dutyroom.ts";
import { serveOnLoopback, startToolRoom } from "../../support/tool-room.ts";

afterEach(() => vi.unstubAllEnvs());

const stdio = (id, script) =>
  `[mcp_servers.${id}]\ncommand = '${process.execPath}'\nargs = ['${fromPackageRoot(script)}']\nstartup_wait = "1m"\n`;

async function startAwkward(more = "", env = "") {
  const file = join(tempDir(), "journal");
  const table = stdio("odd", "test/support/awkward-mcp-server.js");
  const room = await startToolRoom(`${table}read_tools = ["*"]\nenv = { JOURNAL = '${file}'${env} }\n${more}`);
  return { room, journal: () => readFileSync(file, "utf8").trim().split("\n") };
}

/** The reference server's own HTTP modes listen on every interface. */
async function serveEverything() {
  const sessions = new Map();
  const keys = new Set();
  const url = await serveOnLoopback(async (request, response) => {
    keys.add(request.headers["x-key"]);
    const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
    if (pathname === "/message")
      return sessions.get(searchParams.get("sessionId")).handlePostMessage(request, response);
    const id = request.headers["mcp-session-id"];
    if (id) return sessions.get(id)?.handleRequest(request, response) ?? response.writeHead(404).end();
    const newId = randomUUID();
    const transport =
      pathname === "/sse"
        ? new SSEServerTransport("/message", response)
        : new StreamableHTTPServerTransport({ sessionIdGenerator: () => newId });
    sessions.set(transport.sessionId ?? newId, transport);
    const { server, cleanup } = createServer();
    tidyAfterTest(async () => cleanup());
    await server.connect(transport);
    await transport.handleRequest?.(request, response);
  });
  return { url, keys, sessions };
}

describe("the reference MCP server", () => {
  it("is used over stdio, with checked arguments, honest results and a cap on definitions", async () => {
    const room = await startToolRoom(
      `${stdio("all", "node_modules/@modelcontextprotocol/server-everything/dist/index.js")}
      read_tools = ["get-sum", "get-tiny-*", "get-structured-content"]
      [agents.none]\ndisabled_mcp_servers = ["all", "alll"]\n[agents.small]\nmax_mcp_tool_tokens = 80`,
    );
    expect(await room.use("all__get-sum", { a: 2, b: 3 })).toContain("is 5");
    expect(await room.use("all__get-sum", { a: "2", b: 3 })).toContain("a must be number");
    expect(await room.use("all__get-tiny-image")).toContain("Not shown, as it is not text: image (image/png)");
    expect((await room.use("all__get-structured-content", { location: "Chicago" })).match(/humidity/g)).toHaveLength(1);
    expect((await room.toolsOf()).find(({ name }) => name === "all__echo").effect).toBe("write");
    const namesFor = async (agent) => (await room.toolsOf(agent)).flatMap(({ name }) => name.match(/^all__.*/) ?? []);
    expect(await namesFor("none")).toEqual([]);
    expect(await namesFor("small")).toContain("all__echo");
    expect(await namesFor("small")).not.toContain("all__get-annotated-message");
    expect(room.logged()).toMatch(/left out: .*all__get-annotated-message/);
    expect(room.logged()).toContain('no server "alll". Did you mean "all"?');
  });

  it.each(["http", "sse"])("is used over %s with a secret header, also after it forgets the session", async (kind) => {
    vi.stubEnv("MCP_KEY", "plum-orchard-41");
    const { url, keys, sessions } = await serveEverything();
    const room = await startToolRoom(`[mcp_servers.far]\nurl = "${url}/${kind}"\ntransport = "${kind}"
      startup_wait = "1m"\nread_tools = ["echo"]\nheaders = { x-key = "k \${MCP_KEY}" }`);
    expect(await room.use("far__echo", { message: "hi plum-orchard-41" })).toMatch(/Echo: hi (?!plum)/);
    expect([...keys]).toEqual(["k plum-orchard-41"]);
    for (const transport of sessions.values()) await transport.close();
    sessions.clear();
    await expect.poll(() => room.use("far__echo", { message: "again" })).toContain("Echo: again");
  });
});

describe("an awkward MCP server", () => {
  it("gets a write only after a yes, and only while its command is the same", async () => {
    const file = join(tempDir(), "journal");
    const room = await startToolRoom(
      `${stdio("odd", "test/support/awkward-mcp-server.js")}env = { JOURNAL = '${file}' }`,
    );
    const calls = () => readFileSync(file, "utf8").match(/grow/g) ?? [];
    const first = idIn(await room.ask("/run odd__grow"));
    expect(calls()).toEqual([]);
    await room.say(`/approve ${first}`);
    await room.heard(({ text }) => text.includes("grew"));

    const second = idIn(await room.ask("/run odd__grow"));
    await room.app.stop();
    const settings = await loadSettings(room.writeConfig(), room.env);
    settings.config.mcp_servers.odd.args.push("--production");
    const changed = await startApp(settings, { role: "all", logTo: { write() {} } });
    tidyAfterTest(changed.stop);
    await usersOf(room, () => changed.url).say(`/approve ${second}`);
    await room.heard(({ text }) => text.includes("has changed"));
    expect(calls()).toHaveLength(1);
  });

  it("is not rested for errors that its tools report", async () => {
    const { room } = await startAwkward("[limits]\ntool_failures = 1");
    await room.use("odd__refuse");
    expect(await room.use("odd__refuse")).toContain("disk is locked");
  });

  it("has its paged, changing list followed, and gets only the variables named for it", async () => {
    vi.stubEnv("DUTYROOM_OTHER", "own");
    vi.stubEnv("LENT", "quince-harbour-7");
    const { room } = await startAwkward("", `, GIVEN = "\${LENT}"`);
    const showEnv = "odd__show_env_814f2857";
    expect(await room.offered()).toEqual(["odd__crash", "odd__grow", "odd__hang", "odd__refuse", showEnv]);
    expect(room.logged()).toContain("tool bad is left out: #/gone points at nothing");
    const env = await room.use(showEnv);
    expect(env).toContain("GIVEN");
    expect(env).not.toMatch(/DUTYROOM_|LENT|quince/);
    expect(await room.use("odd__refuse")).toContain("Could not check: The tool reported an error: disk is locked");
    await room.use("odd__grow");
    expect(await room.offered()).toContain("odd__grown");
  });

  it("is stopped when idle and started by a call, not by a question", async () => {
    const { room, journal } = await startAwkward();
    await room.offered();
    room.clock.advance("11m");
    await room.settle();
    expect(await room.offered()).toContain("odd__grow");
    expect(journal()).toEqual(["started", "stopped"]);
    expect(await room.use("odd__grow")).toContain("grew");
  });

  it("is restarted within a bound that recovers, and is never sent a call twice", async () => {
    const { room, journal } = await startAwkward();
    for (let n = 0; n < 3; n++)
      expect(await room.use("odd__crash", { n })).toContain("may or may not have taken effect");
    expect(await room.use("odd__grow")).toContain("keeps failing");
    expect(journal()).toEqual(["started", "crash", "started", "crash", "started", "crash"]);
    room.clock.advance("6m");
    expect(await room.use("odd__grow")).toContain("grew");
  });

  it("hears of a timeout", async () => {
    const { room, journal } = await startAwkward('timeout = "1s"');
    expect(await room.use("odd__hang")).toContain("no result within 1s");
    await expect.poll(journal).toEqual(["started", "hang", "cancelled"]);
  });

  it("works beside servers that are missing, silent or short of a variable", async () => {
    const silent = await serveOnLoopback(() => {});
    const { room } = await startAwkward(`[mcp_servers.gone]\ncommand = '${join(tempDir(), "absent")}'
      [mcp_servers.silent]\nurl = "${silent}"\nstartup_wait = "50ms"
      [mcp_servers.keyless]\nurl = "${silent}"\nheaders = { x-key = "\${NEVER_SET}" }`);
    await room.offered();
    expect(await room.use("odd__grow")).toContain("grew");
    expect(room.logged().match(/silent\] is slow/g)).toHaveLength(1);
    expect(room.logged()).toMatch(/gone\] is unavailable.*ENOENT\nCheck its command/);
    expect(room.logged()).toContain("keyless] is disabled: the environment lacks NEVER_SET");
  });
});

it.each([
  ['command = "x"\nrun_on = "db"', "not supported for MCP servers"],
  ["args = []", "set either command or url"],
  ['command = "x"\ntransport = "sse"', "needs url"],
  [`command = "x"\nenv = { A = "\${DUTYROOM_ADMIN_TOKEN}" }`, "never passed on"],
])("refuses the server %j", (keys, message) =>
  expect(startToolRoom(`[mcp_servers.x]\n${keys}`)).rejects.toThrow(message),
);
