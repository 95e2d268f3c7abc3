import { expect, it } from "vitest";
import { mentioned, policiesToml } from "../../support/alerts.ts";
import { startDutyroom } from "../../support/dutyroom.ts";
import { describeInBothModes } from "../../support/stores.ts";

const SECRET = "monitor-secret-for-tests";

async function start(keys = 'period = "1h"', { toml = "", ...plan } = {}) {
  const monitor = `[monitors.backup]\nsecret = "${SECRET}"\ndeliver_to = ["hook:ops"]\ninvestigate = false\n${keys}\n`;
  const room = await startDutyroom({ ...plan, toml: toml + monitor });
  await room.settle();
  const incidents = async () => {
    await room.settle();
    return (await room.api("/api/incidents")).items;
  };
  return {
    room,
    incidents,
    call: (path = "", init = {}) => fetch(`${room.app.url}/monitors/backup${path}?token=${SECRET}`, init),
    async after(duration) {
      room.clock.advance(duration);
      return (await incidents()).map(({ status }) => status);
    },
    async downFor(duration) {
      await room.restart((config) => {
        room.clock.jump(duration);
        return config;
      });
      await room.settle();
    },
  };
}

describeInBothModes("a monitor", (mode) => {
  it("pages when its job has never called, stays open while it does not, and recovers when it does", async () => {
    const keys = 'period = "1h"\nescalation = "bob"\nlabels = { service = "orders" }';
    const { room, call, after, incidents } = await start(keys, { mode, toml: policiesToml("bob") });
    expect(await after("64m")).toEqual([]);
    expect(await after("2m")).toEqual(["open"]);
    expect(await incidents()).toMatchObject([
      { title: "MonitorDown: backup has never called", severity: "critical", service: "orders" },
    ]);
    expect(mentioned(room)).toEqual(["bob"]);
    expect(await after("9d")).toEqual(["open"]);
    await room.ask("/resolve 1");
    expect(await after("61m")).toEqual(["open"]);

    expect(await (await call()).json()).toMatchObject({ state: "ok" });
    await room.settle();
    expect(await after("64m")).toEqual(["resolved"]);
    expect(room.seenIn("ops").filter(({ kind }) => kind === "recovery")).toHaveLength(1);
    expect(await after("2m")).toEqual(["open", "resolved"]);
    const listed = await room.api("/api/monitors");
    expect(listed.items).toMatchObject([{ id: "backup", state: "missing", periodSeconds: 3600, graceSeconds: 300 }]);
    expect(JSON.stringify(listed)).not.toContain(SECRET);
  });
});

it("opens an incident at once for a failure, with the end of the job's output, and only with the secret", async () => {
  const { room, call, after } = await start('period = "1h"\nseverity = "warning"');
  expect((await fetch(`${room.app.url}/monitors/backup/fail?token=wrong`)).status).toBe(401);
  expect((await room.get("/monitors/other", SECRET)).status).toBe(404);
  expect((await call("/maybe")).status).toBe(400);
  expect(await after("1s")).toEqual([]);

  await call("/3", { method: "POST", body: `${"copying\n".repeat(9000)}\0curl ?token=${SECRET}\nNo space left` });
  expect(await after("1s")).toEqual(["open"]);
  const [{ description, severity, summary }] = (await room.api("/api/incidents/1/alerts")).items;
  expect([severity, summary]).toEqual(["warning", expect.stringContaining("backup reported a failure")]);
  expect([description.endsWith("No space left"), description.includes(SECRET)]).toEqual([true, false]);
  await call("/0", { method: "POST" });
  expect(await after("1s")).toEqual(["resolved"]);
  await call("/fail");
  expect(await after("1s")).toEqual(["open"]);
});

it("waits for the next run where its own downtime may have lost the call, and otherwise does not", async () => {
  const { call, after, downFor } = await start();
  await call();
  await downFor("3h");
  expect(await after("64m")).toEqual([]);
  await call();
  await downFor("20m");
  expect(await after("46m")).toEqual(["open"]);
});

it("is not put off again and again by restarts", async () => {
  const { call, after, downFor } = await start();
  await call();
  await after("62m");
  await downFor("1s");
  expect(await after("62m")).toEqual([]);
  await downFor("1s");
  expect(await after("4m")).toEqual(["open"]);
});

it("ends its incident when it leaves the config, and is not taken for a renamed alert source", async () => {
  const source = '[alert_sources.am]\ntype = "alertmanager"\nsecret = "an-alert-secret"\ndeliver_to = ["hook:other"]\n';
  const { room, after } = await start(undefined, { toml: source });
  expect(await after("2h")).toEqual(["open"]);
  expect(room.seenIn("other")).toEqual([]);
  await room.reload((toml) => toml.replace(/\[alert_sources\.am\].*/s, ""));
  expect(await after("1s")).toEqual(["resolved"]);
});
