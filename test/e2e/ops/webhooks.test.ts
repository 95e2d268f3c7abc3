import { expect, it } from "vitest";
import { alert, startWatch } from "../../support/alerts.ts";
import { tidyAfterTest } from "../../support/cleanup.ts";
import { describeInBothModes } from "../../support/stores.ts";
import { startWebhookReceiver } from "../../support/webhook-receiver.ts";

const SECRET = `whsec_${Buffer.from("a-signing-secret-for-tests").toString("base64")}`;

async function start(keys = "", plan = {}) {
  const receiver = await startWebhookReceiver(SECRET);
  tidyAfterTest(receiver.stop);
  const toml = `[webhooks.tickets]\nurl = "${receiver.url}"\nsecret = "${SECRET}"\n${keys}`;
  const events = () => receiver.received.map(({ type, data }) => `${type} #${data.incident.id} ${data.by?.name}`);
  return { ...(await startWatch({ ...plan, toml })), receiver, events };
}

describeInBothModes("an outgoing webhook", (mode) => {
  it("hears once of each acknowledgement and ending, from a chat or the API", async () => {
    const { room, firing, recovered, receiver, events } = await start("", { mode });
    const disk = alert("DiskFull", { instance: "db-1" });
    await firing(disk);
    await room.ask("/ack 1");
    await room.ask("/ack 1", { user: "bob" });
    await room.settle();
    await recovered(disk);
    await firing(alert("Lag"));
    await room.api("/api/incidents/2/resolve", {});
    await room.settle();
    expect(events()).toEqual([
      "incident.acknowledged #1 alice",
      "incident.recovered #1 undefined",
      expect.stringMatching(/^incident.resolved #2 .*admin/i),
    ]);
    const [{ key }] = (await room.api("/api/incidents/1/alerts")).items;
    expect(receiver.received[0].data).toMatchObject({
      incident: { status: "acknowledged", acknowledgedBy: "alice", acknowledgedAt: receiver.received[0].timestamp },
      by: { id: "person:alice" },
      alerts: [{ key, source: "am", state: "firing", labels: { alertname: "DiskFull", instance: "db-1" } }],
    });
    expect(receiver.received[1].data.incident.status).toBe("resolved");
  });

  it("is tried again with the same body across a restart, until the admins are told once", async () => {
    const { room, firing, after, receiver } = await start('give_up_after = "1h"', { mode });
    receiver.respond = () => 500;
    await firing(alert("DiskFull"));
    await room.ask("/ack 1");
    await room.settle();
    await room.restart();
    receiver.respond = () => 200;
    await after("10m");
    await after("10m");
    expect(receiver.received.length).toBeGreaterThan(1);
    expect(new Set(receiver.received.map((body) => JSON.stringify(body))).size).toBe(1);

    receiver.respond = () => ({ status: 302, headers: { location: receiver.url } });
    await room.ask("/resolve 1");
    await room.settle();
    await after("30m");
    expect([room.seenIn("@root"), (await room.get("/readyz")).status]).toEqual([[], 200]);
    await after("31m");
    const tries = receiver.received.length;
    await after("1h");
    expect(receiver.received).toHaveLength(tries);
    expect(room.seenIn("@root").map(({ text }) => text)).toEqual([expect.stringMatching(/tickets about #1.*302/)]);
  });
});

it.each([
  ['teams = ["pay"]\n[teams.pay]\nservices = ["billing"]', ["acknowledged #1", "resolved #1"]],
  ['matchers = [\'service="shop"\']\nevents = ["resolved"]', ["resolved #2"]],
])("a webhook hears only of what it asks for: %s", async (keys, expected) => {
  const { room, firing, events } = await start(keys);
  await firing(alert("Declined", { service: "billing" }));
  await firing(alert("Slow", { service: "shop" }));
  for (const command of ["/ack 1", "/ack 2", "/resolve 1", "/resolve 2"]) await room.ask(command);
  await room.settle();
  expect(events().sort()).toEqual(expected.map((event) => `incident.${event} alice`));
});
