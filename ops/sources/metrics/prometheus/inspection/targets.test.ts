import { afterAll, beforeAll, expect, it } from "vitest";
import { createRedactor } from "../../../../../core/redact/redact.ts";
import { describeOnEachServer } from "../../../../../test/support/backfill.ts";
import { freePort } from "../../../../../test/support/servers.ts";
import { sourceSchema, sourceTools } from "../../../registry.ts";

const NOW = new Date("2026-03-02T12:00:00Z");
const inDays = (days) => NOW.getTime() / 1000 + days * 86_400;

describeOnEachServer("down targets and certificates", (backfill) => {
  let prometheus: Awaited<ReturnType<typeof backfill>>;
  beforeAll(async () => {
    prometheus = await backfill(NOW, {
      seconds: 1200,
      step: 1,
      series: {
        'up{service="web",instance="w:1"}': (ago) => Number(ago > 50 || ago < 45),
        'up{service="cart",instance="c:1"}': (ago) => Number(ago > 20),
        'up{app="pay",instance="p:1"}': () => 1,
        'up{app="pay",instance="p:2"}': (ago) => Number(ago > 30),
        'up{job="retired",instance="r:1"}': () => 0,
        'up{job="shaky",instance="s:1"}': (ago) => Number(ago % 20 < 15),
        'up{job="gone",instance="g:1"}': (ago) => (ago > 310 ? 1 : undefined),
        'probe_success{service="shop",instance="https://shop"}': (ago) => Number(ago > 600),
        'probe_ssl_earliest_cert_expiry{service="shop",instance="https://shop"}': (ago) =>
          ago > 600 ? inDays(0) - 600 : undefined,
        'probe_ssl_earliest_cert_expiry{service="pay",instance="https://pay"}': () => inDays(5),
        'probe_ssl_earliest_cert_expiry{service="web",instance="https://web"}': (ago) => inDays(ago > 60 ? 1 : 90),
        'probe_ssl_earliest_cert_expiry{service="gone",instance="https://gone"}': (ago) =>
          ago > 600 ? inDays(-1) : undefined,
      },
    });
  });
  afterAll(() => prometheus.stop());

  function use(name, args = {}, { url = prometheus.url, now = NOW } = {}) {
    const tools = sourceTools({ main: sourceSchema.parse({ type: "prometheus", url }) }, { now: () => now });
    return tools
      .find((tool) => tool.name === name)
      .run(args, { signal: new AbortController().signal, redact: createRedactor([]).redact });
  }

  it("ranks a dead service above a partial, a flapping and an old outage, and says since when", async () => {
    const { text, reading } = (await use("check_targets", { since: "2026-03-02T11:55:00Z" })).evidence;
    expect(text).toMatch(
      /^Down or unsteady: 6 among 4 services and 3 hosts or scrape jobs\.\ncart: 1 of 1 targets down \(c:1\), since/,
    );
    expect(reading.signs.map(({ service }) => service).slice(0, 4)).toEqual(["cart", "pay", "shop", "shaky"]);
    const [cart, pay] = reading.signs;
    expect(Math.abs(Date.parse(cart.since) - Date.parse("2026-03-02T11:59:40Z"))).toBeLessThan(4000);
    expect([cart.chart.lines[0].values[0], cart.chart.lines[0].values.at(-1)]).toEqual([1, 0]);
    expect(pay).toMatchObject({ kind: "down", instance: "p:2", says: { en: "1 of 2 targets down (p:2)" } });
    expect(text).toContain("retired: 1 of 1 targets down (r:1), and not up at any time looked at");
    expect(text).toContain("gone: all its targets are gone from Prometheus");
  });

  it("clears a service that only restarted", async () => {
    expect((await use("check_targets", { service: "web" })).evidence).toMatchObject({
      text: "Every target and probe is up: 1 in 1 service.",
      reading: { examined: { kinds: ["down"], services: ["web"] }, signs: [] },
    });
  });

  it("blames no service when Prometheus has stopped hearing from them all", async () => {
    const outcome = await use("check_targets", {}, { now: new Date(NOW.getTime() + 600_000) });
    expect(outcome).toMatchObject({ status: "failed", reason: expect.stringContaining("no new sample of any target") });
  });

  it("works on a minute of history", async () => {
    const { reading } = (await use("check_targets", {}, { now: new Date(NOW.getTime() - 1_140_000) })).evidence;
    expect(reading.signs.map(({ service }) => service)).toContain("retired");
    expect(reading.examined.services).toHaveLength(7);
  });

  it("finds an expired certificate that its probe no longer reports, but not a renewed or a removed one", async () => {
    expect((await use("check_certificates")).evidence.reading.signs).toMatchObject([
      { kind: "certificate", service: "shop", strength: 1, since: "2026-03-02T11:50:00.000Z" },
      { service: "pay", strength: 0.6, says: { en: expect.stringContaining("expires in 5d") } },
    ]);
    expect((await use("check_certificates", { service: "web" })).evidence.text).toMatch(/^None of 1 .* in 90d/);
  });

  it.each(["check_targets", "check_certificates"])("%s tells nothing found from could not look", async (name) => {
    expect((await use(name, { service: 'no"} or up{a="' })).status).toBe("empty");
    expect((await use(name, {}, { url: `http://127.0.0.1:${await freePort()}` })).status).toBe("failed");
  });
});
