import { expect, it } from "vitest";
import { createRedactor } from "../../../core/redact/redact.ts";
import { describeOutcome } from "../../../core/tools/tool.ts";
import { systemClock } from "../../../core/util/clock.ts";
import { matcherList } from "../../../ops/labels/matcher-syntax.ts";
import { compileMatchers } from "../../../ops/labels/matchers.ts";
import { silenceCopies } from "../../../ops/silences/tables.ts";
import { sourceSchema, sourceTools } from "../../../ops/sources/registry.ts";
import { ALERT_SECRET, alert, alertSourceToml, fire } from "../../support/alerts.ts";
import { startDutyroom } from "../../support/dutyroom.ts";
import { describeWith, freePort, startAlertmanager } from "../../support/servers.ts";

const NO_RECEIVER = "{ route: { receiver: nobody }, receivers: [{ name: nobody }] }";

async function startBeside(toml = "") {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const room = await startDutyroom({
    toml: `${alertSourceToml(["hook:ops"], "investigate = false")}[sources.main]\ntype = "alertmanager"\nurl = "${url}"\n${toml}`,
  });
  const get = async (path: string) => (await fetch(`${url}/api/v2/${path}`)).json();
  async function raise(labels: object, endsAt?: Date) {
    const body = JSON.stringify([{ labels, endsAt }]);
    const response = await fetch(`${url}/api/v2/alerts`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body,
    });
    expect(response.status).toBe(200);
  }
  return {
    room,
    url,
    raise,
    start: (config = NO_RECEIVER) => startAlertmanager(config, port),
    held: async () => (await get("silences")).filter(({ status }) => status.state !== "expired"),
    muted: async () => (await get("alerts?active=false")).map(({ labels }) => labels),
  };
}

