import { afterAll, beforeAll, expect, it } from "vitest";
import { createRedactor } from "../../../../../core/redact/redact.ts";
import { describeOnEachServer } from "../../../../../test/support/backfill.ts";
import { tidyAfterTest } from "../../../../../test/support/cleanup.ts";
import { prometheusSchema } from "../settings.ts";
import { prometheusSource } from "../source.ts";
import { capacityPeaks } from "./peaks.ts";

const NOW = new Date("2026-03-02T12:00:00Z");
const [HOUR, DAY, MIB] = [3600, 86_400, 2 ** 20];
const SPAN = 22 * DAY;
const counter = (perSecond) => (ago) => perSecond * (SPAN - ago);

function requests() {
  const totals = new Map([[SPAN, 0]]);
  for (let ago = SPAN - 300; ago >= 0; ago -= 300) {
    const time = new Date(NOW.getTime() - ago * 1000);
    totals.set(
      ago,
      totals.get(ago + 300) + 300 * (time.getUTCHours() === 12 ? 50 : 10) * (time.getUTCDay() === 5 ? 2 : 1),
    );
  }
  return (ago) => totals.get(ago);
}

function pod(name, container, { cores, mib }) {
  const labels = `namespace="shop",pod="${name}",container="${container}"`;
  return {
    [`kube_pod_container_status_running{${labels}}`]: () => 1,
    [`container_cpu_usage_seconds_total{${labels}}`]: counter(cores),
    [`container_memory_working_set_bytes{${labels}}`]: () => mib * MIB,
    [`kube_pod_container_resource_requests{${labels},resource="cpu"}`]: () => 1,
    [`kube_pod_container_resource_requests{${labels},resource="memory"}`]: () => 512 * MIB,
    [`kube_pod_container_resource_limits{${labels},resource="memory"}`]: () => 1000 * MIB,
  };
}

const disk = (host, mountpoint, usedAt, fstype = "ext4") => ({
  [`node_filesystem_size_bytes{service="${host}",mountpoint="${mountpoint}",fstype="${fstype}"}`]: () => 1000,
  [`node_filesystem_avail_bytes{service="${host}",mountpoint="${mountpoint}",fstype="${fstype}"}`]: (ago) =>
    1000 - usedAt(ago),
});

