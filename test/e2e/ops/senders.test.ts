import { createHmac, generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { describe, expect, it } from "vitest";
import { parse as parseYaml } from "yaml";
import { fromPackageRoot } from "../../../core/db/package-root.ts";
import { recentChangesTool } from "../../../ops/changes/tool.ts";
import { alert, alertmanagerBody, ALERT_SECRET as SECRET } from "../../support/alerts.ts";
import { tidyAfterTest } from "../../support/cleanup.ts";
import { startDutyroom } from "../../support/dutyroom.ts";

const source = (type, keys = "") =>
  `[alert_sources.${type}]\ntype = "${type}"\nsecret = "${SECRET}"\ndeliver_to = ["hook:ops"]\n${keys}\n`;
const bearer = { authorization: `Bearer ${SECRET}` };
const hmac = (text) => createHmac("sha256", SECRET).update(text).digest("hex");

async function start(toml) {
  const room = await startDutyroom({ toml });
  const send = (path, body, headers = {}) =>
    fetch(room.app.url + path, {
      method: "POST",
      headers,
      body: typeof body === "string" ? body : JSON.stringify(body),
    });
  const status = async (path, body, headers = {}) => (await send(path, body, headers)).status;
  const hears = (words) => room.heard((body) => JSON.stringify(body).includes(words));
  return { room, send, status, hears };
}

describe("an edit in Zabbix", () => {
  const [AVERAGE, DISASTER] = ["3", "5"];
  async function startZabbix() {
    const { room, status } = await start(source("zabbix", "investigate = false"));
    const problem = { event_id: "9", trigger_id: "7", host: "db1", event_name: "Disk", event_value: "1" };
    async function send(fields) {
      expect(await status("/alerts/zabbix", { ...problem, acknowledged: "No", ...fields }, bearer)).toBe(200);
      await room.settle();
      return (await room.api("/api/incidents")).items.map(({ severity, status }) => `${severity} ${status}`);
    }
    const pages = () => room.seenIn("ops").filter(({ kind }) => kind === "alert").length;
    return { send, pages, edit: (fields) => send({ is_update: "1", ...fields }) };
  }

  it.each(["No", "Yes"])("pages when it raises the severity of a problem, acknowledged: %s", async (acknowledged) => {
    const { send, edit, pages } = await startZabbix();
    await send({ severity: AVERAGE });
    await edit({ severity: AVERAGE, acknowledged });
    const before = pages();
    expect(await edit({ severity: DISASTER, acknowledged })).toEqual(["critical open"]);
    expect(pages()).toBeGreaterThan(before);
  });

  it("lowers the severity and acknowledges at once", async () => {
    const { send, edit } = await startZabbix();
    await send({ severity: DISASTER });
    expect(await edit({ severity: AVERAGE, acknowledged: "Yes" })).toEqual(["warning acknowledged"]);
    expect(await send({ severity: AVERAGE, event_value: "0" })).toEqual(["warning resolved"]);
  });

  it("is not taken for a new one when the problem that it raised recovers", async () => {
    const { send, edit } = await startZabbix();
    await send({ severity: AVERAGE });
    await send({ severity: AVERAGE, event_id: "10", host: "db2" });
    expect(await edit({ severity: DISASTER })).toEqual(["critical open"]);
    expect(await send({ severity: DISASTER, event_value: "0" })).toEqual(["critical open"]);
  });

  it("says nothing of a comment, and neither opens nor reopens anything", async () => {
    const { send, edit, pages } = await startZabbix();
    expect(await edit({ severity: DISASTER })).toEqual([]);
    await send({ severity: AVERAGE });
    expect(await edit({ severity: AVERAGE })).toEqual(["warning open"]);
    await send({ severity: AVERAGE, event_value: "0" });
    expect(await edit({ severity: DISASTER })).toEqual(["warning resolved"]);
    expect(pages()).toBe(1);
  });
});

describe("an alert source", () => {
  it("takes Nightingale's callback with the secret pasted into its address", async () => {
    const secret = "bW9yZQ+c2VjcmV0/dGhhbg==";
    const { room, status, hears } = await start(source("nightingale").replace(SECRET, secret));
    const events = [{ hash: "a1", rule_name: "Disk is full", severity: 1, is_recovered: false }];
    expect(await status("/alerts/nightingale?token=wrong", events)).toBe(401);
    expect(await status(`/alerts/nightingale?token=${secret}`, events)).toBe(200);
    await hears("Disk is full");
    expect(JSON.stringify([room.logs, await room.api("/api/alert-deliveries?state=handled")])).not.toContain(
      "c2VjcmV0",
    );
  });

  it("passes by its signature, and is refused for a wrong or old one even beside the secret", async () => {
    const { room, status, hears } = await start(
      source("grafana", 'timestamp_header = "X-Time"') + source("sentry") + source("generic"),
    );
    const body = JSON.stringify(alertmanagerBody(alert("TestAlert", { instance: "Grafana" })));
    const signedAt = (time) => ({ "x-time": `${time}`, "x-grafana-alerting-signature": hmac(`${time}:${body}`) });
    const now = Math.floor(Date.now() / 1000);
    expect(await status("/alerts/grafana", body)).toBe(401);
    expect(await status("/alerts/grafana", `${body} `, { ...signedAt(now), ...bearer })).toBe(401);
    expect(await status("/alerts/grafana", body, signedAt(now - 600))).toBe(401);
    expect(await status("/alerts/grafana", body, signedAt(now))).toBe(200);
    await room.settle();
    expect(room.seenIn("ops")).toMatchObject([{ kind: "notice", text: expect.stringContaining("is connected") }]);

    const hook = JSON.stringify({ action: "created", data: { issue: { id: 1, title: "Oops" } } });
    const signed = { "sentry-hook-resource": "issue", "sentry-hook-signature": hmac(hook) };
    expect(await status("/alerts/sentry", `${hook} `, signed)).toBe(401);
    expect(await status("/alerts/sentry", hook, signed)).toBe(200);
    await hears("Oops");

    const own = JSON.stringify({ name: "QueueStuck" });
    const hubSigned = { "x-hub-signature-256": `sha256=${hmac(own)}` };
    expect(await status("/alerts/generic", own)).toBe(401);
    expect(await status("/alerts/generic", `${own} `, { ...hubSigned, ...bearer })).toBe(401);
    expect(await status("/alerts/generic", own, hubSigned)).toBe(200);
    await hears("QueueStuck");
  });

  it("serves a PagerDuty client from trigger to resolve", async () => {
    const { room, send, status, hears } = await start(source("pagerduty"));
    const path = "/alerts/pagerduty/v2/enqueue";
    const trigger = {
      routing_key: SECRET,
      event_action: "trigger",
      payload: { summary: "Disk", severity: "critical" },
    };
    expect(await status(path, { ...trigger, routing_key: "wrong" })).toBe(401);
    const response = await send(path, trigger);
    const { dedup_key } = await response.json();
    expect(response.status).toBe(202);
    await hears("Disk");
    expect(await status(path, { routing_key: SECRET, event_action: "acknowledge", dedup_key })).toBe(202);
    await room.heard((body) => /acknowledged/i.test(body.text + JSON.stringify(body.card)));
    expect(await status(path, { routing_key: SECRET, event_action: "resolve", dedup_key })).toBe(202);
    await room.heard(({ kind }) => kind === "recovery");
  });

  it("keeps what it cannot read, without credentials, and tells admins once an hour", async () => {
    const { room, send, status, hears } = await start(source("generic") + source("pagerduty"));
    const notices = () => room.receiver.received.filter(({ text }) => /Could not use .* generic/.test(text));
    const response = await send(
      "/alerts/generic",
      [{ name: "Before" }, { what: "nameless" }, { name: "After" }],
      bearer,
    );
    expect(await response.json()).toMatchObject({ stored: 2, unreadable: 1 });
    await Promise.all([hears("Before"), hears("After"), hears("Could not use 1 delivery")]);
    expect(await status("/alerts/generic", "<xml/>", bearer)).toBe(400);
    expect(await status("/alerts/generic", "", bearer)).toBe(400);
    for (const body of [
      '{"routing_key":"R0UTING"}',
      '{"routing_key":"R0UTING",',
      '{"routing_key": R0UTING}',
      "routing_key=R0UTING",
    ]) {
      expect(await status("/alerts/pagerduty", body, bearer)).toBe(400);
    }
    const { items } = await room.api("/api/alert-deliveries?state=unreadable");
    expect(items).toHaveLength(7);
    expect(items.at(-1)).toMatchObject({
      content: '{"what":"nameless"}',
      error: expect.stringContaining("fields.name"),
    });
    expect(JSON.stringify([items, room.logs])).not.toContain("R0UTING");

    await room.restart();
    await room.settle();
    expect(notices()).toHaveLength(1);
    for (const wait of ["61m", "2h"]) {
      room.clock.advance(wait);
      await room.settle();
      expect(notices().slice(1)).toMatchObject([{ text: expect.stringContaining("2 deliveries") }]);
    }
  });
});

it("takes CloudWatch alarms only from listed topics, as signed by SNS", async () => {
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const fetched = [];
  let answer = 500;
  const sns = createServer((request, response) => {
    fetched.push(request.url);
    response.writeHead(answer).end(publicKey.export({ type: "spki", format: "pem" }));
  }).listen(0, "127.0.0.1");
  await once(sns, "listening");
  tidyAfterTest(async () => void sns.close());
  const origin = `http://127.0.0.1:${sns.address().port}`;
  const TopicArn = "arn:aws:sns:eu-west-1:1:alarms";
  const { room, status, hears } = await start(
    source("cloudwatch", `topics = ["${TopicArn}"]\ntrusted_base = "${origin}/sns"`),
  );

  function signed(fields, SignatureVersion = "2") {
    const message = { Type: "Notification", MessageId: "1", Timestamp: "2026-01-01T00:00:00Z", TopicArn, ...fields };
    const text = Object.keys(message)
      .sort()
      .map((name) => `${name}\n${message[name]}\n`)
      .join("");
    const Signature = sign(SignatureVersion === "1" ? "sha1" : "sha256", Buffer.from(text), privateKey).toString(
      "base64",
    );
    return { ...message, Signature, SignatureVersion, SigningCertURL: `${origin}/sns/cert.pem` };
  }
  const alarm = (AlarmName) => ({
    Message: JSON.stringify({ AlarmName, AlarmArn: AlarmName, NewStateValue: "ALARM" }),
  });
  const confirmation = (SubscribeURL) =>
    signed({ Type: "SubscriptionConfirmation", Message: "Hi", Token: "T0KEN", SubscribeURL });
  const post = (body, headers = {}) => status("/alerts/cloudwatch", body, headers);

  expect(await post(signed({ ...alarm("A"), TopicArn: `${TopicArn}2` }), bearer)).toBe(401);
  expect(await post({ ...signed(alarm("A")), SigningCertURL: `${origin}/sns/../cert.pem` })).toBe(401);
  expect(await post({ ...signed(alarm("A")), Signature: undefined })).toBe(401);
  expect(fetched).toEqual([]);
  expect(await post(signed(alarm("A")))).toBe(503);
  answer = 200;
  expect(await post({ ...signed(alarm("A")), ...alarm("Altered") }, bearer)).toBe(401);
  expect(await post(signed({ ...alarm("First"), Subject: "ALARM" }, "1"))).toBe(200);
  expect(await post(signed(alarm("Second")))).toBe(200);
  expect(await post(confirmation(`${origin}/elsewhere?Token=T0KEN`))).toBe(400);
  answer = 503;
  expect(await post(confirmation(`${origin}/sns/confirm`))).toBe(503);
  answer = 200;
  expect(await post(confirmation(`${origin}/sns/confirm`))).toBe(200);
  expect(fetched).toEqual(["/sns/cert.pem", "/sns/cert.pem", "/sns/confirm", "/sns/confirm"]);
  await Promise.all([hears("First"), hears("Second"), hears("is connected")]);
  const { items } = await room.api("/api/alert-deliveries");
  expect(items).toMatchObject([
    { error: "SubscribeURL is not of SNS.", content: expect.not.stringContaining("T0KEN") },
  ]);
});

it("records each change once, from every kind of source, for the API and the agent", async () => {
  const tables = ["github", "gitlab", "argocd", "generic"].map(
    (type) => `[change_sources.${type}]\ntype = "${type}"\nsecret = "${SECRET}"`,
  );
  const { room, status } = await start(tables.join("\n"));
  const day = (n) => `2020-01-0${n}T00:00:00.000Z`;

  const github = (event, sent, signature?) => {
    const body = `payload=${encodeURIComponent(JSON.stringify({ repository: { name: "shop" }, sender: { login: "ann" }, ...sent }))}`;
    return status("/changes/github", body, {
      "x-github-event": event,
      "x-hub-signature-256": `sha256=${signature ?? hmac(body)}`,
    });
  };
  const deployed = {
    deployment: { sha: "abc", environment: "prod" },
    deployment_status: { id: 1, state: "success", created_at: day(1) },
  };
  const release = { id: 2, tag_name: "v2", published_at: day(2) };
  expect(await github("deployment_status", deployed, "00")).toBe(401);
  for (const event of ["ping", "deployment_status", "deployment_status"])
    expect(await github(event, deployed)).toBe(200);
  for (const action of ["created", "published"]) expect(await github("release", { action, release })).toBe(200);

  const gitlab = (body, token = SECRET) => status("/changes/gitlab", body, { "x-gitlab-token": token });
  const project = { path_with_namespace: "team/pay" };
  const variables = [{ key: "DB", value: "V4RIABLE" }];
  const pipeline = {
    object_kind: "pipeline",
    project,
    object_attributes: { id: 4, sha: "def", finished_at: "2020-01-04 00:00:00 UTC", variables },
    builds: [
      { status: "success", environment: null },
      { status: "failed", environment: { name: "prod" } },
    ],
  };
  const deployment = {
    object_kind: "deployment",
    project,
    deployment_id: 3,
    status: "running",
    status_changed_at: "2020-01-03 02:00:00 +0200",
  };
  expect(await gitlab(pipeline, "wrong")).toBe(401);
  for (const body of [pipeline, deployment, { object_kind: "push" }]) expect(await gitlab(body)).toBe(200);
  for (const body of [{ ...pipeline, builds: 1 }, JSON.stringify(pipeline).slice(0, -5)])
    expect(await gitlab(body)).toBe(400);

  const { data } = parseYaml(readFileSync(fromPackageRoot("examples/alerts/argocd-notifications.yaml"), "utf8"));
  const operationState = { phase: "Succeeded", finishedAt: day(5), syncResult: { revisions: ["a", "b"] } };
  const values = {
    app: { metadata: { name: "cart" }, status: { operationState } },
    context: { argocdUrl: "https://argo.example.com" },
  };
  const rendered = parseYaml(data["template.dutyroom-sync"]).webhook.dutyroom.body.replace(
    /\{\{ toJson \.(\S+) \}\}/g,
    (_, path) => JSON.stringify(path.split(".").reduce((value, name) => value?.[name], values) ?? null),
  );
  expect(await status("/changes/argocd", rendered)).toBe(401);
  expect(await status("/changes/argocd", rendered, bearer)).toBe(200);
  expect(
    await status(
      "/changes/generic",
      [
        { kind: "flag", summary: "New cart on" },
        { service: "x", at: "01/02/2020" },
      ],
      bearer,
    ),
  ).toBe(200);

  const first = await room.api("/api/changes?limit=4");
  expect([...first.items, ...(await room.api(`/api/changes?cursor=${first.next}`)).items]).toMatchObject([
    { kind: "flag", summary: "New cart on", status: "succeeded" },
    { at: day(5), service: "cart", version: "a, b", url: "https://argo.example.com/applications/cart" },
    { at: day(4), service: "pay", environment: "prod", status: "failed" },
    { at: day(3), service: "pay", status: "started" },
    { at: day(2), version: "v2" },
    { at: day(1), kind: "deploy", service: "shop", environment: "prod", version: "abc", author: "ann" },
  ]);
  expect((await room.api(`/api/changes?service=pay&to=${day(3)}`)).items).toHaveLength(1);
  const { items } = await room.api("/api/alert-deliveries");
  expect(items.map(({ source }) => source)).toEqual(["changes/generic", "changes/gitlab", "changes/gitlab"]);
  expect(JSON.stringify(items)).not.toContain("V4RIABLE");

  const tool = recentChangesTool(room.app.runtime);
  expect((await tool.run({ hours: 1 })).evidence.text).toMatch(/^[^\n]*New cart on[^\n]*$/);
  expect((await tool.run({ hours: 1, services: ["pay"] })).status).toBe("empty");
});
