import type { Db } from "../../core/db/store.ts";
import { DAY_MS, HOUR_MS, later, MINUTE_MS } from "../../core/util/clock.ts";
import { changes } from "../../ops/changes/tables.ts";
import { causes } from "../../ops/diagnosis/learning/tables.ts";
import { verdicts } from "../../ops/diagnosis/tables.ts";
import { alerts, incidents } from "../../ops/incidents/tables.ts";
import type { Recording } from "./backfill.ts";

const [HOUR, DAY, MIB] = [3600, 86_400, 2 ** 20];
const SPAN = 8 * DAY;

/** Eight days of a shop. Checkout has just begun to fail, a search node is down, and two disks are filling. */
export function shopMetrics(end: Date): Recording {
  const series: Recording["series"] = {};
  const put = (name: string, valueAt: (ago: number) => number) => {
    series[name] = (ago) => (ago < 2 * HOUR || ago % 300 === 0 ? valueAt(ago) : undefined);
  };
  const counter = (perSecond: number) => (ago: number) => perSecond * (SPAN - ago);
  for (const service of ["checkout", "search", "catalogue", "payments"]) {
    const labels = `service="${service}",instance="${service}-1:8080"`;
    put(`up{${labels}}`, () => 1);
    put(`http_requests_total{${labels},code="200"}`, counter(40));
    const burst = (ago: number) => (service === "checkout" ? 8 * Math.max(0, 720 - ago) : 0);
    put(`http_requests_total{${labels},code="500"}`, (ago) => counter(0.008)(ago) + burst(ago));
  }
  put('up{service="search",instance="search-2:8080"}', (ago) => Number(ago > 600));
  const disks: [string, string, (days: number) => number][] = [
    ["db-1", "/data", (days) => 0.86 - 0.028 * days + 0.004 * Math.sin(2 * Math.PI * days)],
    ["logs-1", "/var/log", (days) => 0.71 - 0.014 * days + 0.008 * Math.sin(2 * Math.PI * days)],
    ["web-1", "/", () => 0.42],
  ];
  for (const [host, mount, used] of disks) {
    const labels = `{service="${host}",mountpoint="${mount}",fstype="ext4"}`;
    put(`node_filesystem_size_bytes${labels}`, () => 5e11);
    put(`node_filesystem_avail_bytes${labels}`, (ago) => 5e11 * (1 - used(ago / DAY)));
  }
  put('node_cpu_seconds_total{service="web-1",mode="idle"}', counter(0.88));
  put('node_memory_MemTotal_bytes{service="web-1"}', () => 100);
  put('node_memory_MemAvailable_bytes{service="web-1"}', () => 78);
  const pod = 'namespace="shop",pod="payments-0",container="payments"';
  put(`kube_pod_container_status_running{${pod}}`, () => 1);
  put(`container_memory_working_set_bytes{${pod}}`, () => 700 * MIB);
  put(`kube_pod_container_resource_requests{${pod},resource="memory"}`, () => 512 * MIB);
  for (const [name, days] of Object.entries({ payments: 12.5, catalogue: 74.5 })) {
    const labels = `{service="${name}",instance="${name}.example.com:443"}`;
    put(`probe_ssl_earliest_cert_expiry${labels}`, () => end.getTime() / 1000 + days * DAY);
  }
  return { seconds: SPAN, step: 30, series };
}

export const shopToml = (url: string) => `
[sources.prom]
type = "prometheus"
url = "${url}"
[slos.checkout]
service = "checkout"
objective = 99.9
window = "7d"
[slos.catalogue]
service = "catalogue"
objective = 99.9
window = "7d"
`;

/** Title, service, days ago, minutes to acknowledge and to resolve, and firings. */
const PAST: [string, string, number, number | null, number | null, number][] = [
  ["SlowQueries", "catalogue", 40, 20, 90, 1],
  ["QueueBacklog", "mail", 26, null, 10, 9],
  ["HighErrorRate", "checkout", 21, 2, 30, 1],
  ["QueueBacklog", "mail", 20.9, null, 10, 12],
  ["HighLatency", "search", 12, 4, 50, 2],
  ["HighLatency", "search", 6, 6, 40, 1],
  ["HighErrorRate", "checkout", 0.3, 8, 20, 1],
  ["InstanceDown", "search", 0.006, null, null, 1],
];

/** A month of the shop's incidents, with last night's deploy. */
export async function recordShopHistory(db: Db, now: Date) {
  for (const [title, service, daysAgo, acknowledged, resolved, firings] of PAST) {
    const at = later(now, -daysAgo * DAY_MS);
    const after = (minutes: number | null) => (minutes === null ? null : later(at, minutes * MINUTE_MS));
    const severity = title === "HighErrorRate" ? "critical" : "warning";
    const [{ id: incidentId }] = await db
      .insert(incidents)
      .values({
        ...{ title, service, severity, group: title, audience: "", targets: [], agent: "sre" },
        ...{ status: resolved ? "resolved" : "open", joinableUntil: at, startedAt: at, openedAt: at },
        ...{ acknowledgedAt: after(acknowledged), resolvedAt: after(resolved) },
      })
      .returning();
    await db.insert(alerts).values({
      ...{ incidentId, key: title, source: "am", name: title, severity, alert: { name: title, labels: {} }, firings },
      ...{ firing: !resolved, state: resolved ? "resolved" : "firing", startedAt: at, changedAt: at, deliveryId: 1 },
      ...{ firstStartedAt: at, firstSeverity: severity, heardAt: at },
    });
    const verdict = { incidentId, service, playbook: "", digest: "", says: "", evidence: [], likely: true, at };
    if (title === "HighErrorRate") await db.insert(verdicts).values({ ...verdict, kind: "deploy" });
    if (title === "QueueBacklog") await db.insert(verdicts).values({ ...verdict, kind: "deploy", feedback: "wrong" });
    if (title === "HighLatency") {
      const cause = "Index rebuild starves the query threads";
      await db
        .insert(causes)
        .values({ incidentId, cause, evidence: [], confirmedBy: "alice", confirmedAt: at, studiedAt: at });
    }
  }
  const deploy = {
    source: "ci",
    kind: "deploy",
    service: "checkout",
    version: "v2.14.0",
    summary: "Retry card payments",
  };
  await db.insert(changes).values([
    { ...deploy, identity: "1", status: "started", at: later(now, -8.1 * HOUR_MS) },
    { ...deploy, identity: "2", status: "succeeded", at: later(now, -8 * HOUR_MS) },
  ]);
}
