import { describe, expect, it } from "vitest";
import { alert, policiesToml, startWatch, timelineOf } from "../../support/alerts.ts";
import { testClock } from "../../support/dutyroom.ts";

/** Monday the 7th of January 2030, in UTC. */
function clockAt(time: string) {
  const clock = testClock();
  clock.jump(`${Date.parse(`2030-01-07T${time}Z`) - Date.now()}ms`);
  return clock;
}

const NIGHTS = `[time_intervals.nights]\ntimezone = "UTC"\nhours = ["22:00-06:00"]\n`;
const pagesIn = ({ room }, chat: string) =>
  room.seenIn(chat).flatMap(({ kind, text }) => (kind === "alert" ? text : []));

describe("a muted route", () => {
  const muted = `${NIGHTS}[alert_routes.dev]\nmatchers = ['env="dev"']\nmuted_during = ["nights"]\ndeliver_to = ["hook:dev"]\n`;

  it("pages in the morning for what still fires, across a restart, and never for what recovered", async () => {
    const watch = await startWatch({ toml: muted, clock: clockAt("23:00") });
    const [lasting, brief] = [alert("DiskFull", { env: "dev" }), alert("Blip", { env: "dev" })];
    await watch.firing(lasting, brief, alert("Down", { env: "prod" }));
    await watch.recovered(brief);
    await watch.room.restart();
    await watch.after("6h");
    expect(watch.cards()).toEqual([expect.stringContaining("Down")]);
    expect(watch.room.seenIn("dev")).toEqual([]);
    const { items } = await watch.room.api("/api/incidents");
    const held = items.find(({ title }) => title.startsWith("DiskFull"));
    expect(held.hold).toEqual({ kind: "muted", route: "dev" });
    expect(await timelineOf(watch.room, held.id)).toContain("held: muted by the route dev");

    await watch.after("61m");
    expect(watch.room.seenIn("dev").map(({ text }) => text)).toEqual([expect.stringContaining("DiskFull")]);
  });

  it("keeps only its own targets waiting, and an incident that it paged for goes quiet for the night", async () => {
    const always = `[alert_routes.db]\nmatchers = ['team="db"']\ndeliver_to = ["hook:dba"]\n`;
    const watch = await startWatch({ toml: muted + always, clock: clockAt("21:00") });
    await watch.firing(alert("Early", { env: "dev" }));
    await watch.after("2h");
    await watch.firing(alert("Shared", { env: "dev", team: "db" }));
    expect((await watch.room.api("/api/incidents/1")).hold).toEqual({ kind: "muted", route: "dev" });
    expect(pagesIn(watch, "dba")).toEqual([expect.stringContaining("Shared")]);
    expect(pagesIn(watch, "dev")).toEqual([expect.stringContaining("Early")]);

    await watch.after("7h1m");
    expect(pagesIn(watch, "dev").slice(1).sort()).toEqual([
      expect.stringMatching(/Early.*no longer muted/s),
      expect.stringContaining("Shared"),
    ]);
    expect(pagesIn(watch, "dba")).toHaveLength(1);
  });
});

it("sends an alert past a route that is not active, and to it once it is", async () => {
  const route = `[alert_routes.night]\nactive_during = ["nights"]\ndeliver_to = ["hook:night"]\n`;
  const watch = await startWatch({ toml: NIGHTS + route, clock: clockAt("21:50") });
  await watch.firing(alert("Down", { instance: "a" }));
  expect([watch.cards().length, pagesIn(watch, "night").length]).toEqual([1, 0]);
  await watch.after("11m");
  await watch.firing(alert("Down", { instance: "b" }));
  expect(pagesIn(watch, "night")).toEqual([expect.stringContaining("#1 Down")]);
  expect((await watch.room.api("/api/incidents")).items).toMatchObject([{ alertCount: 2 }]);
});

