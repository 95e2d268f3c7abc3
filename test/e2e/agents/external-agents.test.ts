import { once } from "node:events";
import { createServer } from "node:http";
import { createNodeWebSocketUpgradeHandler } from "@agentclientprotocol/sdk/experimental/node";
import { AcpServer } from "@agentclientprotocol/sdk/experimental/server";
import { sql } from "drizzle-orm";
import OpenAI from "openai";
import { describe, expect, it } from "vitest";
import { WebSocketServer } from "ws";
import { Claim } from "../../../agents/worker/claim.ts";
import { transact } from "../../../core/runtime/runtime.ts";
import { enqueue } from "../../../core/sessions/sessions.ts";
import { inbox } from "../../../core/sessions/tables.ts";
import { startApp } from "../../../src/app.ts";
import { loadSettings } from "../../../src/config.ts";
import { scriptedAgent } from "../../support/acp-agent.js";
import { idIn } from "../../support/approvals.ts";
import { tidyAfterTest } from "../../support/cleanup.ts";
import { coder, isAlive } from "../../support/coder.ts";
import { ADMIN_TOKEN, install, startDutyroom, usersOf } from "../../support/dutyroom.ts";
import { echo } from "../../support/scripts.ts";
import { describeWith } from "../../support/servers.ts";
import { cluster, describeInBothModes } from "../../support/stores.ts";

const KEY = "coder-key-0123456789";
const saying = (words: string) => (body: { text: string }) => body.text.includes(words);

describeInBothModes("an external agent", (mode) => {
  it("waits for approval without deafening the chat, and goes on in the same process", async () => {
    const agent = coder({
      keys: 'instructions = "Work on a branch."',
      acp: 'auth_method = "api-key"\nmode = "careful"',
    });
    const room = await startDutyroom({ mode, script: echo, toml: agent.toml });
    expect((await room.ask("@coder fix it", { user: "vera" })).text).toContain("needs the operator role");
    expect(agent.diary()).toEqual([]);

    const paused = await room.ask("@coder fix it");
    const card = await room.heard(({ kind }) => kind === "approval");
    const id = idIn(card);
    expect(paused.text).toContain("I will raise the pool size.");
    expect(idIn(paused)).toBe(id);
    for (const shown of ["coder_edit", "Edit pool.toml", '"size": 50', "-size = 5", "+size = 50"]) {
      expect(card.text.replaceAll("\\_", "_")).toContain(shown);
    }
    expect((await room.api("/api/approvals")).items).toMatchObject([{ id, tool: "coder_edit" }]);
    expect((await room.ask("is the db up?")).text).toContain("is the db up?");
    expect((await room.ask("@coder hello")).text).toContain("waiting for an answer");
    await room.ask(`/approve ${id}`, { user: "vera" });
    expect(agent.answers()).toEqual([]);

    await room.ask(`/approve ${id}`, { user: "bob" });
    await room.heard(saying("The fix is ready."));
    expect(agent.answers()).toEqual(["allow_once"]);
    expect((await room.ask("@coder hello")).text).toBe("Hello from the coder.");
    expect(agent.pids()).toHaveLength(1);
    expect(agent.diary()[0].mode).toBe("careful");
    const [first, second] = agent.prompts();
    expect(first).toContain("Work on a branch.");
    expect(second).toContain("is the db up?");
    expect(second).not.toContain("fix it");

    await expect
      .poll(room.mirror)
      .toContainEqual(expect.objectContaining({ type: "tool.finished", tool: "coder_edit" }));
    const { rows } = await room.app.runtime.db.execute(sql`select * from audit_log order by seq`);
    expect(JSON.stringify(rows)).toMatch(/approval.requested.*approval.granted/);
    await room.app.stop();
    await expect.poll(() => isAlive(agent.pid())).toBe(false);
  });
});

