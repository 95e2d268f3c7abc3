// Sends the same flood of alerts to Alertmanager and to Dutyroom. docs/benchmarks.md has the method.
import pg from "pg";
import { call, momentWhen, seconds } from "./measure.ts";
import { Servers } from "./servers.ts";

const ALERTS = 20_000;
const BATCH = 100;
const MOST_TIMES_SLOWER = 2.5;
const CRITICAL_WITHIN_MS = 2000;

const alertOf = (alertname: string, severity: string, instance: string) => ({
  status: "firing",
  labels: { alertname, severity, instance, job: "node", env: "prod" },
  annotations: { summary: `${instance} is in trouble` },
  startsAt: new Date().toISOString(),
});

type Batch = ReturnType<typeof alertOf>[];

const floodOf = (names: number): Batch[] =>
  Array.from({ length: ALERTS / BATCH }, (_, batch) =>
    Array.from({ length: BATCH }, (_, place) => batch * BATCH + place).map((n) =>
      alertOf(`Rule${n % names}`, "warning", `host-${n}:9100`),
    ),
  );

async function timeFlood(url: string, bodies: string[], queryable: () => Promise<number>, halfway?: () => void) {
  const start = performance.now();
  for (const [sent, body] of bodies.entries()) {
    if (sent === bodies.length / 2) halfway?.();
    await call(url, body);
  }
  const acceptedMs = performance.now() - start;
  const done = await momentWhen(`all alerts sent to ${url}`, async () => (await queryable()) >= ALERTS);
  return { acceptedMs, queryableMs: done - start };
}

async function floodAlertmanager(servers: Servers, flood: Batch[]) {
  const url = `${await servers.alertmanager()}/api/v2/alerts`;
  const bodies = flood.map((alerts) => JSON.stringify(alerts));
  return timeFlood(url, bodies, async () => JSON.parse(await call(url)).length);
}

async function floodDutyroom(servers: Servers, flood: Batch[]) {
  const { url, databaseUrl, chat } = await servers.dutyroom();
  const intake = `${url}/alerts/am`;
  async function inIncidents() {
    const { items } = JSON.parse(await call(`${url}/api/incidents`)) as {
      items: { title: string; alertCount: number }[];
    };
    return items.reduce((sum, { title, alertCount }) => sum + (title.startsWith("PaymentsDown") ? 0 : alertCount), 0);
  }
  async function timeCritical() {
    const start = performance.now();
    await call(intake, JSON.stringify({ alerts: [alertOf("PaymentsDown", "critical", "pay-1")] }));
    const isInChat = () => chat.received.some(({ text }) => text.includes("PaymentsDown"));
    return (await momentWhen("the critical alert", isInChat)) - start;
  }
  const bodies = flood.map((alerts) => JSON.stringify({ version: "4", status: "firing", alerts }));
  let criticalMs = Promise.resolve(Number.NaN);
  const times = await timeFlood(intake, bodies, inIncidents, () => {
    criticalMs = timeCritical();
  });
  return { ...times, criticalMs: await criticalMs, lost: await countLost(databaseUrl, flood) };
}

async function countLost(databaseUrl: string, flood: Batch[]): Promise<number> {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  const query = "select alert #>> '{labels,instance}' as instance from alerts join incidents on id = incident_id";
  const { rows } = await client.query(query).finally(() => client.end());
  const stored = new Set(rows.map(({ instance }) => instance));
  return flood.flat().filter(({ labels }) => !stored.has(labels.instance)).length;
}

/** Each has the machine to itself, on servers that have just started. */
async function alone<Result>(measure: (servers: Servers, flood: Batch[]) => Promise<Result>, flood: Batch[]) {
  const servers = new Servers();
  return measure(servers, flood).finally(() => servers.stop());
}

console.log("| Alert names | Receiver | Accepted | Queryable | Ratio | Lost | Critical alert in chat |");
console.log("|---|---|---|---|---|---|---|");
for (const names of [5, ALERTS]) {
  const flood = floodOf(names);
  const theirs = await alone(floodAlertmanager, flood);
  const ours = await alone(floodDutyroom, flood);
  const ratio = ours.queryableMs / theirs.queryableMs;
  console.log(`| ${names} | Alertmanager | ${seconds(theirs.acceptedMs)} | ${seconds(theirs.queryableMs)} | | | |`);
  const cells = [seconds(ours.acceptedMs), seconds(ours.queryableMs), ratio.toFixed(1), ours.lost];
  console.log(`| ${names} | Dutyroom | ${cells.join(" | ")} | ${seconds(ours.criticalMs)} |`);
  if (!(ratio <= MOST_TIMES_SLOWER && ours.criticalMs <= CRITICAL_WITHIN_MS && ours.lost === 0)) process.exitCode = 1;
}
if (process.exitCode) {
  console.error(`Missed a target: a ratio of ${MOST_TIMES_SLOWER}, none lost, ${seconds(CRITICAL_WITHIN_MS)} to chat.`);
}
