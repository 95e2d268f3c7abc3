import { once } from "node:events";
import { request } from "node:http";
import { Readable, Writable } from "node:stream";
import { json } from "node:stream/consumers";
import { ndJsonStream } from "@agentclientprotocol/sdk";
import { expect, it } from "vitest";
import { WebSocket } from "ws";
import { conversationAt } from "../../../src/cli/conversation.ts";
import { Client } from "../../../src/client/client.ts";
import { Turn } from "../../../src/turn/turn.ts";
import { restarter, restartTool } from "../../support/approvals.ts";
import { ADMIN_TOKEN, type Dutyroom, HOOK_SECRET, startDutyroom } from "../../support/dutyroom.ts";
import { openEditor, socketTo } from "../../support/editor.ts";
import { gate } from "../../support/gate.ts";
import { launch, runProgram } from "../../support/program.ts";
import { echo, recite } from "../../support/scripts.ts";
import { cluster, embedded } from "../../support/stores.ts";

const PNG = Buffer.from("\x89PNG\r\n\x1a\n pixels", "latin1").toString("base64");

const newKey = (room: Dutyroom, role: string, limits = {}) => room.api("/api/keys", { name: role, role, ...limits });

async function nextPermission({ permissions }: Awaited<ReturnType<typeof openEditor>>) {
  await expect.poll(() => permissions.length).toBe(1);
  return permissions.pop();
}

it.each([embedded, cluster])("streams, asks permission and reloads a session in $name mode", async (mode) => {
  const [tool, held] = [restartTool(), gate()];
  const room = await startDutyroom({
    mode,
    toml: tool.toml,
    script(asked) {
      if (asked.lastUserText.includes("recite")) return recite(asked);
      if (!asked.lastUserText.includes("Why")) return restarter(asked);
      if (asked.toolResults.length === 0) return { toolCalls: [{ name: "host_memory" }] };
      return { text: ["Memory ", "is ", "fine."], holdAfterToolCalls: held.opened };
    },
  });
  const editor = await openEditor(socketTo(room));
  expect(editor.hello.agentCapabilities).toMatchObject({ loadSession: true, promptCapabilities: { image: true } });
  await expect
    .poll(() => editor.updates[0]?.availableCommands)
    .toContainEqual(expect.objectContaining({ name: "help" }));
  expect(room.model.requests).toEqual([]);

  const answered = editor.prompt([
    { type: "text", text: "Why does", _meta: { unknown: true } },
    { type: "resource", resource: { uri: "file:///app.log", text: "OOM at noon" } },
    { type: "resource_link", name: "main.go", uri: "file:///main.go" },
    { type: "image", mimeType: "image/png", data: PNG },
  ]);
  await expect.poll(() => editor.text()).toBe("Memory is");
  held.open();
  expect(await answered).toBe("end_turn");
  expect(editor.text()).toBe("Memory is fine.");
  const { toolCallId } = editor.calls()[0];
  expect(editor.calls()).toMatchObject([
    { sessionUpdate: "tool_call", title: "host_memory", status: "in_progress" },
    { sessionUpdate: "tool_call_update", toolCallId, status: "completed" },
  ]);
  expect(room.model.requests[0]?.lastUserText).toMatch(/Why does file:\/\/\/app.log \[main.go\].*OOM at noon/s);
  expect(room.model.requests[0]?.images).toEqual([{ mediaType: "image/png", base64: PNG }]);

  const restarted = editor.prompt("restart api");
  const permission = await nextPermission(editor);
  expect(permission.toolCall).toMatchObject({ toolCallId: editor.calls()[0].toolCallId, rawInput: { name: "api" } });
  expect(tool.runs()).toEqual([]);
  permission.answer({ outcome: "selected", optionId: "approve" });
  expect(await restarted).toBe("end_turn");
  expect(editor.calls().at(-1).status).toBe("completed");
  expect(JSON.stringify(editor.calls().at(-1).content)).toContain("restarted api");
  expect(editor.text()).toMatch(/^Waiting for approval.*\n\nAll is well now/);
  expect(editor.text()).not.toContain("Disregard");

  const asked = room.model.requests.length;
  const again = await openEditor(socketTo(room), editor.sessionId);
  expect(again.text("user")).toMatch(/^Why does.*restart api/);
  expect(again.text()).toMatch(/^Memory is fine.*All is well now/s);
  expect(again.calls().map(({ title }) => title)).toEqual(["host_memory", 'restart {"name":"api"}']);
  expect([room.model.requests.length, tool.runs()]).toEqual([asked, ["api"]]);
  await again.prompt("recite");
  expect(again.text().match(/Why does/g)).toHaveLength(1);

  const stranger = socketTo(room, (await newKey(room, "admin")).key);
  await expect(openEditor(stranger, editor.sessionId)).rejects.toThrow("no session with that id");
});