describe("an external agent's requests", () => {
  it("are refused by a no, by silence, by /stop, by /plan, and where only always is offered", async () => {
    const agent = coder();
    const room = await startDutyroom({ toml: agent.toml });
    await room.ask(`/deny ${idIn(await room.ask("@coder fix it"))}`);
    await room.heard(saying("I left it alone."));

    await room.ask("@coder fix it");
    room.clock.advance("16m");
    await room.heard(({ kind, text }) => kind === "answer" && text.includes("Expired without approval"));

    const id = idIn(await room.ask("@coder fix it"));
    await room.ask("/stop");
    await room.heard(({ kind, text }) => kind === "answer" && text.includes("Withdrawn"));
    expect((await room.ask(`/approve ${id}`)).text).toContain("closed");

    expect((await room.ask("@coder fix it for good")).text).toContain("just once");
    await room.ask("/plan");
    expect((await room.ask("@coder fix it")).text).toContain("plan mode");
    expect(agent.answers()).toEqual(["reject_once", "cancelled", "cancelled", "reject_once", "reject_once"]);
  });
});

describe("an external agent's process", () => {
  it("is restarted with the history when killed mid-turn, and repeats nothing without a person", async () => {
    const agent = coder({ keys: 'approval_mode = "yolo"' });
    const room = await startDutyroom({ toml: agent.toml });
    await room.ask("@coder remember the word walrus");
    const asked = await room.say("@coder fix it slowly");
    await expect.poll(agent.answers).toEqual(["allow_once"]);
    process.kill(agent.pid(), "SIGKILL");

    const paused = await room.replyTo(asked);
    expect(paused.text).toContain("May have taken effect");
    expect((await room.heard(({ kind }) => kind === "approval")).text).toContain("may have happened already");
    expect(agent.answers()).toHaveLength(1);
    expect(agent.prompts().at(-1)).toMatch(/walrus.*Hello from the coder.*fix it slowly.*Permission was granted/s);
    await room.ask(`/approve ${idIn(paused)}`);
    await room.heard(saying("The fix is ready."));
    expect(agent.pids()).toHaveLength(2);

    const { text } = await room.ask("@coder die at once");
    expect(text).toContain("broke off 3 times. Its program exited with code 3");
  });

  it("is started again when its worker is, and its reader is told what may have happened", async () => {
    const agent = coder();
    const room = await startDutyroom({ toml: `${agent.toml}[worker]\nshutdown_grace = "1ms"` });
    await room.ask(`/approve ${idIn(await room.ask("@coder fix it slowly"))}`);
    await expect.poll(agent.answers).toEqual(["allow_once"]);
    await room.restart();
    await room.ask(`/deny ${idIn(await room.heard(saying("May have taken effect")))}`);
    await room.heard(saying("I left it alone."));
    expect(agent.answers()).toEqual(["allow_once", "reject_once"]);
    await expect.poll(() => agent.pids().map(isAlive)).toEqual([false, true]);
  });

  it("has a clean environment, is bounded and reaped, and obeys /stop, /new and budgets", async () => {
    const agent = coder({ acp: 'max_processes = 1\nsecrets = { CODER_KEY_env = "KEY" }\nenv = { STAGE = "test" }' });
    const room = await startDutyroom({ toml: agent.toml, env: { KEY } });
    const progress: unknown[] = [];
    room.app.runtime.bus.subscribe("progress", (signal) => void progress.push(signal.progress));
    await room.ask("@coder hello", { chat: "other" });
    const { text } = await room.ask("@coder show your environment");
    expect(text).toContain("STAGE");
    expect(text).not.toContain("VITEST");
    await expect.poll(() => isAlive(agent.pids()[0])).toBe(false);
    await expect.poll(async () => JSON.stringify(await room.mirror())).toContain("The key is");
    const history = await room.app.runtime.db.execute(sql`select turn from history`);
    expect(JSON.stringify(history.rows)).toContain("Print variables");
    expect(JSON.stringify([text, progress, history.rows, await room.mirror()])).not.toContain(KEY);

    const slow = await room.say("@coder dawdle");
    await expect.poll(() => agent.prompts().at(-1)).toContain("dawdle");
    expect((await room.ask("@coder hello", { chat: "other" })).text).toContain("busy");
    await room.ask("/stop");
    expect((await room.replyTo(slow)).text).toContain("Stopped");
    expect(agent.diary().at(-1)?.cancelled).toBe(true);
    expect(agent.pids()).toHaveLength(2);

    await room.ask("/new");
    expect((await room.ask("@coder overspend")).text).toContain("budget is spent");
    expect(agent.prompts().at(-1)).not.toContain("dawdle");
    expect((await room.ask("@coder hello")).text).toContain("budget is spent");
    const { rows } = await room.app.runtime.db.execute(
      sql`select sum(input_tokens)::int as tokens, sum(cost_usd)::int as usd from usage`,
    );
    expect(rows).toEqual([{ tokens: 200, usd: 100 }]);
    expect(isAlive(agent.pid())).toBe(true);
    room.clock.advance("11m");
    await room.app.runtime.background.runAll();
    await expect.poll(() => isAlive(agent.pid())).toBe(false);
  });

  it("says why it did not start", async () => {
    const table = (name: string, keys: string) => `[agents.${name}.acp]\ncwd = "."\n${keys}\n`;
    const toml = [
      table("missing", 'command = ["no-such-program-here"]'),
      table("broken", 'command = ["sh", "-c", "echo please log in >&2; exit 7"]'),
      table("mute", 'command = ["sleep", "60"]\nstart_timeout = "50ms"'),
    ];
    const room = await startDutyroom({ toml: toml.join("") });
    expect((await room.ask("@missing hello")).text).toContain("was not found");
    expect((await room.ask("@broken hello")).text).toContain("exited with code 7. please log in");
    expect((await room.ask("@mute hello")).text).toContain("not ready within");
  });
});

