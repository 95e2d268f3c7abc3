import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { createRedactor } from "../../../../../core/redact/redact.ts";
import { parseDuration } from "../../../../../core/util/clock.ts";
import { describeOnEachServer } from "../../../../../test/support/backfill.ts";
import { fleet } from "../../../../../test/support/fleet.ts";
import { freePort } from "../../../../../test/support/servers.ts";
import { prometheusSource } from "../source.ts";

const END = new Date("2026-03-01T10:00:00Z");
const DAY = 86_400;
const MINUTE_OLD = { step: 1, scrapes: 60, faulty: 14, endsAgo: 0 };
const HOURS_OLD = { step: 60, scrapes: 160, faulty: 14, endsAgo: DAY };
const LAST_WEEK = { step: 60, scrapes: 30, faulty: 1, endsAgo: 8 * DAY };

const ago = (seconds) => new Date(END.getTime() - seconds * 1000);

function run(url, name, args, now) {
  const source = { id: "main", ...prometheusSource.schema.parse({ type: "prometheus", url }) };
  const tool = prometheusSource.tools([source], { now: () => now }).find((one) => one.name === name);
  return tool.run(tool.parameters.parse(args), {
    signal: new AbortController().signal,
    redact: createRedactor([]).redact,
  });
}

const CHECKS = ["cpu", "memory", "disk", "gc", "requests", "latency", "canary"].map((what) => `check_${what}`);

