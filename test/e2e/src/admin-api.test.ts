import { expect, it } from "vitest";
import { keepEvidence } from "../../../core/checks/evidence.ts";
import { RateLimits } from "../../../core/net/rate-limits.ts";
import { post } from "../../../core/outbox/post.ts";
import { transact } from "../../../core/runtime/runtime.ts";
import { DEFAULT_REQUESTS_PER_MINUTE } from "../../../gateway/access/tables.ts";
import { storeCharts } from "../../../ops/diagnosis/findings/chart.ts";
import { alert, startWatch } from "../../support/alerts.ts";
import { ADMIN_TOKEN, startDutyroom } from "../../support/dutyroom.ts";
import { recite } from "../../support/scripts.ts";
import { describeInBothModes } from "../../support/stores.ts";

const keyFor = async (room, role: string, rest = {}) =>
  (await room.api("/api/keys", { name: role, role, ...rest })).key;

const send = (room, method: string, path: string, body?: object) =>
  fetch(room.app.url + path, {
    method,
    headers: { authorization: `Bearer ${ADMIN_TOKEN}`, ...(body && { "content-type": "application/json" }) },
    body: JSON.stringify(body),
  });

/** Every item of a list, fetched two at a time. */
async function everyPage(room, path: string) {
  const items = [];
  for (let cursor = ""; ; ) {
    const page = await room.api(`${path}?limit=2${cursor}`);
    items.push(...page.items);
    if (page.next === null) return items;
    cursor = `&cursor=${encodeURIComponent(page.next)}`;
  }
}

describeInBothModes("the admin API", (mode) => {
  it("leads from a first answer to its replay and cost, and from a test alert to response times", async () => {
    const usage = { inputTokens: 1000, outputTokens: 100 };
    const { room } = await startWatch({
      mode,
      profile: "prices = { input = 1, output = 10 }",
      toml: '[rotas.sre]\npeople = ["alice"]\ntimezone = "UTC"\nstart = "2026-01-05"',
      script: ({ toolResults }) =>
        toolResults.length > 0 ? { text: "All quiet", usage } : { toolCalls: [{ name: "incident_list" }], usage },
    });
    const viewer = await keyFor(room, "viewer");
    expect((await room.api("/api/overview")).setup).toMatchObject({
      hasModel: true,
      hasDataSource: false,
      hasAnswered: false,
      hasHadIncident: false,
    });

    await room.ask("Is 100% of 支付 fine?");
    await room.ask("/whoami", { chat: "other" });
    await room.settle();
    const {
      items: [session, ...others],
    } = await room.api(`/api/sessions?q=${encodeURIComponent("% OF 支付")}`);
    expect([session.title, others]).toEqual(["Is 100% of 支付 fine?", []]);
    const steps = await everyPage(room, `/api/sessions/${session.id}/steps`);
    expect(steps).toEqual(await room.mirror(`/api/sessions/${session.id}/mirror`));
    const modelCall = { type: "model.replied", costUsd: 0.002, durationMs: expect.any(Number) };
    expect(steps.filter(({ type }) => /^(model|tool)\./.test(type))).toMatchObject([
      modelCall,
      { tool: "incident_list", durationMs: expect.any(Number) },
      modelCall,
    ]);
    expect((await room.api(`/api/sessions/${session.id}`)).spent).toMatchObject({ calls: 2, usd: 0.004 });
    for (const part of ["", "/steps", "/mirror"])
      expect((await room.get(`/api/sessions/${session.id}${part}`, viewer)).status).toBe(404);
    expect((await room.api("/api/sessions?q=fine", undefined, viewer)).items).toEqual([]);

    expect((await room.api("/api/usage?by=day&from=2020-01-01")).items).toMatchObject([
      { key: session.createdAt.slice(0, 10), tokens: 2200, meanMs: expect.any(Number), p95Ms: expect.any(Number) },
    ]);
    expect(await room.api("/api/budgets")).toMatchObject({
      all: { usd: 0.004, usdLimit: 200 },
      agents: [{ name: "sre", tokens: 2200 }],
      askers: [{ name: "person:alice", usdLimit: 100 }],
    });

    expect((await room.post("/api/alert-sources/am/test", {}, ADMIN_TOKEN)).status).toBe(202);
    await room.heard(({ kind, text }) => kind === "alert" && text.includes("DutyroomTest"));
    await room.settle();
    expect(await room.api("/api/overview", undefined, viewer)).toMatchObject({
      liveIncidentCount: 1,
      liveIncidents: [{ id: 1, severity: "warning" }],
      onCall: [{ rota: "sre", person: "alice" }],
      channels: [{ id: "hook", state: "ok" }],
      setup: { hasAnswered: true, hasHadIncident: true },
      waitingApprovals: null,
      spentToday: null,
    });
    room.clock.advance("10m");
    const { timeToAcknowledgeSeconds } = await room.api("/api/incidents/1/acknowledge", {});
    const figures = {
      incidents: 1,
      acknowledged: { count: 1, medianSeconds: timeToAcknowledgeSeconds },
      resolved: { count: 0, medianSeconds: null },
    };
    expect(await room.api("/api/response-times?by=severity")).toMatchObject({
      overall: figures,
      items: [{ key: "warning", ...figures }],
    });
    expect((await room.api("/api/response-times")).items).toMatchObject([figures]);
  });
});

