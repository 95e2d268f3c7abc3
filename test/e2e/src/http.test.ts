import { describe, expect, it } from "vitest";
import { ALERT_SECRET, alert, alertmanagerBody, alertSourceToml } from "../../support/alerts.ts";
import { ADMIN_TOKEN, HOOK_SECRET, startDutyroom } from "../../support/dutyroom.ts";

describe("bad requests", () => {
  it("are each refused with a true status and a remedy, and the server carries on", async () => {
    const room = await startDutyroom({ script: () => "fine", toml: alertSourceToml(["hook:ops"]) });
    const message = { id: "1", chat: "ops", user: "alice", text: "hi" };
    const cases = [
      ["/channels/hook", message, "wrong", 401, /secret/i],
      ["/channels/hook", '{"id":', HOOK_SECRET, 400, /JSON/],
      ["/channels/hook", "[".repeat(200_000), HOOK_SECRET, 400, /JSON/],
      ["/channels/hook", { ...message, chat: undefined }, HOOK_SECRET, 400, /chat/],
      ["/channels/hook", { ...message, text: "x".repeat(1_100_000) }, HOOK_SECRET, 413, /max_body_bytes/],
      ["/channels/nope", message, HOOK_SECRET, 404, /nope/],
      ["/alerts/am", alertmanagerBody(alert("A")), "wrong", 401, /Bearer token, a Basic password or/],
      ["/alerts/am", { alerts: "none" }, ALERT_SECRET, 400, /not what a source of type alertmanager sends.*alerts/],
      ["/alerts/constructor", {}, ALERT_SECRET, 404, /alert_sources/],
      ["/api/keys", "{", ADMIN_TOKEN, 400, /JSON/],
      ["/api/keys", { name: "x", role: "boss" }, ADMIN_TOKEN, 400, /role.*viewer/],
      ["/api/%zz", {}, ADMIN_TOKEN, 400, /url/i],
      ["/api/nothing", {}, ADMIN_TOKEN, 404, /no route/],
    ];
    for (const [path, body, key, status, says] of cases) {
      const response = await room.post(path, body, key);
      const error = { message: expect.stringMatching(says), type: expect.any(String), code: expect.any(String) };
      expect([path, response.status, await response.json()]).toEqual([path, status, { error }]);
    }
    expect((await room.ask("still there?")).text).toBe("fine");
    await room.settle();
    const texts = room.receiver.received.map(({ text }) => text).sort();
    expect(texts).toEqual([expect.stringContaining("Could not use 1 delivery from am"), "fine"]);
  });
});

describe("an alert source", () => {
  it("takes its secret as a Basic password or in the URL, and any content type", async () => {
    const room = await startDutyroom({ toml: alertSourceToml([]) });
    const send = (name, query, headers = {}) =>
      fetch(`${room.app.url}/alerts/am${query}`, {
        method: "POST",
        headers,
        body: JSON.stringify(alertmanagerBody(alert(name, { odd: "\u0000\ud83d" }))),
      });
    await send("ByUrl", `?token=${ALERT_SECRET}`);
    await send("ByBasic", "", { authorization: `Basic ${btoa(`am:${ALERT_SECRET}`)}` });
    await room.settle();
    const first = await room.api("/api/incidents?limit=1");
    const second = await room.api(`/api/incidents?limit=5&cursor=${first.next}`);
    expect([...first.items, ...second.items].map(({ title }) => title.split(":")[0])).toEqual(["ByBasic", "ByUrl"]);
    expect(second.next).toBeNull();
  });
});

describe("API keys", () => {
  it("carry a role, see only their own conversations, and stop working when revoked", async () => {
    const room = await startDutyroom({ script: ({ turns }) => `${turns.length} turns` });
    const { id, key } = await room.api("/api/keys", { name: "bot", role: "viewer" });
    await room.ask("in the chat");
    const admins = await room.api("/api/messages", { text: "mine" });
    const own = await room.api("/api/messages", { text: "hello" }, key);
    expect(own).toMatchObject({ kind: "answer", text: "1 turns" });

    expect((await room.api("/api/sessions", undefined, key)).items).toMatchObject([{ id: own.sessionId }]);
    expect((await room.api("/api/sessions")).items).toHaveLength(3);
    expect(await (await room.get(`/api/sessions/${own.sessionId}/mirror`, key)).text()).toContain('"text":"hello"');
    expect((await room.get(`/api/sessions/${admins.sessionId}/mirror`, key)).status).toBe(404);
    expect((await room.post("/api/keys", { name: "up", role: "admin" }, key)).status).toBe(403);
    expect(JSON.stringify(await room.api("/api/keys"))).not.toContain(key);

    await fetch(`${room.app.url}/api/keys/${id}`, {
      method: "DELETE",
      headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
    });
    expect((await room.get("/api/incidents", key)).status).toBe(401);
    expect((await fetch(`${room.app.url}/api/incidents`)).status).toBe(401);
  });
});

describe("a missing secret variable", () => {
  it("disables only its own channel or profile, and says so in the log and in /status", async () => {
    const room = await startDutyroom({
      script: () => "from main",
      toml: `[channels.other]\ntype = "webhook"\nsecret_env = "OTHER_SECRET"\nreply_url = "http://127.0.0.1:9/"
        [profiles.spare]\nprovider = "deepseek"\napi_key_env = "SPARE_KEY"
        [agents.sre]\nprofile = "spare"\nfallback_profiles = ["main"]
        [rooms.both]\nchats = ["hook:ops", "other:ops"]`,
    });
    expect((await room.ask("hi")).text).toBe("from main");
    expect((await room.ask("/status")).text).toMatch(
      /OTHER_SECRET.*SPARE_KEY.*Channel other \(webhook\): not running, 2 to send/s,
    );
    expect(room.logs.filter(({ level }) => level === "error")).toHaveLength(2);
  });
});