describeOnEachServer("diagnosis", (backfill, program) => {
  // VictoriaMetrics 1.79 stretches a rate's range to five scrapes where those are two seconds apart or less.
  const young = { ...MINUTE_OLD, step: program === "prometheus" ? 1 : 5 };
  let server = { url: "", stop: async () => {} };
  beforeAll(async () => {
    server = await backfill(END, ...[LAST_WEEK, HOURS_OLD, young].map(fleet));
  }, 120_000);
  afterAll(() => server.stop());

  describe.each([
    [`sixty scrapes of history at ${young.step} s`, young],
    ["hours of history at 60 s", HOURS_OLD],
  ])("with %s", { timeout: 60_000 }, (_name, { step, faulty, endsAgo }) => {
    const faultAt = ago(endsAgo + faulty * step);
    const ask = (name, args = {}, now = ago(endsAgo)) => run(server.url, name, args, now);
    async function check(name, args = {}) {
      const { evidence } = await ask(name, args);
      const { signs } = evidence.reading;
      const found = signs.map(({ kind, service }) => `${kind} ${service}`).sort();
      const of = (name, kind?) => signs.find((sign) => sign.service === name && (!kind || sign.kind === kind));
      return { ...evidence, ...evidence.reading, found, of };
    }
    const expectOnset = ({ since }) => {
      expect(Date.parse(since)).toBeGreaterThanOrEqual(faultAt.getTime());
      expect(Date.parse(since)).toBeLessThanOrEqual(faultAt.getTime() + 3000 * step);
    };

    it("finds the CPU hog, throttling and a saturated host, but not what is busy as ever, tiny or restarted", async () => {
      const { found, of, examined, query } = await check("check_cpu");
      expect(found).toEqual(["cpu boxed", "cpu db1", "cpu hog"]);
      expect(of("hog").says.en).toMatch(/^CPU 0\.9\d cores, up from 0\.05 cores$/);
      expect(of("hog").strength).toBeGreaterThan(0.9);
      expect(of("hog").chart.lines[0].values.length).toBeLessThanOrEqual(120);
      expect(of("hog").chart.lines[0].values.at(-1)).toBeGreaterThan(0.8);
      expectOnset(of("hog"));
      expect(examined.services).toEqual(expect.arrayContaining(["always-busy", "patchy", "restarted"]));
      expect(query).toContain(`rate(process_cpu_seconds_total[${3 * step}s])`);
    });

    it("tells a leak from a step, and finds OOM kills and crash loops", async () => {
      const { found, of } = await check("check_memory");
      expect(found).toEqual(["crashing looping", "memory boxed", "memory killed", "memory leaky", "memory stepped"]);
      expect(of("leaky").says.en).toContain("as a leak does");
      expect(of("stepped").says.en).toBe("Memory 300 MiB, up from 100 MiB, not growing steadily");
      expect(of("leaky").strength).toBeGreaterThan(of("stepped").strength);
      expect(of("boxed").says.en).toMatch(/94% of its limit, which it reaches in/);
      expect(of("looping").says.en).toBe("Restarted 4 times");
      expectOnset(of("leaky"));
    });

    it("says when a disk will be full, and makes little of one that has long been tight", async () => {
      const { found, of } = await check("check_disk");
      expect(found).toEqual(["disk filling", "disk long-tight", "disk many-files"]);
      const [, left] = /^Disk use of \/data 77%, up from 40%, full in (.+) at this rate$/.exec(of("filling").says.en);
      expect(Math.floor(parseDuration(left.replace(" ", "")) / 1000 / step)).toBeOneOf([8, 9]);
      expect(of("filling").strength).toBe(0.3);
      expect(of("many-files")).toMatchObject({ strength: 1, says: { en: "Inode use of /data 100%, up from 50%" } });
      expect(of("long-tight")).toMatchObject({ strength: 0.3, since: undefined });
    });

    it("finds Full GC, even in a series that only just appeared, and ignores young collections", async () => {
      const { found, of, examined } = await check("check_gc");
      expect(found).toEqual(["gc spring", "gc thrashing"]);
      expect(of("thrashing").says.en).toMatch(/\d+ collections, heap 96% full after them/);
      expect(examined.services).toContain("young");
    });

    it("finds failures in every convention, by instance and by callee", async () => {
      const { found, of, calls, partial } = await check("check_requests");
      const failing = [
        "canary-both",
        "canary-failing",
        "dead",
        "grpc",
        "meshed",
        "micrometer",
        "one-bad",
        "otel",
        "stranded",
      ];
      expect(found).toEqual([...failing.map((name) => `errors ${name}`), "traffic deserted"]);
      expect(of("one-bad").instance).toBe("one-bad:1");
      expect(of("stranded").says.en).toMatch(/of its calls to dead fail/);
      expect(of("dead").says.en).toBe("Error rate 100%, up from 0%, in calls from stranded");
      expectOnset(of("stranded"));
      expect(calls.map(String).sort()).toEqual(["front,middle", "middle,slow", "stranded,dead"]);
      expect(partial).toBe("Too little recent data from idle.");
    });

    it("follows slowness down the calls", async () => {
      const { found, of } = await check("check_latency");
      expect(found).toEqual(["canary-slow", "front", "middle", "replaced", "slow"].map((name) => `latency ${name}`));
      expect(of("front").says.en).toMatch(/(9\d|100)(\.\d)?% of it waiting on middle/);
      expect(of("slow").says.en).toMatch(/^Mean latency \d{3}ms, up from [\d.]+ms, p99 (9\d\dms|1s)$/);
      expectOnset(of("slow"));
    });

    it("blames a canary only when it is significantly worse than its baseline", async () => {
      const { found, of, text, examined } = await check("check_canary");
      expect(found).toEqual(["canary canary-failing", "canary canary-slow"]);
      expect(of("canary-failing").says.en).toMatch(/% on version v10 against 0% on v9/);
      expect(text).toMatch(/canary-tiny: .*too few requests to tell/);
      expect(examined.services).toContain("canary-fine");
      expect(examined.services).not.toContain("canary-tiny");
    });

    it("finds a bad canary within a few scrapes, and never takes a replaced version for its baseline", async () => {
      const early = ago(endsAgo + (faulty - 5) * step);
      const { evidence } = await ask("check_canary", { since: early.toISOString() }, early);
      const blamed = evidence.reading.signs.map(({ service }) => service);
      expect(blamed).toContain("canary-failing");
      expect(blamed).not.toContain("replaced");
    });

    it("ranks the dependency two hops down first", async () => {
      const { evidence } = await ask("rank_causes", { service: "front" });
      expect(evidence.text.split("\n")[1]).toMatch(/^1\. slow /);
    });

    it("finds the same from an alert that has only just fired", async () => {
      const { found, of } = await check("check_cpu", { service: "hog", since: ago(endsAgo).toISOString() });
      expect(found).toEqual(["cpu hog"]);
      expectOnset(of("hog"));
    });

    it("finds nothing before the faults but the tight disk", async () => {
      const outcomes = await Promise.all(CHECKS.map((name) => ask(name, {}, faultAt)));
      const signs = outcomes.flatMap(({ evidence }) => evidence.reading.signs);
      expect(signs.map(({ service }) => service)).toEqual(["long-tight"]);
      expect(outcomes[0].evidence.text).toMatch(/^No sign of rising CPU use in \d+ services/);
    });
  });

  describe("exploring", { timeout: 60_000 }, () => {
    const ask = (name, args = {}) => run(server.url, name, args, ago(DAY));
    const textOf = async (name, args) => (await ask(name, args)).evidence.text;

    it("takes a service's name as text, whatever is in it", async () => {
      const { evidence } = await ask("check_cpu", { service: 'a"$1.*' });
      expect(evidence.reading.examined.services).toEqual(['a"$1.*']);
      expect(await ask("check_cpu", { service: "odd" })).toMatchObject({ status: "empty" });
    });

    it("is empty, not healthy, where there are no such metrics", async () => {
      for (const name of [...CHECKS, "service_dependencies", "rank_causes", "metric_discover"]) {
        expect(await ask(name, { service: "nobody" }), name).toMatchObject({ status: "empty" });
      }
    });

    it("lists a service's callers and callees", async () => {
      const lines = (await textOf("service_dependencies", { service: "middle" })).split("\n");
      expect(lines.slice(1).sort()).toEqual([
        expect.stringMatching(/^- front → middle: [\d.]+\/s, 0% failed, mean \d+ms$/),
        expect.stringMatching(/^- middle → slow: /),
      ]);
    });

    it("finds metrics by a word, then one's labels", async () => {
      expect(await textOf("metric_discover", { search: "JVM_memory" })).toBe(
        "2 metrics:\n- jvm_memory_max_bytes (2 series)\n- jvm_memory_used_bytes (2 series)",
      );
      expect(await textOf("metric_discover", { search: "http_requests_total", service: "one-bad" })).toBe(
        'http_requests_total has 3 series:\n- code: "200", "500"\n- instance: "one-bad:1", "one-bad:2"\n- service: "one-bad"',
      );
      expect(await ask("metric_discover", { search: '.*"}' })).toMatchObject({ status: "empty" });
    });

    it("compares with last week, and says when there is no yesterday", async () => {
      expect(await textOf("metric_compare", { query: "queue_depth", against: "last_week" })).toContain(
        "queue_depth: 40 now, 10 last week (+300%)",
      );
      const { evidence } = await ask("metric_compare", { query: "queue_depth" });
      expect(evidence.partial).toBe("There is no data from yesterday to compare with.");
    });

    it("finds the series that changed, and does not judge NaN", async () => {
      const query = '{__name__=~"process_resident.*|not_a_number", service=~"stepped|sawtooth|"}';
      const { evidence } = await ask("metric_anomalies", { query });
      expect(evidence.text).toMatch(
        /^1 of 2 series .*\n.*"stepped".*shifted from 104857600 to 314572800, starting at 2026-02-28T09:47:00Z$/,
      );
      // VictoriaMetrics stores no NaN.
      expect(evidence.partial).toBe(program === "prometheus" ? "1 series have too few values to judge." : undefined);
    });

    it("blames the caller for a query that does not parse", async () => {
      expect(await ask("metric_anomalies", { query: "rate(" })).toMatchObject({ status: "failed", fault: "arguments" });
    });
  });
});

it("fails, rather than finding nothing, when Prometheus cannot be reached", async () => {
  const outcome = await run(`http://127.0.0.1:${await freePort()}`, "check_requests", {}, END);
  expect(outcome).toMatchObject({ status: "failed", reason: expect.stringContaining("connection") });
});