describeWith(["alertmanager"], "with a real Alertmanager", () => {
  it("a silence ends with a page only for what still fires there, or when it cannot be asked", async () => {
    const { room, start, raise } = await startBeside();
    const alertmanager = await start();
    const names = ["Cleared", "Firing", "Unasked", "OfAnother"];
    for (const name of names.slice(0, 3)) await raise(alert(name).labels, new Date(Date.now() + 3_600_000));
    for (const name of names) await fire(room, alert(name));
    await room.settle();
    for (const [at, length] of ["1h", "1h", "2h", "1h"].entries()) await room.ask(`/silence ${at + 1} ${length}`);
    await room.settle();
    await raise(alert("Cleared").labels, new Date());
    async function newsAfter(duration) {
      const before = room.seenIn("ops").length;
      room.clock.advance(duration);
      await room.settle();
      await room.settle();
      return room
        .seenIn("ops")
        .slice(before)
        .flatMap(({ kind, card }) => (card ? `${kind} ${/#\d/.exec(card.title)}` : []));
    }
    expect((await newsAfter("61m")).sort()).toEqual(["alert #2", "alert #4", "recovery #1"]);
    await alertmanager.stop();
    expect(await newsAfter("1h")).toEqual(["alert #3"]);
  });

  it("a window there spares the Watchdog of its cluster", async () => {
    const { room, start, raise, muted } = await startBeside();
    await start();
    const [watchdog, down] = ["Watchdog", "Down"].map((name) => alert(name, { cluster: "lab" }));
    for (const { labels } of [watchdog, down]) await raise(labels);
    await fire(room, watchdog);
    await room.settle();
    await room.ask("/maintenance 1h cluster=lab");
    await expect.poll(muted).toEqual([down.labels]);
  });

  it("an alert fires, is silenced from chat there too and no wider, is unsilenced, and recovers", async () => {
    const { room, url, start, raise, held, muted } = await startBeside();
    await start(`
route: { receiver: room, group_by: ["..."], group_wait: 0s, group_interval: 1s }
receivers: [{ name: room, webhook_configs: [{ url: "${room.app.url}/alerts/am?token=${ALERT_SECRET}" }] }]`);
    const labels = { alertname: "DiskFull", path: 'C:\\logs "a.*" (x|y)' };
    await raise(labels);
    await room.heard(({ kind }) => kind === "alert");
    await room.ask("/silence 2h resizing");
    await expect.poll(muted).toEqual([labels]);
    expect(await held()).toMatchObject([{ createdBy: "alice", comment: expect.stringContaining("resizing") }]);

    const sources = { main: sourceSchema.parse({ type: "alertmanager", url }) };
    const tool = sourceTools(sources, systemClock).find(({ name }) => name === "alertmanager_read");
    const read = async (args) =>
      describeOutcome(
        await tool.run(args, { signal: new AbortController().signal, redact: createRedactor([]).redact }),
      );
    expect(await read({ list: "alerts" })).toMatch(/suppressed.*DiskFull/);
    expect(await read({ list: "alerts", matchers: ["alertname=Other"] })).toContain("Nothing found");
    expect(await read({ list: "silences" })).toMatch(/by alice.*resizing/);

    const wider = { ...labels, cluster: "eu" };
    await raise(wider);
    room.clock.advance("16s");
    await room.settle();
    expect(await muted()).toEqual([labels]);
    await room.heard(({ kind, text }) => kind === "alert" && text.includes("#2"));

    await room.ask("/unsilence 1");
    await expect.poll(held).toEqual([]);
    await room.heard(({ text }) => text.includes("no longer silenced"));
    await raise(labels, new Date());
    await room.heard(({ kind, text }) => kind === "recovery" && text.includes("#1"));
  });

  it("the chat hears once that it is down, and the silence is written later, and only once", async () => {
    const { room, start, held } = await startBeside();
    await fire(room, alert("Down", { instance: "a" }), alert("Down", { instance: `b?${ALERT_SECRET}` }));
    await room.settle();
    expect((await room.ask("/silence 2h")).text).toContain("For 1 of its alerts it holds only here");
    await room.settle();
    room.clock.advance("1m");
    await room.settle();
    expect(room.seenIn("ops").filter(({ text }) => text.includes("only here for now"))).toHaveLength(1);

    await start();
    await room.restart();
    room.clock.advance("1m");
    await room.heard(({ text }) => text.includes("S1 now holds in"));
    const written = await held();
    expect(written).toHaveLength(1);
    // What a crash between the write and its record leaves behind.
    await room.app.runtime.db.update(silenceCopies).set({ dueAt: room.clock.now() });
    await room.settle();
    expect(await held()).toEqual(written);
  });

  it("a window that spares a service is not written there, where an exporter's alerts on it would go unheard", async () => {
    const { room, start, raise, muted } = await startBeside();
    await start();
    const elsewhere = { alertname: "Down", env: "dev" };
    await raise({ alertname: "KubePodCrashLooping", env: "test", pod: "stock-6f6cfc45b-h5m2n" });
    await raise(elsewhere);
    expect((await room.ask("/maintenance 1h env=test service!=stock")).text).toContain("holds only here");
    await room.ask("/maintenance 1h env=dev");
    await expect.poll(muted).toContainEqual(elsewhere);
    expect(await muted()).toEqual([elsewhere]);
  });

  it("a window on a service of the catalogue mutes there its alerts and no other's, and an outdated copy is replaced", async () => {
    const { room, start, raise, held, muted } = await startBeside(`
      [services.orders-db]\nlabels = { job = "postgres", database = "orders" }
      [services.orders-replica]\nlabels = { job = "postgres", database = "orders", role = "replica" }`);
    await start();
    const primary = { alertname: "Down", job: "postgres", database: "orders" };
    const named = { alertname: "Named", service: "orders-db" };
    for (const labels of [primary, named, { ...primary, role: "replica" }, { ...primary, database: "users" }])
      await raise(labels);
    await room.ask('/maintenance 1h service="orders-db"');
    const expectOnlyOurs = () => expect.poll(async () => new Set(await muted())).toEqual(new Set([primary, named]));
    await expectOnlyOurs();

    const before = (await held()).map(({ id }) => id);
    await room.app.runtime.db
      .update(silenceCopies)
      .set({ matcherSets: [[{ name: "job", operator: "=", value: "postgres" }]] });
    await room.restart();
    await room.settle();
    await expect.poll(async () => (await held()).map(({ id }) => before.includes(id))).toEqual([false, false]);
    await expectOnlyOurs();
    await room.ask("/unsilence S1");
    await expect.poll(held).toEqual([]);
  });

  it("a matcher fits the alerts that it fits there", async () => {
    const { url, start, raise } = await startBeside();
    await start();
    const all = ["dev", "DEV", "devel", "a\nb", "a-b", "C:\\temp", 'say "hi"', "disk full", "生产", "x,y"].map(
      (env) => ({ alertname: "A", env }),
    );
    for (const labels of [...all, { alertname: "A" }]) await raise(labels);
    const written = String.raw`env=dev; env="dev"; env = dev; env!=dev; env=; env!=""; env=~dev; env=~"(?i)dev"; env!~"dev|a-b"; env=~"a.b"
      env!~"a.b"; env=~"(?s)a.b"; env="a\nb"; env="C:\temp"; env="C:\\temp"; env=C:\\temp; env="say \"hi\""; env=disk full
      env=~"\p{Han}+"; env=~"[[:lower:]]+"; env=~"\w+\s\w+"; env=~"^dev$"; env="x,y"`;
    for (const matcher of written.split(/;\s|\n\s*/)) {
      const there = await (await fetch(`${url}/api/v2/alerts?filter=${encodeURIComponent(matcher)}`)).json();
      const here = [...all, { alertname: "A" }].filter(compileMatchers(matcherList.parse([matcher])));
      expect(here.length, matcher).toBeGreaterThan(0);
      expect(new Set(here), matcher).toEqual(new Set(there.map(({ labels }) => labels)));
    }
  });

  it("a window spares alerts that only lack a severity there, and a refusal is told", async () => {
    const { room, start, raise, muted } = await startBeside();
    await start();
    const critical = { alertname: "Down", env: "test", severity: "critical" };
    await Promise.all([raise(critical), raise({ alertname: "Down", env: "test" })]);
    await room.ask('/maintenance 1h env=test severity!~"warn.*"');
    await expect.poll(muted).toEqual([critical]);
    await room.ask('/maintenance 1h "k8s.zone"=a');
    expect((await room.heard(({ text }) => text.includes("S2 holds only here"))).text).toContain("HTTP 400");
  });
});