it("filters incidents, and shows one's findings, chart, evidence and chats to a viewer", async () => {
  const { room, firing } = await startWatch();
  await firing(alert("DiskFull"));
  await firing(alert("SlowShop"));
  const viewer = await keyFor(room, "viewer");
  const list = async (path: string) => (await room.api(path, undefined, viewer)).items;
  const [disk, ...rest] = await list("/api/incidents?q=diskf");
  expect([disk.id, rest]).toEqual([1, []]);
  expect(await list("/api/incidents?to=2020-01-01")).toEqual([]);
  expect(await list("/api/incidents?from=2020-01-01")).toHaveLength(2);

  await transact(room.app.runtime, async (tx) => {
    const found = ["df", "du", "ls"].map((query) => ({ tool: "disk", found: { text: "full", query } }));
    await keepEvidence(tx, { id: disk.sessionId, parentId: null }, found);
    const image = (await storeCharts(tx, [{ language: "en", png: Buffer.from("png"), alt: "Disk" }])).get("en");
    const to = ["ops", "dev"].map((chat) => ({ channel: "hook", chat }));
    await post(tx, { to, kind: "findings", say: { text: "Logs filled it [E1]", image }, sessionId: disk.sessionId });
  });
  const findings = await list("/api/incidents/1/findings");
  expect(findings).toMatchObject([{ text: "Logs filled it [E1]", chart: { alt: "Disk" } }]);
  expect(await (await room.get(findings[0].chart.url, viewer)).text()).toBe("png");
  const { sessionId: elsewhere } = await room.api("/api/incidents/2");
  expect((await room.get(findings[0].chart.url.replace(disk.sessionId, elsewhere), viewer)).status).toBe(404);
  expect((await everyPage(room, "/api/incidents/1/evidence")).map(({ query }) => query)).toEqual(["df", "du", "ls"]);
  expect(await list("/api/incidents/1/chats")).toEqual([{ channel: "hook", chat: "ops" }]);
  expect(await list("/api/sources")).toMatchObject([{ id: "am", kind: "alerts", intakeUrl: "/alerts/am" }]);

  const tool = (await list("/api/tools")).find(({ name }) => name === "incident_act");
  expect(tool).toMatchObject({ effect: "write", parameters: { required: ["id", "action"] } });
  const call = (name: string, args: object) => room.api(`/api/tools/${name}/call`, { args }, viewer);
  expect((await call("incident_read", { id: 2 })).evidence.text).toContain("SlowShop");
  expect((await call("incident_read", {})).error.code).toBe("invalid_arguments");
  expect((await call("incident_raed", {})).error.message).toContain("incident_read");
  expect((await call("incident_act", { id: 1, action: "resolve" })).status).toBe("waiting");
  expect(await room.api("/api/overview")).toMatchObject({ waitingApprovals: 1, liveIncidentCount: 2 });
  await room.api(`/api/approvals/${(await room.api("/api/approvals")).items[0].id}/approve`, {});
  await expect.poll(async () => (await room.api("/api/incidents/1")).status).toBe("resolved");
});

