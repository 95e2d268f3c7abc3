import { expect, it } from "vitest";
import { START, seededNoise, seriesOf } from "../../../test/support/series.ts";
import { describeColumn } from "./columns.ts";
import { estimateIncidentAt } from "./incident-time.ts";
import { kindOf } from "./kinds.ts";
import { type Incident, rankCauses } from "./rank.ts";

const NORMAL = { latency: 0.05, client_latency: 0.02, error_rate: 0, cpu: 20, requests: 100, node_cpu: 30, up: 1 };
const incidentAt = START + 48 * 5;
const target = { service: "web", metric: "latency" };
const edges = [
  ["web", "cart"],
  ["web", "search"],
  ["cart", "db"],
] as const;

/** Five minutes of five services, with the given levels during the last minute. */
function shop(faults: Record<string, Record<string, number>>): Incident {
  const noise = seededNoise(7);
  const metricsOf = (service: string) =>
    Object.entries(NORMAL).map(([metric, normal]) => {
      const level = (row: number) => (row < 48 ? normal : (faults[service]?.[metric] ?? normal));
      return [metric, seriesOf(60, 5, (row) => level(row) * (metric === "up" ? 1 : 1 + 0.03 * noise()))];
    });
  const services = ["web", "cart", "search", "db", "batch"].map((name) => [name, Object.fromEntries(metricsOf(name))]);
  return { series: Object.fromEntries(services), incidentAt, edges };
}

const culprit = (incident: Incident) => rankCauses(incident).ranking[0]?.service;
const slowDb = { web: { latency: 0.6 }, cart: { latency: 0.55 }, db: { latency: 0.5 } };

it("follows slowness two hops down, past a noisy neighbour, and quotes both levels", () => {
  const [first] = rankCauses({ ...shop({ ...slowDb, batch: { cpu: 99, node_cpu: 90 } }), target }).ranking;
  expect(first?.service).toBe("db");
  expect(first?.why).toMatch(/^latency rose from [45]\d(\.\d)?ms to [45]\d\dms \(read as seconds\)/);
});

it("blames the caller when its callee is too little slower, or too seldom called, to explain it", () => {
  expect(culprit(shop({ cart: { latency: 2 }, db: { latency: 0.07 } }))).toBe("cart");
  expect(culprit({ ...shop({ web: { latency: 0.5 }, search: { latency: 0.9, requests: 1 } }), target })).toBe("web");
});

it("finds the service under strain with no graph and no target", () => {
  expect(culprit({ ...shop({ ...slowDb, db: { latency: 0.5, cpu: 95 } }), edges: [] })).toBe("db");
});

it("follows errors to a service that is down", () => {
  const down = shop({ web: { error_rate: 0.3 }, search: { up: 0 } });
  expect(culprit({ ...down, target: { service: "web", metric: "error_rate" } })).toBe("search");
});

it("suspects the link when a caller waits for a callee that is quick inside", () => {
  expect(culprit(shop({ cart: { latency: 0.4, client_latency: 0.37 } }))).toBe("db");
});

it("blames a caller that stopped calling", () => {
  expect(culprit(shop({ db: { requests: 0 } }))).toBe("cart");
});

it("copes with a cycle and with edges to services that have no metrics", () => {
  expect(culprit({ ...shop({ db: { latency: 1 } }), edges: [...edges, ["db", "web"], ["db", "s3"]] })).toBe("db");
});

it("scores nobody highly, and finds no incident, when nothing got worse", () => {
  const calm = shop({ cart: { latency: 0.01, cpu: 5 } });
  expect(rankCauses(calm).confidence).toBeUndefined();
  expect(rankCauses(calm).ranking.filter(({ score }) => score >= 1)).toEqual([]);
  expect(estimateIncidentAt(calm)).toBeUndefined();
});

it("works out when the incident began", () => {
  expect(estimateIncidentAt(shop(slowDb))).toBe(incidentAt);
});

it.each([
  ["http_request_duration_seconds", "latency"],
  ["grpc.client.latency", "waiting"],
  ["request-errors", "errors"],
  ["CPUUtilization", "resource"],
  ["jvm_gc_duration", "resource"],
  ["node_cpu_percent", "host"],
  ["successRate", "success"],
  ["updates", "other"],
])("reads %s as %s", (metric, kind) => {
  expect(kindOf(metric)).toBe(kind);
});

it.each([
  ["latency_p90", 40, "from 40 to 80"],
  ["latency_ms", 0.4, "from 0.4 to 0.8"],
  ["latencyMs", 0.4, "from 0.4 to 0.8"],
  ["items_latency", 0.4, "from 400ms to 800ms (read as seconds)"],
])("words %s at %d in a unit only where that is likely to be seconds", (metric, before, words) => {
  expect(describeColumn({ metric, kind: "latency", before, level: 2 * before })).toBe(`${metric} rose ${words}`);
});