it("runs nothing that was denied or cancelled, and shows a viewer what an operator decides", async () => {
  const tool = restartTool();
  const room = await startDutyroom({ toml: tool.toml, script: restarter });
  const pending = async () => (await room.api("/api/approvals")).items;
  const editor = await openEditor(socketTo(room));

  const denied = editor.prompt("restart api");
  (await nextPermission(editor)).answer({ outcome: "selected", optionId: "deny" });
  expect(await denied).toBe("end_turn");
  expect([editor.calls().at(-1).status, editor.text().match(/Denied/g)]).toEqual(["failed", ["Denied"]]);

  const cancelled = editor.prompt("restart cache");
  (await nextPermission(editor)).answer({ outcome: "cancelled" });
  expect(await cancelled).toBe("cancelled");
  expect([await pending(), tool.runs(), editor.calls().at(-1).status]).toEqual([[], [], "failed"]);

  const viewer = await openEditor(socketTo(room, (await newKey(room, "viewer")).key));
  const waited = viewer.prompt("restart queue");
  await expect.poll(() => viewer.text()).toContain("waits for an operator");
  await room.api(`/api/approvals/${(await pending())[0].id}/approve`, {});
  expect(await waited).toBe("end_turn");
  expect([viewer.permissions, tool.runs()]).toEqual([[], ["queue"]]);
  expect(viewer.text()).toContain("All is well now");

  void editor.prompt("restart web").catch(() => {});
  await nextPermission(editor);
  editor.connection.close();
  const back = await openEditor(socketTo(room), editor.sessionId);
  const approve = `/approve ${(await pending())[0].id}`;
  expect(back.text()).toContain(approve);
  await back.prompt(approve);
  expect([back.text(), tool.runs()]).toEqual([expect.stringContaining("All is well now"), ["queue", "web"]]);

  const typed = back.prompt("/run restart name=cron");
  (await nextPermission(back)).answer({ outcome: "selected", optionId: "approve" });
  expect([await typed, back.calls().at(-1).status, tool.runs().at(-1)]).toEqual(["end_turn", "completed", "cron"]);
});

it("waits for a second approver, and goes by the request's state whatever the reply says", async () => {
  const tool = restartTool();
  const room = await startDutyroom({ toml: `${tool.toml}[approvals]\ntwo_person = true`, script: restarter });
  const editor = await openEditor(socketTo(room));
  const restarted = editor.prompt("restart api");
  (await nextPermission(editor)).answer({ outcome: "selected", optionId: "approve" });
  await expect.poll(() => editor.text()).toContain("another operator must approve too");

  const { key } = await newKey(room, "operator", { name: "leads (must approve too)" });
  const { id } = (await room.api("/api/approvals")).items[0];
  const second = conversationAt(new Client({ url: room.app.url ?? "", key }), { session: "own" });
  const take = (text: string) =>
    new Turn(second, { text() {}, call() {} }, new AbortController().signal).take({ text });
  expect((await take("/approve none")).text).toContain("No request here");
  expect((await take(`／approve ${id}`)).text).toContain("restarted api");
  expect([await restarted, tool.runs()]).toEqual(["end_turn", ["api"]]);
});