it("pairs and unpairs chats, and tells them", async () => {
  const room = await startDutyroom({ script: recite, toml: '[rooms.fixed]\nchats = ["hook:r1", "hook:r2"]' });
  const pair = (host: string, guest: string, channel = "hook") =>
    send(room, "POST", "/api/pairings", { host: { channel: "hook", chat: host }, guest: { channel, chat: guest } });
  const unpair = async (chat: string) =>
    (await send(room, "DELETE", `/api/pairings/hook/${encodeURIComponent(chat)}`)).status;
  const paired = async () =>
    (await everyPage(room, "/api/pairings")).map(({ chats }) => chats.map(({ chat }) => chat).sort()).sort();
  for (const chat of ["a", "@alice"]) await room.ask("before", { chat });

  expect((await pair("a", "b/=")).status).toBe(201);
  await pair("@alice", "c");
  await pair("r1", "d");
  expect(await paired()).toEqual([
    ["@alice", "c"],
    ["a", "b/="],
    ["d", "r1", "r2"],
  ]);
  for (const told of ["a", "b/="]) await room.heard(({ chat, text }) => chat === told && text.includes("paired this"));
  expect((await room.ask("shared", { chat: "b/=" })).text).toBe("before, shared");
  expect((await room.ask("fresh", { chat: "c" })).text).toBe("fresh");
  expect([(await pair("a", "a")).status, (await pair("a", "b", "api")).status]).toEqual([400, 404]);

  expect([await unpair("b/="), await unpair("b/="), await unpair("d"), await unpair("r1")]).toEqual([
    204, 404, 204, 409,
  ]);
  await room.heard(({ chat, text }) => chat === "b/=" && text.includes("unpaired this chat"));
  expect(await paired()).toEqual([["@alice", "c"]]);
  expect((await room.ask("alone", { chat: "b/=" })).text).toBe("alone");
  await expect.poll(async () => (await room.api("/api/audit?q=chat.unpaired")).items).toHaveLength(2);
});

it("links and unlinks accounts, and tells their owner", async () => {
  const room = await startDutyroom();
  const link = async (user: string, linkedTo: string) =>
    (await send(room, "PUT", `/api/links/hook/${user}`, { linkedTo })).status;
  const unlink = async (user: string) => (await send(room, "DELETE", `/api/links/hook/${user}`)).status;
  const whoIs = async (user: string) => (await room.ask("/whoami", { user })).text;
  await send(room, "PUT", "/api/accounts/hook/guest", { role: "viewer" });
  await send(room, "PUT", "/api/accounts/hook/banned", { role: "none" });
  await whoIs("phone");

  expect([await link("phone", "person:alice"), await link("tablet", "hook:phone")]).toEqual([200, 200]);
  await link("watch", "hook:guest");
  expect(await everyPage(room, "/api/links")).toEqual([
    { channel: "hook", user: "phone", linkedTo: "person:alice" },
    { channel: "hook", user: "tablet", linkedTo: "person:alice" },
    { channel: "hook", user: "watch", linkedTo: "hook:guest" },
  ]);
  expect(await whoIs("tablet")).toContain("You are alice, with the operator role");
  expect((await room.api("/api/access-requests")).items).toEqual([]);
  await room.heard(({ chat, text }) => chat === "@alice" && text.includes("`hook:phone` is now linked"));

  for (const [user, to, status] of [
    ["vera", "person:alice", 409],
    ["banned", "person:alice", 409],
    ["guest", "hook:watch", 409],
    ["new", "hook:stranger", 409],
    ["new", "person:nobody", 404],
    ["new", "key:1", 404],
    ["new", "alice", 400],
  ] as const) {
    expect(await link(user, to), `${user} to ${to}`).toBe(status);
  }
  expect([await unlink("tablet"), await unlink("tablet")]).toEqual([204, 404]);
  expect(await whoIs("tablet")).toContain("do not have access");
  await expect.poll(async () => (await room.api("/api/audit?q=linked")).items).toHaveLength(4);
});

