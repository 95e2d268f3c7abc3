import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { expect, it } from "vitest";
import { WebSocket } from "ws";
import { channelKeys } from "../../../core/chat/channel-settings.ts";
import { openConnection } from "../../../gateway/connections/connection.ts";
import { ALERT_SECRET, alert, alertmanagerBody, alertSourceToml, fire } from "../../support/alerts.ts";
import { ADMIN_TOKEN, HOOK_SECRET, startDutyroom, testClock } from "../../support/dutyroom.ts";
import { echo } from "../../support/scripts.ts";

const nested = (levels: number) => `${"[".repeat(levels)}${"]".repeat(levels)}`;
const withField = (body: object, json: string) => JSON.stringify({ ...body, extra: "?" }).replace('"?"', json);
const message = (user = "alice") => ({ id: randomUUID(), chat: "ops", user, text: "/whoami" });
const refusalOf = async (response: Response) => `${response.status} ${(await response.json()).error?.message}`;

it("refuses what is too deep or too large on every way in, and carries on", async () => {
  const room = await startDutyroom({
    script: echo,
    server: "max_body_bytes = 100000\nmax_alert_body_bytes = 200000",
    toml: `${alertSourceToml(["hook:ops"], "investigate = false")}
      [change_sources.ci]\ntype = "generic"\nsecret = "${ALERT_SECRET}"
      [delivery]\nmax_attachment_bytes = 600000`,
  });
  const chat = (...messages: object[]) => ({ model: "sre", messages: [...messages, { role: "user", content: "hi" }] });
  const waysIn = [
    ["/channels/hook", message(), HOOK_SECRET],
    ["/alerts/am", alertmanagerBody(alert("DiskFull")), ALERT_SECRET],
    ["/changes/ci", { service: "checkout", version: "2" }, ALERT_SECRET],
    ["/api/messages", { text: "hi" }, ADMIN_TOKEN],
    ["/v1/chat/completions", chat(), ADMIN_TOKEN],
  ] as const;
  for (const [path, body, key] of [
    ...waysIn,
    ["/mcp", { jsonrpc: "2.0", id: 1, method: "ping" }, ADMIN_TOKEN] as const,
  ]) {
    for (const levels of [100, 40_000]) {
      const answer = await room.post(path, withField(body, nested(levels)), key);
      expect(await refusalOf(answer), path).toMatch(/^400 .*nested more than 100 levels/);
    }
    const large = await room.post(path, { ...body, extra: "x".repeat(900_001) }, key);
    expect(await refusalOf(large), path).toMatch(/^413 .*raise max_\w*body_bytes/);
  }
  for (const [path, body, key] of waysIn)
    expect((await room.post(path, withField(body, nested(99)), key)).ok, path).toBe(true);

  const upload = (bytes: number) => ({
    text: "see",
    attachments: [{ name: "app.log", base64: btoa("x\n".repeat(bytes / 2)) }],
  });
  expect((await room.post("/api/messages", upload(600_000), ADMIN_TOKEN)).status).toBe(200);
  expect(await refusalOf(await room.post("/api/messages", upload(600_002), ADMIN_TOKEN))).toMatch(
    /^413 app.log is over 600000/,
  );

  // JSON inside a string passes the body's own check.
  const call = { id: "c", type: "function", function: { name: "f", arguments: `{"a":${nested(40_000)}}` } };
  const replayed = chat({ role: "assistant", tool_calls: [call] }, { role: "tool", tool_call_id: "c", content: "" });
  expect((await room.post("/v1/chat/completions", replayed, ADMIN_TOKEN)).status).toBe(200);

  const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
  const socket = new WebSocket(`${room.app.url.replace("http", "ws")}/acp`, { headers });
  await once(socket, "open");
  socket.send(withField({ jsonrpc: "2.0", id: 1, method: "initialize" }, nested(40_000)));
  expect((await once(socket, "close")).join()).toMatch(/^1009,.*nested more than 100 levels/);

  await room.heard(({ kind }) => kind === "alert");
  await room.settle();
  expect(room.logs.filter(({ level }) => level === "error")).toEqual([]);
});

it("holds each sender to a rate and says so once, while others and alerts go on", async () => {
  // It stands still, so that no room comes back between two messages.
  const clock = testClock();
  let nowMs = Date.now();
  clock.now = () => new Date(nowMs);
  const room = await startDutyroom({
    clock,
    hook: "messages_per_minute = 2",
    toml: alertSourceToml(["hook:ops"], "investigate = false"),
  });
  const send = (body = message()) => room.post("/channels/hook", body, HOOK_SECRET);
  const warnings = () => room.seenIn("ops").filter(({ text }) => text.includes("messages a minute"));

  const third = message();
  const answers = [await send(), await send(), await send(third), await send(), await send(message("bob"))];
  expect(answers.map(({ status }) => status)).toEqual([202, 202, 429, 429, 202]);
  expect(answers[2].headers.get("retry-after")).toBe("30");
  expect(await refusalOf(answers[2])).toContain("raise messages_per_minute under [channels.hook]");
  for (const name of ["A", "B", "C", "D"]) await fire(room, alert(name));
  await room.settle();
  expect([warnings().length, (await room.api("/api/incidents")).items.length]).toEqual([1, 4]);

  nowMs += 60_000;
  expect([await send(third), await send(), await send()].map(({ status }) => status)).toEqual([202, 202, 429]);
  await room.settle();
  expect(warnings()).toHaveLength(2);

  // A platform cannot be told to wait, so its excess is acknowledged and skipped.
  let [host, taken] = [undefined, 0];
  const settings = { capabilities: {}, messages_per_minute: channelKeys.messages_per_minute.parse(undefined) };
  const open = async (given) => {
    host = given;
    return { capabilities: {} };
  };
  await openConnection(room.app.runtime, { id: "hook", settings, open }, async () => taken++);
  for (let sent = 0; sent < 13_000; sent++) await host.receive({ ...message(), addressed: true });
  await room.settle();
  expect([taken, warnings().length]).toEqual([12_000, 3]);
});