it("never ends a turn as answered when it was not, and stops a run that nobody waits for", async () => {
  const room = await startDutyroom({
    script(asked) {
      if (echo(asked) === "fail") return { status: 401 };
      return echo(asked) === "long" ? { text: "Half", cutOff: true } : { text: "Looking now", cut: "stall" };
    },
  });
  const editor = await openEditor(socketTo(room));
  expect(await editor.prompt("long")).toBe("max_tokens");
  await expect(editor.prompt([{ type: "audio", mimeType: "audio/wav", data: "" }])).rejects.toThrow(
    "cannot hold audio",
  );

  const stalled = editor.prompt("wait");
  await expect.poll(() => editor.text()).toBe("Looking");
  await editor.cancel();
  expect(await stalled).toBe("cancelled");
  expect(editor.text()).toBe("Looking\n\nStopped before I had an answer.");

  const leaving = await openEditor(socketTo(room));
  void leaving.prompt("wait").catch(() => {});
  await expect.poll(() => leaving.text()).toBe("Looking");
  leaving.connection.close();
  await expect.poll(() => room.model.requests.at(-1)?.signal.aborted).toBe(true);

  await expect(editor.prompt("fail")).rejects.toMatchObject({ code: -32603, data: { code: "run_failed" } });
});

it("opens only for a key, holds it to its limits, and leaves other upgrades to HTTP", async () => {
  const room = await startDutyroom({ script: echo });
  async function refusalOf(headers: Record<string, string>, query = "") {
    const socket = new WebSocket(`${room.app.url}/acp${query}`, { headers });
    const [, response] = await once(socket, "unexpected-response");
    return [response.statusCode, (await json(response)).error.code];
  }
  const authorization = `Bearer ${ADMIN_TOKEN}`;
  expect(await refusalOf({})).toEqual([401, "invalid_api_key"]);
  expect(await refusalOf({ authorization, origin: "https://example.com" })).toEqual([403, "foreign_origin"]);
  expect(await refusalOf({ authorization }, "?agent=nobody")).toEqual([404, "no_such_agent"]);
  expect((await room.get("/acp")).status).toBe(426);

  const { id, key } = await newKey(room, "viewer", { requestsPerMinute: 2 });
  const editor = await openEditor(socketTo(room, key));
  await editor.prompt("one");
  await expect.poll(() => editor.prompt("/whoami").catch(String)).toContain("too many requests");
  await fetch(`${room.app.url}/api/keys/${id}`, { method: "DELETE", headers: { authorization } });
  await expect(editor.prompt("two")).rejects.toThrow("unknown or revoked");

  const asJavaSends = { connection: "Upgrade, HTTP2-Settings", upgrade: "h2c", "content-type": "application/json" };
  const headers = { ...asJavaSends, authorization: `Bearer ${HOOK_SECRET}` };
  const message = JSON.stringify({ id: "h2c", chat: "ops", user: "alice", text: "hello" }) + " ".repeat(200_000);
  request(`${room.app.url}/channels/hook`, { method: "POST", headers }, (answer) => answer.resume()).end(message);
  expect((await room.replyTo("h2c")).text).toBe("hello");

  await room.restart();
  await editor.connection.closed;
});

it("serves an editor on stdio, with nothing but the protocol on stdout", async () => {
  const room = await startDutyroom({ script: echo });
  const env = { DUTYROOM_URL: room.app.url ?? "", DUTYROOM_API_KEY: ADMIN_TOKEN };
  const { child, output, exited } = launch(["acp"], env);
  const bytes = Readable.from(child.stdout).map((text) => Buffer.from(text));
  const editor = await openEditor(ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(bytes)));
  expect([await editor.prompt("磁盘 full?"), editor.text()]).toEqual(["end_turn", "磁盘 full?"]);
  child.stdin.end();
  expect(await exited).toMatchObject({ code: 0, stderr: "" });
  for (const line of output.stdout.trimEnd().split("\n")) expect(JSON.parse(line).jsonrpc).toBe("2.0");

  const refused = await runProgram(["acp"], { ...env, DUTYROOM_API_KEY: "wrong" });
  expect(refused).toEqual({ code: 1, stdout: "", stderr: expect.stringContaining("unknown or revoked") });
});