it("grants and dismisses requests for access, and tries a channel", async () => {
  const room = await startDutyroom();
  for (const user of ["x:1", "y", "z"]) await room.ask("hello", { user, chat: `@${user}` });
  const waiting = async () => (await everyPage(room, "/api/access-requests")).map(({ user }) => user);
  expect(await waiting()).toEqual(["x:1", "y", "z"]);

  expect((await send(room, "PUT", "/api/accounts/hook/y", { role: "operator" })).status).toBe(200);
  await room.heard(({ chat, text }) => chat === "@y" && text.includes("operator role"));
  expect((await send(room, "DELETE", "/api/access-requests/hook/z")).status).toBe(204);
  expect(await waiting()).toEqual(["x:1"]);
  expect(await everyPage(room, "/api/accounts")).toEqual([
    { channel: "hook", user: "y", role: "operator", linkedTo: null },
  ]);
  expect((await send(room, "PUT", "/api/accounts/hook/vera", { role: "admin" })).status).toBe(409);
  expect((await send(room, "PUT", "/api/accounts/nowhere/y", { role: "admin" })).status).toBe(404);
  expect((await room.api("/api/people")).items).toContainEqual({
    name: "vera",
    role: "viewer",
    accounts: [{ channel: "hook", user: "vera" }],
  });
  expect((await room.api("/api/agents")).items).toMatchObject([{ name: "sre", isDefault: true, models: [] }]);

  const { id } = await room.api("/api/channels/hook/test", { chat: "new" });
  await room.heard((body) => body.id === id && body.chat === "new");
  await expect.poll(async () => (await room.api(`/api/deliveries/${id}`)).state).toBe("sent");
  const actions = (await room.api("/api/audit")).items.map(({ action }) => action);
  expect(actions).toEqual(expect.arrayContaining(["role.granted", "access.dismissed", "channel.tested"]));
});

it("holds a key to its rate and its expiry", async () => {
  const room = await startDutyroom();
  const expiresAt = new Date(Date.now() + 3_600_000).toISOString();
  const [key, other] = [
    await keyFor(room, "viewer", { expiresAt, requestsPerMinute: 1 }),
    await keyFor(room, "operator"),
  ];
  await keyFor(room, "admin");
  expect(await room.api("/api/me", undefined, key)).toMatchObject({ role: "viewer", expiresAt, requestsPerMinute: 1 });
  const refused = await room.get("/api/me", key);
  expect([refused.status, (await refused.json()).error.type]).toEqual([429, "rate_limit_error"]);
  expect((await room.get("/api/me", other)).status).toBe(200);
  room.clock.advance(`${refused.headers.get("retry-after")}s`);
  expect((await room.get("/api/me", key)).status).toBe(200);

  room.clock.advance("1h");
  expect((await room.get("/api/me", key)).status).toBe(401);
  expect((await room.post("/api/keys", { name: "late", role: "viewer", expiresAt }, ADMIN_TOKEN)).status).toBe(400);
  expect((await everyPage(room, "/api/keys")).map(({ name }) => name).sort()).toEqual(["admin", "operator", "viewer"]);
  expect((await room.api("/api/audit/verify")).ok).toBe(true);
});

it("admits a burst of thousands of requests by default, and no more than a minute's worth", () => {
  const limits = new RateLimits({ now: () => new Date(0) });
  const waits = Array.from({ length: 20_000 }, () => limits.take("key", DEFAULT_REQUESTS_PER_MINUTE));
  expect(waits.indexOf(1)).toBe(12_000);
});