describeOnEachServer("capacity", (backfill) => {
  let prometheus: Awaited<ReturnType<typeof backfill>>;
  beforeAll(async () => {
    prometheus = await backfill(
      NOW,
      {
        seconds: SPAN,
        step: 300,
        series: { 'up{job="web"}': () => 1, 'http_requests_total{job="web",code="200"}': requests() },
      },
      {
        seconds: 2 * DAY,
        step: 300,
        series: {
          ...disk("db", "/data", (ago) => 800 - (50 * ago) / DAY + 3 * Math.sin(ago)),
          ...disk("db", "/", () => 880),
          ...disk("db", "/snap", () => 1000, "squashfs"),
          'node_cpu_seconds_total{service="idle",mode="idle"}': counter(0.9),
          'node_memory_MemTotal_bytes{service="idle"}': () => 100,
          'node_memory_MemAvailable_bytes{service="idle"}': (ago) => (ago > 6 * HOUR && ago < 7 * HOUR ? 75 : 90),
          ...pod("api-7d9c6b5f4d-x2k9p", "api", { cores: 1.4, mib: 400 }),
          ...pod("api-7d9c6b5f4d-b7qzt", "api", { cores: 1.2, mib: 960 }),
          ...pod("mail-0", "mail", { cores: 0.07, mib: 400 }),
        },
      },
    );
  });
  afterAll(() => prometheus.stop());

  function use(name, args = {}, now = NOW, url = prometheus.url) {
    const group = {
      sources: [{ id: "main", ...prometheusSchema.parse({ type: "prometheus", url }) }],
      suffix: "",
    };
    const clock = { now: () => now };
    const tool = [...prometheusSource.tools(group.sources, clock), capacityPeaks("Asia/Shanghai")(group, clock)].find(
      (tool) => tool.name === name,
    );
    return tool.run(args, { signal: new AbortController().signal, redact: createRedactor([]).redact });
  }

  it("lists the fullest first, with the peak, and leaves out images", async () => {
    const { text } = (await use("capacity_utilisation")).evidence;
    expect(text).toMatch(
      /^2 of 7 resources at 85% or more\..*\napi api-7d9c6b5f4d-b7qzt, memory limit: 96% now.*\ndb \/, disk: 88% now/,
    );
    expect(text).toMatch(/idle, host memory: 10% now, 10\.\d% on average, 25% at peak/);
    expect(text).toContain("idle, host CPU: 10% now");
  });

  it("says when a growing disk will be full, and nothing of a fuller one that is steady", async () => {
    const { text } = (await use("capacity_forecast", { service: "db" })).evidence;
    expect(text).toMatch(
      /^1 of 2 running out.*\ndb \/data, disk: runs out in about (3d 2\dh|4d( \dh)?) \([23]d.* to [45]d.*\); 80% now, \+[45].*% a day$/,
    );
  });

  it("finds the disk that fills first among a hundred and more that are fuller", async () => {
    const series = Object.assign(
      disk("hasty", "/", (ago) => 550 - (150 * ago) / DAY),
      ...Array.from({ length: 110 }, (_, at) => disk(`steady-${at}`, "/", () => 700)),
    );
    const crowded = await backfill(NOW, { seconds: DAY, step: 300, series });
    tidyAfterTest(crowded.stop);
    const { text, partial } = (await use("capacity_forecast", { range: "1d" }, NOW, crowded.url)).evidence;
    expect(text).toMatch(/^1 of \d+ running out.*\nhasty \/, disk: runs out in about (2d 2\dh|3d)/);
    expect(partial).toContain("the 100 that fill fastest");
  });

  it("forecasts a query to its limit, and wants both", async () => {
    const query = 'node_filesystem_avail_bytes{mountpoint="/data"}';
    expect((await use("capacity_forecast", { query, limit: 125 })).evidence.text).toMatch(/runs out in about 1d 1\dh/);
    expect(await use("capacity_forecast", { query })).toMatchObject({ status: "failed", fault: "arguments" });
  });

  it("finds the busiest hour and day on the local clock, and does not guess from one day", async () => {
    expect((await use("capacity_peaks", { service: "web" })).evidence.text).toMatch(
      /web, requests\/s: daily at 20:00 .*weekly on Friday/,
    );
    const early = new Date(NOW.getTime() - 21 * DAY * 1000);
    expect((await use("capacity_peaks", {}, early)).reason).toContain("takes two days");
  });

  it("advises from the busiest replica, and shrinks nothing on a few hours' evidence", async () => {
    expect((await use("capacity_advice", { range: "36h" })).evidence.text.split("\n").slice(1)).toEqual([
      "shop/api (api): CPU p95 of 1.4 cores is 140% of its request. Raise the request to 2000m, or scale from 2 to 4 replicas.",
      "shop/api (api): memory peak of 960 MiB is 96% of its limit. Raise the limit to at least 1200Mi.",
      "shop/mail (mail): CPU p95 of 0.07 cores is 7% of its request. Lower the request to 100m.",
      "idle: CPU p95 is 10% and memory peak is 25%. A host of half the size would do.",
    ]);
    expect((await use("capacity_advice", { range: "3h" })).evidence).toMatchObject({
      text: expect.stringMatching(/^2 to grow and 0 to shrink/),
      partial: expect.stringContaining("Less than a day"),
    });
  });

  it.each(["utilisation", "forecast", "peaks", "advice"])("%s finds nothing for an unknown service", async (name) => {
    expect((await use(`capacity_${name}`, { service: "nobody" })).status).toBe("empty");
  });
});
