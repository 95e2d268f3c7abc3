import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { describeOnEachServer } from "../../test/support/backfill.ts";
import { tempDir } from "../../test/support/cleanup.ts";
import { DAY, from, history } from "../../test/support/history.ts";

describeOnEachServer("faults from one report to the next", (backfill) => {
  it("keeps a fault until its series is back at the level before it, however old it grows", async () => {
    const { service, start } = history(1, 22);
    service("web");
    service("checkout", { failing: from(21.9, 0.001, from(20.5, 0.03, from(-0.01, 0.18, 0.001))) });
    service("search", { seconds: from(21.9, 0.042, from(-0.2, 0.9, 0.04)) });
    const { room, reportOn } = await start(backfill);
    expect((await reportOn(0)).en.text).toMatch(/^\*\*Unhealthy: (checkout, search|search, checkout)\./);

    for (const day of [1, 20]) {
      const { en, zh, changed, section } = await reportOn(day);
      expect(en.text).toMatch(/checkout: Error rate 18%, up from 0.1%, since /);
      expect(en.text).toMatch(/search: Mean latency 900ms, up from 40ms, since /);
      expect(zh.text).toContain("错误率 18%，此前为 0.1%");
      expect(section("Services")).toContain("Healthy: 1 · web");
      expect(changed).toBe(false);
      await room.restart();
    }

    const eased = await reportOn(21);
    expect(eased.news).toContain("checkout: better · Error rate 3%, up from 0.1%");
    expect(eased.en.text).toContain("Healthy services 1/3");
    const over = await reportOn(22);
    expect(over.news).toMatch(/(checkout|search): cleared.*\n.*(checkout|search): cleared/);
    expect(over.en.text).toContain("Healthy services 3/3");
  });

  it("keeps other faults too, in a playbook's report as well, but takes more traffic for the new normal", async () => {
    const { gauge, counter, service, start } = history(1, 4);
    const faulty = (before: number, during: number) => from(3.5, before, from(-0.02, during, before));
    for (const name of ["hog", "queue", "link"]) service(name);
    counter('process_cpu_seconds_total{service="hog",instance="hog:80"}', faulty(0.05, 0.95));
    gauge('jobs_pending{service="queue",instance="queue:80"}', faulty(5, 900));
    gauge('ledger_healthy{service="link",instance="link:80"}', faulty(1, 0));
    counter('http_requests_total{service="popular",code="200"}', from(-0.02, 40, 10));
    const folder = tempDir();
    writeFileSync(join(folder, "cpu.toml"), 'checks = [{ tool = "check_cpu" }]');
    const { reportOn } = await start(backfill, `[playbooks]\nfolders = ['${folder}']`);
    await reportOn(0, "cpu");
    expect((await reportOn(0)).en.text).toContain("Healthy services 0/4");

    const later = await reportOn(3);
    expect(later.en.text).toContain("hog: CPU 0.95 cores, up from 0.05 cores, since");
    expect(later.section("Services")).toContain("Healthy: 1 · popular");
    expect(later.news).toMatch(/^.*\n- popular: no longer listed.*$/);
    expect((await reportOn(3, "cpu")).en.text).toContain("Problems found: 1.");
    expect((await reportOn(4)).en.text).toContain("Since the last report: 3 cleared.");
    expect((await reportOn(4, "cpu")).news).toContain("hog: cleared");
  });

  it("finds no fault in a fortnight of daily and weekly tides", async () => {
    const { gauge, counter, service, disk, start } = history(15, 1);
    const tide = (day: number) => (1 + Math.sin(2 * Math.PI * day)) * ((Math.floor(day) + 16) % 7 < 2 ? 0.2 : 0.5);
    const noise = (day: number) => 1 + 0.1 * Math.sin(1e5 * day * day);
    service("web", {
      failing: (day) => 0.002 * (1 + tide(day)) * noise(day),
      seconds: (day) => 0.04 * (1 + tide(day)) * noise(day),
    });
    disk("db", (day) => 0.5 + 0.05 * tide(day));
    const host = 'job="node",instance="db:9100"';
    counter(`node_cpu_seconds_total{${host},mode="idle"}`, (day) => 0.8 - 0.5 * tide(day) * noise(day));
    gauge(`node_memory_MemTotal_bytes{${host}}`, () => 1e10);
    gauge(`node_memory_MemAvailable_bytes{${host}}`, (day) => 1e10 * (0.5 - 0.2 * tide(day) * noise(day)));
    const { reportOn } = await start(backfill);
    for (const day of [0.1, 0.25, 0.9]) expect((await reportOn(day)).en.text).toContain("Healthy services 1/1");
    expect((await reportOn(1)).section("Hosts and scrape jobs")).toContain("Healthy: 1 · db");
  });

  it("finds in a first report the faults of days ago, and failures that are as old as the data", async () => {
    const { service, start } = history(8, 0);
    service("web", { seconds: from(-0.1, 0.04, from(-3, 2, 0.04)) });
    service("checkout", { failing: from(-1.5, 0.18, 0) });
    service("search", { seconds: from(-4, 0.9, 0.04) });
    service("mail", { failing: () => 0.18 });
    const { room, reportOn } = await start(backfill);

    const { section } = await reportOn(0);
    expect(section("Services")).toMatch(/checkout: unhealthy · Error rate 18%, up from 0%, since /);
    expect(section("Services")).toMatch(/search: unhealthy · Mean latency \d+ms, up from 40ms.*, since /);
    expect(section("Services")).toContain("mail: needs attention · Error rate 18%");
    expect(section("Services"), "web got well two hours ago").toContain("Healthy: 1 · web");
    for (const name of ["checkout", "search", "mail"])
      expect((await room.ask(`/run fleet_health service=${name}`)).text).toMatch(/(Unhealthy|Needs attention): /);
  });

  it("finds what began between two reports and has been level since", async () => {
    const { gauge, counter, service, start } = history(2, 3);
    for (const name of ["hog", "queue", "link"]) service(name);
    counter('process_cpu_seconds_total{service="hog",instance="hog:80"}', from(-0.4, 0.98, 0.05));
    gauge('jobs_pending{service="queue",instance="queue:80"}', from(-0.4, 9000, 5));
    gauge('ledger_healthy{service="link",instance="link:80"}', from(-0.4, 0, 1));
    counter('http_requests_total{service="idle",code="200"}', from(2.5, 4, from(-0.3, 0, 10)));
    counter('http_requests_total{service="cut",code="200"}', from(0, 0, from(-0.01, 5, 10)));
    counter('http_requests_total{service="cut",code="500"}', from(0, 0, from(-0.01, 5, 0)));
    const { reportOn } = await start(backfill);
    const first = await reportOn(0);
    expect(first.en.text).toContain("Healthy services 0/5");
    expect(first.section("Services")).toContain("idle: needs attention · Requests 0/s, down from 10/s");
    expect((await reportOn(1)).news, "a service that gets no requests has not stopped failing").not.toContain(
      "cleared",
    );
    expect((await reportOn(3)).section("Services")).toContain("Healthy: 1 · idle");
  });

  it("ends no fault by the figures of a namesake in another source", async () => {
    const [well, ill] = [history(2, 0), history(2, 0)];
    well.service("pay");
    ill.service("pay", { failing: from(-0.5, 0.04, 0) });
    const eu = `[sources.eu]\ntype = "prometheus"\nurl = "${await ill.serve(backfill)}"`;
    const { room, reportOn } = await well.start(backfill, eu);
    expect((await reportOn(0)).en.text).toContain("pay: Error rate 4%");
    expect((await room.ask("/run fleet_health")).text).toContain("pay: Error rate 4%");
  });

  it("comes to rest in an ordinary fleet", async () => {
    const { gauge, counter, service, disk, start } = history(15, 1);
    const hour = (day: number) => 24 * (day - Math.floor(day));
    const peakingAtReports = (day: number) => 0.06 + 0.025 * Math.cos(2 * Math.PI * day);
    service("tidal", { seconds: (day) => (day > -0.45 && day < 0.3 ? 0.9 : peakingAtReports(day)) });
    counter('http_requests_total{service="rare",code="200"}', from(0.05, 0.003, from(-0.02, 0.5, 0.003)));
    counter('http_requests_total{service="rare",code="500"}', from(0.05, 0, from(-0.02, 0.5, 0)));
    counter('http_requests_total{service="evening",code="200"}', (day) => (hour(day + 0.5) < 9 ? 20 : 0));
    disk("rotated", (day) => 0.3 + 0.45 * (hour((day + 6) / 7) / 24));
    gauge('up{job="node",instance="retired:9100"}', from(-0.4, undefined, 1));
    const { reportOn } = await start(backfill);
    const first = await reportOn(0);
    expect(first.en.text).toMatch(/^\*\*Unhealthy: (tidal, rare|rare, tidal)\./);
    expect(first.en.text).toContain("retired: all its targets are gone");
    const next = await reportOn(1);
    expect(next.wrong).toBe(false);
    for (const news of ["tidal: cleared", "rare: cleared · Was: Error rate", "retired: no longer listed"])
      expect(next.news).toContain(news);
  });

  it("calls no host healthy whose disk fills in three days, and counts no host or scrape job as a service", async () => {
    const { gauge, service, disk, start } = history(8, 0);
    service("web");
    gauge('up{job="prometheus",instance="localhost:9090"}', () => 1);
    disk("db-1", (day) => 0.82 + 0.06 * day);
    disk("db-2", () => 0.4);
    const { room, reportOn } = await start(backfill);

    const health = await reportOn(0);
    expect(health.en.text).toMatch(/^\*\*Unhealthy: db-1\.\*\*/);
    expect(health.en.text).toContain("/data (disk): 3d left");
    expect(health.en.text).toContain("Healthy services 1/1");
    expect(health.section("Hosts and scrape jobs")).toMatch(/db-1: unhealthy.*\n- Healthy: 2 · db-2, prometheus/);
    expect((await reportOn(0, "capacity")).en.text).toContain("/data (disk) runs out in about 3d.");
    expect((await room.ask("/run fleet_health")).text).toMatch(/Unhealthy: db-1\..*runs out in about/s);
    expect((await room.ask("/run check_targets")).text).toContain("4 in 1 service and 3 hosts or scrape jobs");
  });

  it("calls no service healthy whose volume is nearly full and no longer grows", async () => {
    const { gauge, service, start } = history(1, 0);
    service("orders");
    const volume = '{service="orders",persistentvolumeclaim="data"}';
    gauge(`kubelet_volume_stats_capacity_bytes${volume}`, () => 100);
    gauge(`kubelet_volume_stats_used_bytes${volume}`, () => 98);
    const { room, reportOn } = await start(backfill);
    expect((await reportOn(0)).section("Services")).toContain("orders: unhealthy · data: 98%");
    expect((await room.ask("/run fleet_health")).text).toMatch(/Unhealthy: orders.*98% full/s);
  });

  it("clears a disk that was emptied, and none whose metrics stopped", async () => {
    const { service, disk, start } = history(8, 10);
    service("web");
    const filling = (day: number) => 0.82 + 0.06 * day;
    disk("silent", from(0.5, undefined, filling));
    disk("silent", () => 0.3, "/");
    disk("emptied", from(0.5, 0.2, filling));
    const { reportOn } = await start(backfill);
    for (const playbook of ["capacity", "health"]) await reportOn(0, playbook);

    const [capacity, health] = [await reportOn(1, "capacity"), await reportOn(1)];
    expect(capacity.news).toContain("silent:9100 /data (disk): not seen now · Was: 3d left");
    expect(capacity.news).toContain("emptied:9100 /data (disk): cleared");
    expect(capacity.en.text).toContain("No longer measured: silent:9100 /data (disk).");
    expect(health.news).toMatch(/silent: not seen now.*\n- emptied: cleared/);
    expect(health.en.text).toMatch(/^\*\*Health is unknown: could not measure silent\./);
    expect(await reportOn(5, "capacity")).toMatchObject({ wrong: true, changed: false });
    const week = await reportOn(9, "capacity");
    expect(week.news).toContain("silent:9100 /data (disk): no longer listed");
    expect(week.news).not.toContain("cleared");
  });

  it("calls nothing better that vanished, stopped reporting or only grew old", async () => {
    const { gauge, service, start } = history(1, 4);
    const slo = (name: string) => `[slos.${name}]\nservice = "${name}"\nobjective = 99\nwindow = "2h"\n`;
    const falls = from(-0.01, 0, 1);
    service("web");
    service("mute", { failing: from(0.5, undefined, from(-0.01, 0.5, 0)) });
    gauge('up{service="vanished",instance="v:1"}', from(0.9, undefined, falls));
    gauge('up{service="halved",instance="h:1"}', () => 1);
    gauge('up{service="halved",instance="h:2"}', from(0.5, undefined, falls));
    gauge('up{service="dead",instance="d:1"}', falls);
    gauge('up{service="rolled",pod="rolled-7d9c6b5f4d-x2k9p"}', from(0.5, undefined, falls));
    gauge('up{service="rolled",pod="rolled-7d9c6b5f4d-b7qzt"}', (day) => (day < 0.5 ? undefined : 1));
    const { reportOn } = await start(backfill, slo("mute") + slo("web"));
    expect((await reportOn(0)).en.text).toContain("Healthy services 1/6");

    const next = await reportOn(1);
    for (const name of ["mute", "SLO mute", "vanished", "halved"])
      expect(next.news).toContain(`- ${name}: not seen now`);
    expect(next.news).toContain("rolled: cleared");
    expect(next.news).not.toMatch(/better|dead/);
    const later = await reportOn(4);
    expect(later.en.text).toMatch(/^\*\*Unhealthy: dead\./);
    expect(later.section("Down targets")).toMatch(/dead: 1 of 1 targets down .*, since /);
    expect(later.section("Services")).toContain("Healthy: 2 · rolled, web");
    expect(later.news).not.toMatch(/better|cleared/);
  });

  it("counts what each list has no room for, and calls none of that healthy", async () => {
    const { gauge, disk, start } = history(1, 0);
    for (let at = 0; at < 25; at++) {
      gauge(`up{service="s${at}",instance="s${at}:80"}`, from(-0.01, 0, 1));
      gauge(`ssl_cert_not_after{instance="s${at}:443"}`, () => Date.now() / 1000 + 90 * DAY);
      disk(`host-${at}`, (day) => 0.7 + 0.1 * day);
    }
    const { reportOn } = await start(backfill);

    const health = await reportOn(0);
    expect(health.en.text).toContain("Healthy services 0/25");
    expect(health.en.text).toContain("- and 45 more");
    expect(await health.page()).toMatch(/More with a fault<\/b>\s*<span class="value">5</);
    expect(health.section("Expiring certificates")).toContain("and 22 more");
    const capacity = await reportOn(0, "capacity");
    expect(capacity.en.text).toContain("Out within 30 days 25");
    expect(capacity.section("What runs out when")).toContain("and 5 more");
    expect(capacity.section("Fullest now")).toMatch(/and \d\d more/);
  });
});