describe("a remote agent", () => {
  async function startRemote() {
    const sockets = new WebSocketServer({ noServer: true });
    const upgrade = createNodeWebSocketUpgradeHandler(new AcpServer({ createAgent: scriptedAgent }), sockets);
    const server = createServer().on("upgrade", (request, socket, head) => {
      if (request.headers.authorization === `Bearer ${KEY}`) upgrade(request, socket, head);
      else socket.end("HTTP/1.1 401 Unauthorized\r\n\r\n");
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const drop = () => {
      for (const socket of sockets.clients) socket.terminate();
    };
    tidyAfterTest(() => void server.close(drop));
    return { url: `ws://127.0.0.1:${server.address().port}/acp`, drop, sockets };
  }

  it("is reached with its token, loses its requests with its connection, and is cut off at the time limit", async () => {
    const { url, drop, sockets } = await startRemote();
    const agent = coder({ reach: `url = "${url}"\ntoken = "${KEY}"` });
    const stranger = `[agents.stranger.acp]\nurl = "${url}"\ncwd = "."\n`;
    const hasty = coder({ keys: 'max_run_time = "1s"', reach: `url = "${url}"\ntoken = "${KEY}"` });
    const room = await startDutyroom({
      toml: agent.toml + stranger + hasty.toml.replaceAll("agents.coder", "agents.hasty"),
    });
    expect((await room.ask("@stranger hello")).text).toContain("401");

    const lost = idIn(await room.ask("@coder fix it"));
    drop();
    await room.heard(saying("was lost while it waited"));
    expect((await room.ask(`/approve ${lost}`)).text).toContain("Withdrawn");
    await room.ask(`/approve ${idIn(await room.ask("@coder fix it now"))}`);
    await room.heard(saying("The fix is ready."));
    expect(agent.answers()).toEqual(["allow_once"]);
    expect(agent.prompts().at(-1)).toMatch(/fix it.*Withdrawn.*fix it now/s);

    expect((await room.ask("@hasty ignore everything")).text).toContain("time limit");
    await expect.poll(() => sockets.clients.size).toBe(1);
  });
});

describeWith(["postgres", "redis"], "two workers", () => {
  it("leave a session with the one that has its process, and void its request when that one is lost", async () => {
    const agent = coder();
    const installation = await install({ mode: cluster, toml: agent.toml });
    const settings = await loadSettings(installation.writeConfig(), installation.env);
    async function start(role: "gateway" | "worker") {
      const app = await startApp(settings, { role, logTo: { write() {} } });
      tidyAfterTest(app.stop);
      return app;
    }
    const [gateway, first] = [await start("gateway"), await start("worker")];
    const users = usersOf(installation, () => gateway.url);
    await users.ask("@coder hello");
    const second = await start("worker");
    const { db } = gateway.runtime;

    // Nobody is woken for an input that is added by hand, so the second worker is the first to be offered it.
    await first.runtime.background.finish("worker:sweep");
    const sessionId = await transact(gateway.runtime, async (tx) => {
      const [{ sessionId, input }] = await tx.select().from(inbox);
      await enqueue(Object.assign(tx, { wake() {} }), sessionId, { ...input, text: "fix it" });
      return sessionId;
    });
    expect(await Claim.take(second.runtime, sessionId)).toBeUndefined();
    await first.handler.handle(await Claim.take(first.runtime, sessionId));
    const id = idIn(await users.heard(({ kind }) => kind === "approval"));
    expect(agent.pids()).toHaveLength(1);

    // The first worker freezes for longer than its lease, and the yes comes before anybody has noticed.
    await gateway.runtime.background.finish("guard:expire");
    await db.execute(sql`update leases set expires_at = now() - interval '1 second' where name like 'hold:%'`);
    expect((await users.ask(`/approve ${id}`)).text).toContain("Withdrawn. Nothing was run.");
    await first.runtime.background.runAll();
    await expect.poll(() => isAlive(agent.pid())).toBe(false);
    await first.stop();

    expect((await users.ask("@coder hello again")).text).toBe("Hello from the coder.");
    expect(agent.prompts().at(-1)).toMatch(/fix it.*Withdrawn/s);
    expect(agent.pids()).toHaveLength(2);
    expect(agent.answers()).not.toContain("allow_once");
  });
});

describe("the SRE agent", () => {
  it("hands an external agent a task, and gets its report only once people have decided", async () => {
    const agent = coder();
    const tasks = [{ name: "patch", member: "coder", brief: "Prepare the fix" }];
    const room = await startDutyroom({
      toml: `${agent.toml}[agents.sre]\nmembers = ["coder"]`,
      script: ({ lastUserText }) =>
        lastUserText.includes("reports follow") ? lastUserText : { toolCalls: [{ name: "delegate", args: { tasks } }] },
    });
    const asked = await room.say("the pool is too small");
    await room.ask(`/approve ${idIn(await room.heard(({ kind }) => kind === "approval"))}`);
    expect((await room.replyTo(asked)).text).toContain("The fix is ready.");
    expect(agent.answers()).toEqual(["allow_once"]);
    expect(agent.prompts()).toEqual([expect.stringContaining("Prepare the fix")]);
  });
});

describe("an OpenAI client", () => {
  it("talks to an external agent, and approves its request in the next message", async () => {
    const agent = coder();
    const room = await startDutyroom({ toml: agent.toml, script: () => "A title" });
    const client = new OpenAI({ baseURL: `${room.app.url}/v1`, apiKey: ADMIN_TOKEN, maxRetries: 0 });
    const messages = [
      { role: "user", content: "remember the word walrus" },
      { role: "assistant", content: "I will." },
      { role: "user", content: "fix it" },
    ];
    const { message } = (await client.chat.completions.create({ model: "coder", messages })).choices[0];
    expect(message.content).toContain("+size = 50");
    expect(agent.prompts()[0]).toContain("walrus");

    messages.push(message, { role: "user", content: `/approve ${idIn({ text: message.content })}` });
    const streamed = { model: "coder", messages, stream_options: { include_usage: true } };
    const done = await client.chat.completions.stream(streamed).finalChatCompletion();
    expect(agent.answers()).toEqual(["allow_once"]);
    expect(done.choices[0].message.content).toContain("The fix is ready.");
    expect(done.usage).toMatchObject({ prompt_tokens: 100, completion_tokens: 20 });
    await expect(
      client.chat.completions.create({ model: "coder", messages: messages.slice(0, 1), temperature: 0 }),
    ).rejects.toThrow("temperature is not supported");
    const housekeeping = await client.chat.completions.create({ model: "coder:no-tools", messages });
    expect([housekeeping.choices[0].message.content, agent.prompts().length]).toEqual(["A title", 1]);
  });
});
