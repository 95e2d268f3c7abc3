import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { alertDeliveries } from "../../../ops/alerts/tables.ts";
import { problemWithFolder } from "../../../src/health/health.ts";
import { ALERT_SECRET, alert, fire, startWatch } from "../../support/alerts.ts";
import { tempDir } from "../../support/cleanup.ts";
import { describeInBothModes } from "../../support/stores.ts";
import { serveOnLoopback } from "../../support/tool-room.ts";

async function startMonitored(plan = {}) {
  const beats = [];
  const url = await serveOnLoopback((request, response) => {
    beats.push(request.headers.authorization);
    response.end();
  });
  const { room } = await startWatch({ ...plan, toml: `[heartbeat]\nurl = "${url}/ping"\nsecret = "beat-secret"` });
  async function beatsAfter(duration) {
    await room.app.runtime.background.runAll();
    const before = beats.length;
    room.clock.advance(duration);
    await room.app.runtime.background.runAll();
    return beats.length - before;
  }
  async function readiness() {
    const response = await room.get("/readyz");
    const { status, problems = [], error } = await response.json();
    return [response.status, status ?? error.message, ...problems].join(" ");
  }
  return { room, beats, beatsAfter, readiness };
}

it("keeps the heartbeat's interval, also after the clock is set back, and holds it while alerts are stuck", async () => {
  const { room, beats, beatsAfter, readiness } = await startMonitored();
  expect([await beatsAfter("30s"), await beatsAfter("30s"), beats[0]]).toEqual([0, 1, "Bearer beat-secret"]);
  room.clock.jump("-1d");
  expect([await beatsAfter("1m"), await readiness()]).toEqual([1, "200 ready"]);

  const { db, background } = room.app.runtime;
  await background.finish("alerts");
  await db
    .insert(alertDeliveries)
    .values({ source: "am", content: "[]", state: "pending", traceId: "t", receivedAt: room.clock.now() });
  expect([await beatsAfter("2m"), await readiness()]).toEqual([0, expect.stringMatching(/degraded.*have waited/)]);
  await room.restart();
  await room.settle();
  expect(await beatsAfter("1m")).toBe(1);
});

it("is not well while a page cannot be delivered, and takes alerts all the same", async () => {
  const { room, beatsAfter, readiness } = await startMonitored();
  room.receiver.respond = () => 503;
  await fire(room, alert("Down"));
  await expect.poll(() => room.seenIn("ops").length).toBeGreaterThan(1);
  expect([await beatsAfter("2m"), await readiness()]).toEqual([
    0,
    expect.stringMatching(/^200 degraded.*cannot be del/),
  ]);
  room.receiver.respond = () => 200;
  room.clock.advance("1m");
  await room.settle();
  expect([await beatsAfter("1m"), await readiness()]).toEqual([1, "200 ready"]);
});

it.each([
  ["its only channel lacks its secret", (toml) => toml.replace(/secret = "hook-[^"]+"/, 'secret_env = "NOT_SET"')],
  ["its alerts have no target", (toml) => toml.replace('["hook:ops"]', "[]").replace('"admin"', '"viewer"')],
])("is not well, before any alert, when %s", async (_why, edit) => {
  const { room, beatsAfter, readiness } = await startMonitored();
  await room.restart(edit);
  expect([await beatsAfter("1m"), await readiness()]).toEqual([0, expect.stringMatching(/degraded.*reach no chat/)]);
});

it("has the sender of a source that lacks its secret try again, and is not well meanwhile", async () => {
  const { room, readiness } = await startMonitored();
  await room.restart((toml) => toml.replace(`secret = "${ALERT_SECRET}"`, 'secret_env = "NOT_SET"'));
  const statuses = ["am", "other"].map(async (id) => (await room.post(`/alerts/${id}`, {}, ALERT_SECRET)).status);
  expect([await Promise.all(statuses), await readiness()]).toEqual([[503, 404], expect.stringContaining("disabled")]);
});

describeInBothModes("a database with a full disk", (mode) => {
  it("is not ready and sends no heartbeat, though it answers reads", async () => {
    const { room, beatsAfter, readiness } = await startMonitored({ mode });
    const { db } = room.app.runtime;
    await db.execute("create function fail() returns trigger language plpgsql as $$ begin raise disk_full; end $$");
    await db.execute("create trigger fail before insert on alert_deliveries execute function fail()");
    expect([await beatsAfter("1m"), await readiness()]).toEqual([0, expect.stringMatching(/^503.*not take writes/)]);
    await db.execute("drop trigger fail on alert_deliveries");
    expect([await readiness(), await db.$count(alertDeliveries)]).toEqual(["200 ready", 0]);
  });
});

it("finds a data folder that takes no writes, without naming it", async () => {
  const folder = tempDir();
  writeFileSync(join(folder, "file"), "");
  expect(await problemWithFolder(folder)).toBeUndefined();
  expect(await problemWithFolder(join(folder, "file"))).toMatch(
    /^The data folder does not take writes \(ENOTDIR[^/]*$/,
  );
});