it("goes on paging for an open incident when the hours of its only route end", async () => {
  const route = `[alert_routes.night]\nactive_during = ["nights"]\nescalation = "bob"\n${policiesToml("bob")}`;
  const watch = await startWatch({ toml: NIGHTS + route, clock: clockAt("05:58") });
  await watch.firing(alert("Down"));
  await watch.after("3m");
  const pagedSoFar = pagesIn(watch, "@bob").length;
  await watch.after("15m");
  expect(pagesIn(watch, "@bob").length).toBeGreaterThan(pagedSoFar);
});

describe("an inhibit rule", () => {
  const rule = (source: string, target: string) =>
    `[inhibit_rules.node]\nsource = ['${source}']\ntarget = ['${target}']\nequal = ["node"]\n`;
  const toml = rule('alertname="NodeDown"', 'alertname="PodDown"');
  const [nodeDown, podDown] = [alert("NodeDown", { node: "a" }), alert("PodDown", { node: "a" })];
  const podPages = (watch) => watch.cards().filter((text) => /^.*PodDown/.test(text));

  it("holds a target back where the labels agree, until the last source has ended", async () => {
    const watch = await startWatch({ toml });
    const second = alert("NodeDown", { node: "a", probe: "icmp" });
    await watch.firing(podDown, nodeDown, second);
    await watch.firing(alert("PodDown", { node: "b", cluster: "other" }));
    expect(podPages(watch)).toEqual([expect.stringContaining("node=b")]);
    expect(await timelineOf(watch.room, 1)).toContain("held: inhibited by NodeDown (rule node)");

    await watch.recovered(nodeDown);
    await watch.after("6m");
    expect(podPages(watch)).toHaveLength(1);
    await watch.recovered(second);
    expect(podPages(watch)[1]).toContain("node=a");
  });

  it("quiets a target that came first, and pages again when a person resolves the source", async () => {
    const watch = await startWatch({ toml });
    await watch.firing(podDown);
    await watch.firing(nodeDown);
    const hold = { kind: "inhibited", rule: "node", by: "NodeDown" };
    expect((await watch.room.api("/api/incidents/1")).hold).toEqual(hold);
    expect((await watch.room.api("/api/incidents/1/alerts")).items).toMatchObject([{ hold }]);
    expect((await watch.room.ask("/incidents")).text).toContain("inhibited");

    await watch.room.ask("/resolve 2");
    await watch.room.settle();
    expect(podPages(watch)[1]).toContain("no longer muted or inhibited");
  });

  it("lets a target page when its source's sender goes quiet", async () => {
    const watch = await startWatch({ toml, sourceKeys: 'stale_after = "1h"' });
    await watch.firing(nodeDown, podDown);
    await watch.after("50m");
    await watch.firing(podDown);
    expect(podPages(watch)).toEqual([]);
    await watch.after("16m");
    expect(podPages(watch)).toHaveLength(1);
  });

  it("does not let alerts that fit both sides inhibit each other", async () => {
    const watch = await startWatch({ toml: rule('severity="critical"', 'alertname=~"Pod.*"') });
    await watch.firing(
      podDown,
      alert("PodCrashing", { node: "a" }),
      alert("PodSlow", { node: "a", severity: "warning" }),
    );
    expect(watch.cards().map((text) => /Pod\w+/.exec(text)?.[0])).toEqual(["PodDown", "PodCrashing"]);
  });

  describe("beside one that leads the other way", () => {
    const back = `[inhibit_rules.worse]\nsource = ['severity="critical"']\ntarget = ['severity="warning"']\n`;
    const mild = alert("NodeDown", { node: "a", severity: "warning" });
    const holds = async ({ room }) => (await room.api("/api/incidents")).items.map(({ hold }) => hold?.by);

    it.each([[[[mild, podDown]]], [[[mild], [podDown]]], [[[podDown], [mild]]]])(
      "holds neither of two alerts that would inhibit each other, order %#",
      async (requests) => {
        const watch = await startWatch({ toml: toml + back });
        for (const alerts of requests) await watch.firing(...alerts);
        await watch.after("6m");
        expect(await holds(watch)).toEqual([undefined, undefined]);
        expect(watch.cards()).toHaveLength(2);
      },
    );

    it("still holds one of them for a third alert", async () => {
      const watch = await startWatch({ toml: toml + back });
      await watch.firing(mild, podDown, alert("Quake"));
      expect(watch.cards().map((text) => /#\d (\w+)/.exec(text)?.[1])).toEqual(["PodDown", "Quake"]);
      await watch.recovered(alert("Quake"));
      await watch.after("6m");
      expect(watch.cards()[2]).toContain("NodeDown");
    });
  });

  it.each([
    ["InfoInhibitor", ""],
    ["Draining", `[alert_routes.quiet]\nmatchers = ['alertname="Draining"']\ndrop = true\n`],
  ])("takes %s as a source, though it opens no incident", async (name, route) => {
    const watch = await startWatch({ toml: rule(`alertname="${name}"`, 'alertname="PodDown"') + route });
    await watch.firing(alert(name, { node: "a" }));
    await watch.firing(podDown);
    expect(watch.cards()).toEqual([]);
    await watch.recovered(alert(name, { node: "a" }));
    expect(podPages(watch)).toHaveLength(1);
  });

  it("applies to what already fires when it is added, and lets go when it is removed", async () => {
    const watch = await startWatch();
    await watch.firing(podDown);
    await watch.firing(nodeDown);
    await watch.room.reload((text) => `${text}\n${toml}`);
    await expect.poll(async () => (await watch.room.api("/api/incidents/1")).hold?.by).toBe("NodeDown");
    await watch.room.reload((text) => text.replace(toml, ""));
    await expect.poll(() => podPages(watch)).toHaveLength(2);
  });
});

describe("a recurring maintenance window", () => {
  const window = (matcher: string) => `${NIGHTS}[maintenance.backup]\nmatchers = ['${matcher}']\nduring = ["nights"]\n`;
  const notices = (watch, chat = "ops") => watch.room.seenIn(chat).filter(({ text }) => /Maintenance from/.test(text));

  it("silences every night, is announced once, and /unsilence ends only one night", async () => {
    const watch = await startWatch({ toml: window('instance="db-1"'), clock: clockAt("23:00") });
    await watch.firing(alert("First", { instance: "db-1" }));
    expect(watch.cards()).toEqual([]);
    await watch.after("7h1m");
    expect(watch.cards()).toEqual([expect.stringContaining("First")]);
    await watch.recovered(alert("First", { instance: "db-1" }));
    expect((await watch.room.api("/api/silences")).items).toMatchObject([
      { id: 2, startsAt: "2030-01-08T22:00:00.000Z", endsAt: "2030-01-09T06:00:00.000Z" },
    ]);
    expect(notices(watch).map(({ text }) => text)).toEqual([expect.stringContaining("It recurs")]);

    await watch.after("17h");
    await watch.firing(alert("Second", { instance: "db-1" }));
    expect(watch.cards()).toHaveLength(1);
    await watch.room.ask("/unsilence S2");
    await watch.room.restart();
    await watch.room.settle();
    expect(watch.cards()[1]).toContain("Second");
    await watch.after("1d");
    await watch.firing(alert("Third", { instance: "db-1" }));
    expect(watch.cards().join()).not.toContain("Third");
  });

  it("needs one confirmation if it is very broad, and silences nothing before it", async () => {
    const watch = await startWatch({ toml: window('env="prod"'), clock: clockAt("23:00") });
    await watch.after("1d");
    await watch.firing(alert("First", { env: "prod" }));
    expect(watch.cards()).toHaveLength(1);
    await watch.room.ask("/maintenance confirm S2");
    await watch.after("1d");
    await watch.firing(alert("Second", { env: "prod" }));
    expect(watch.cards().join()).not.toContain("Second");
  });
});
