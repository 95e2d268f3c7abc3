import { readFileSync, writeFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { parseToml } from "../../../core/config/toml.ts";
import { HOUR_MS, later } from "../../../core/util/clock.ts";
import { silenceSections } from "../../../ops/silences/config.ts";
import { startApp } from "../../../src/app.ts";
import { loadSettings } from "../../../src/config.ts";
import { alert, alertSourceToml, fire } from "../../support/alerts.ts";
import { idIn } from "../../support/approvals.ts";
import { tidyAfterTest } from "../../support/cleanup.ts";
import { ADMIN_TOKEN, type Dutyroom, install, startDutyroom, usersOf } from "../../support/dutyroom.ts";
import { describeInBothModes } from "../../support/stores.ts";

const toml = alertSourceToml(["hook:ops"], "investigate = false");
const inHours = (hours: number) => later(new Date(), hours * HOUR_MS).toISOString();
const disk = alert("DiskFull", { instance: "db-1" });

async function pagesAfter(room: Dutyroom, duration = "0s") {
  room.clock.advance(duration);
  await room.settle();
  return room.seenIn("ops").filter(({ kind }) => kind === "alert").length;
}

async function paged(plan = {}) {
  const room = await startDutyroom({ toml, ...plan });
  await fire(room, disk);
  await room.heard(({ kind }) => kind === "alert");
  return room;
}

describeInBothModes("a silence", (mode) => {
  it("prints its matchers, outlasts a restart, and pages when it expires", async () => {
    const room = await paged({ mode });
    expect((await room.ask("/silence 2h resizing")).text).toMatch(
      /S1.*#1 is silenced until.*resizing.*instance="db-1"/s,
    );
    await room.restart();
    await fire(room, disk);
    expect(await pagesAfter(room, "119m")).toBe(1);
    expect(await pagesAfter(room, "2m")).toBe(2);
    expect((await room.ask("/silences")).text).toBe("Nothing is silenced.");
  });
});

describe("a silence", () => {
  it("lets through the same rule on another host, and the same labels with one more", async () => {
    const room = await paged();
    await room.ask("/silence 1 1h");
    await fire(room, alert("DiskFull", { instance: "db-2" }));
    expect(await pagesAfter(room)).toBe(2);
    await room.ask("/silence 1 1h");
    await fire(room, alert("DiskFull", { instance: "db-1", mount: "/var" }));
    expect(await pagesAfter(room)).toBe(3);
    expect(room.seenIn("ops").at(-1).text).toContain("An alert that no silence covers");
  });

  it("keeps quiet what was resolved while it fires, for as long as was meant", async () => {
    const room = await paged();
    expect((await room.ask("/resolve")).text).toContain("/silence 1 2h keeps it quiet");
    for (const slip of ["两小时", "2 小时", "resizing for 8h"]) {
      expect((await room.ask(`/silence 1 ${slip}`)).text).toContain("Nothing was silenced");
    }
    await room.ask("/silence 1 for 2h");
    await fire(room, disk);
    expect(await pagesAfter(room)).toBe(1);
    expect(await pagesAfter(room, "119m")).toBe(1);
    expect(await pagesAfter(room, "2m")).toBe(2);
  });

  it("is capped, bounded in print, and pages once the last one is ended", async () => {
    const room = await startDutyroom({ toml });
    await fire(room, ...Array.from({ length: 30 }, (_, n) => alert("Down", { instance: `web-${n}` })));
    await room.settle();
    expect((await room.ask("/silence 1 30 min")).text).toContain("Nothing was silenced");
    expect((await room.ask("/silence 1", { user: "vera" })).text).not.toContain("is silenced");
    expect((await room.ask("/silence 1 52w")).text).toMatch(/and 25 more alerts.*at most 7d/s);
    const { startsAt, endsAt } = await room.api("/api/incidents/1/silence", {});
    expect(Date.parse(endsAt) - Date.parse(startsAt)).toBe(HOUR_MS);
    await room.ask("/unsilence S1");
    expect(await pagesAfter(room)).toBe(1);
    await room.ask("/unsilence");
    expect(await pagesAfter(room)).toBe(2);
  });

  it("leaves an alert that cleared unheard stale, never recovered, and its next firing pages", async () => {
    const room = await paged();
    await room.ask("/silence 12h");
    const before = await pagesAfter(room, "26h");
    expect((await room.api("/api/incidents")).items).toMatchObject([{ status: "stale" }]);
    expect(room.seenIn("ops").map(({ kind }) => kind)).not.toContain("recovery");
    await fire(room, disk);
    expect(await pagesAfter(room)).toBe(before + 1);
  });

  it("is listed for the agent, which must ask before making one", async () => {
    const calls = [{ name: "silence_list" }, { name: "silence_incident", args: { incident: 1, duration: "3h" } }];
    const room = await paged({
      script: ({ turns }) => (JSON.stringify(turns).includes("silence_list") ? "Done." : { toolCalls: calls }),
    });
    await room.say("quiet it");
    await room.heard(({ kind }) => kind === "approval");
    const [{ id }] = (await room.api("/api/approvals")).items;
    expect((await room.api("/api/silences")).items).toEqual([]);
    await room.api(`/api/approvals/${id}/approve`, {}, ADMIN_TOKEN);
    await expect.poll(async () => (await room.api("/api/silences")).items).toMatchObject([{ incidentId: 1 }]);
    expect(JSON.stringify(await room.mirror())).toContain("silences and maintenance windows");
  });
});

it("lets the agent silence, plan a window and end one, when an operator approves and a viewer cannot", async () => {
  let call: { name: string; args: object };
  const room = await paged({
    script: ({ lastUserText, toolResults }) =>
      toolResults.length === 0 && lastUserText.endsWith(call.name) ? { toolCalls: [call] } : "Done.",
  });
  const inForce = async () => (await room.api("/api/silences")).items.map(({ id }) => id);
  async function approved(name, args, outcome) {
    call = { name, args };
    const before = await inForce();
    await room.say(`use ${name}`, { chat: name, user: "vera" });
    const id = idIn(await room.heard(({ chat, text }) => chat === name && text.includes("/approve")));
    await room.ask(`/approve ${id}`, { chat: name, user: "vera" });
    await room.settle();
    expect(await inForce()).toEqual(before);
    await room.say(`/approve ${id}`, { chat: name });
    await expect.poll(inForce).toEqual(outcome);
    await room.settle();
  }
  await approved("silence_incident", { incident: 1, duration: "2h" }, [1]);
  await approved("silence_maintenance", { matchers: ['service="web"'], duration: "1h" }, [2, 1]);
  await approved("silence_end", { id: 1 }, [2]);
  expect(await pagesAfter(room)).toBe(2);
});

describe("a maintenance window", () => {
  it("takes hold of a firing alert when it starts, and hands over to the next without a page", async () => {
    const room = await paged();
    await room.ask(`/maintenance ${inHours(1)} 1h instance=~"db-.*" upgrade`);
    await room.api("/api/silences", {
      matchers: ["instance=db-1"],
      startsAt: (await room.api("/api/silences")).items[0].endsAt,
      duration: "1h",
    });
    expect((await room.api("/api/incidents")).items[0].silencedUntil).toBeNull();
    expect(await pagesAfter(room, "61m")).toBe(1);
    expect((await room.api("/api/incidents")).items[0].silencedUntil).not.toBeNull();
    expect(await pagesAfter(room, "1h")).toBe(1);
    expect(await pagesAfter(room, "1h")).toBe(2);
  });

  it("opens an incident quietly, and pages at its end only for what still fires", async () => {
    const room = await startDutyroom({
      toml: `${toml}[maintenance.db]\nmatchers = ['instance="db-1"']\nstarts_at = ${inHours(-1)}\nends_at = "${inHours(1)}"`,
    });
    const brief = alert("Restarting", { instance: "db-1" });
    await fire(room, disk, brief);
    await fire(room, { ...brief, status: "resolved" });
    await room.restart();
    expect(await pagesAfter(room)).toBe(0);
    expect((await room.api("/api/incidents")).items).toHaveLength(2);
    expect((await room.api("/api/silences")).items).toHaveLength(1);
    expect(await pagesAfter(room, "61m")).toBe(1);
    expect(room.seenIn("ops").map(({ text }) => text)).toEqual([
      expect.stringContaining("Maintenance from"),
      expect.stringContaining("DiskFull"),
    ]);
  });

  it("follows the config when it is edited or removed", async () => {
    const windowUntil = (end: string) =>
      `[maintenance.db]\nmatchers = ['instance="db-1"']\nstarts_at = 2020-01-01T08:00:00+08:00\nends_at = ${end}`;
    const [first, second] = [inHours(5), inHours(2)];
    const installation = await install({ toml: toml + windowUntil(first) });
    const file = installation.writeConfig();
    const start = async () =>
      startApp(await loadSettings(file, installation.env), { role: "all", logTo: { write() {} } });
    let app = await start();
    tidyAfterTest(() => app.stop());
    const room = usersOf(installation, () => app.url);
    async function restartWith(old: string, edited: string) {
      await app.stop();
      writeFileSync(file, readFileSync(file, "utf8").replace(old, edited));
      app = await start();
      await app.runtime.background.runAll();
    }
    await fire(room, disk);
    await app.runtime.background.runAll();
    await restartWith(first, second);
    expect((await room.api("/api/deliveries")).items).toEqual([]);
    expect((await room.api("/api/silences")).items).toMatchObject([{ endsAt: second }]);
    expect((await room.api("/api/incidents")).items).toMatchObject([{ silencedUntil: second }]);
    await restartWith(windowUntil(second), "");
    expect((await room.heard(({ kind }) => kind === "alert")).text).toContain("DiskFull");
  });

  it("is refused when it would match everything, never end, or is mistyped, and can be ended by API", async () => {
    const room = await paged();
    for (const matchers of [[], ['env=~".*"'], ['alertname=~".+"'], ["env!=prod"]]) {
      expect((await room.api("/api/silences", { matchers })).error.message).toContain("every alert");
    }
    for (const duration of ["8d", "99999999999w"]) {
      expect((await room.api("/api/silences", { matchers: ["a=b"], duration })).error.message).toContain("at most 7d");
    }
    expect((await room.ask("/maintenance 2h env=prod instance = db-1")).text).toContain("Give a duration");
    const { id } = await room.api("/api/silences", { matchers: ["instance=db-1"] });
    const end = () =>
      fetch(`${room.app.url}/api/silences/${id}`, {
        method: "DELETE",
        headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
      });
    expect([(await end()).status, (await end()).status]).toEqual([204, 404]);
    expect(await pagesAfter(room)).toBe(2);
  });

  it.each([
    ["['a=b']", "2026-03-01T22:00:00", "with its offset"],
    ["['a=b']", "2026-03-03T22:00:00Z", "after starts_at"],
    ["['severity=critical']", "2026-03-01T22:00:00Z", "every alert of a severity"],
    ["[]", "2026-03-01T22:00:00Z", "every alert"],
    ["['a=~\"(\"']", "2026-03-01T22:00:00Z", "wrong regular expression"],
  ])("in the config is refused for %s from %s", (matchers, start, message) => {
    const table = parseToml(
      `[db]\nmatchers = ${matchers}\nstarts_at = ${start}\nends_at = 2026-03-02T00:00:00Z`,
      "config.toml",
    );
    expect(() => silenceSections.maintenance.parse(table)).toThrow(message);
  });
});
