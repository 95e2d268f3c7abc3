import { DAY_MS, later, MINUTE_MS } from "../../../core/util/clock.ts";
import { incidents } from "../../../ops/incidents/tables.ts";
import { ALERT_SECRET, alert, alertSourceToml, fire } from "../../support/alerts.ts";
import { type Recording, startBackfilled } from "../../support/backfill.ts";
import { tidyAfterTest } from "../../support/cleanup.ts";
import type { Dutyroom } from "../../support/dutyroom.ts";
import { recordShopHistory } from "../../support/shop.ts";
import type { Scene } from "./scene.ts";

const [STEP_SECONDS, BROKEN_SECONDS, RECORDED_SECONDS] = [15, 420, 5400];
const CI_SECRET = "ci-secret-for-tests";

/** Payments has been failing since its deploy, and checkout with it. */
function badDeploy(): Recording {
  const series: Recording["series"] = {};
  for (const [service, worst] of Object.entries({ checkout: 0.18, payments: 0.31, catalogue: 0 })) {
    const failing = (ago: number) =>
      (0.004 + worst * Math.min(1, Math.max(0, BROKEN_SECONDS - ago) / 60)) *
      (1 + 0.12 * Math.sin(ago / 23) + 0.08 * Math.sin(ago / 61));
    const counter = (perSecond: (ago: number) => number) => (ago: number) => {
      let total = 0;
      for (let at = RECORDED_SECONDS; at >= ago; at -= STEP_SECONDS) total += perSecond(at) * STEP_SECONDS;
      return total;
    };
    const labels = `service="${service}",instance="${service}-1:8080"`;
    series[`up{${labels}}`] = () => 1;
    series[`http_requests_total{${labels},code="200"}`] = counter((ago) => 40 * (1 - failing(ago)));
    series[`http_requests_total{${labels},code="500"}`] = counter((ago) => 40 * failing(ago));
    series[`process_cpu_seconds_total{${labels}}`] = counter(() => 0.2);
    series[`process_resident_memory_bytes{${labels}}`] = () => 4e8;
  }
  return { seconds: RECORDED_SECONDS, step: STEP_SECONDS, series };
}

const toml = (prometheusUrl: string) => `
${alertSourceToml(["hook:payments-oncall", "hook:ops"], "investigate = true")}
[change_sources.ci]
type = "generic"
secret = "${CI_SECRET}"
[sources.prom]
type = "prometheus"
url = "${prometheusUrl}"
[services.checkout]
dependencies = ["payments", "catalogue"]
[services.payments]
[services.catalogue]
[rotas.shop]
people = ["alice", "bob"]
timezone = "Europe/Berlin"
start = "2026-01-05"
[escalations.shop]
notify = ["oncall:shop", "person:root"]
`;

/** The checks' numbers are the playbooks' to choose, so the scripted agent reads them from its briefing. */
function investigate({ lastUserText }: { lastUserText: string }) {
  const cite = (tool: string) => new RegExp(`(\\[E\\d+\\]) ${tool}`).exec(lastUserText)?.[1] ?? "";
  return `The errors in **payments** began with v2.15.0 ${cite("\\w*changes")}, and checkout fails only because it calls payments ${cite("check_requests")}. CPU and memory are flat, so more replicas would not help. **Roll back to v2.14.2.**`;
}

/** Fires the alert, and returns its incident's number once the playbooks and the agent have spoken. */
export async function breakPayments(room: Dutyroom): Promise<number> {
  const ago = (minutes: number) => later(room.clock.now(), -minutes * MINUTE_MS).toISOString();
  await recordShopHistory(room.app.runtime.db, later(room.clock.now(), -3 * DAY_MS));
  await room.app.runtime.db.update(incidents).set({ alertCount: 1 });
  await room.api("/api/incidents/3/cause", { cause: "The card gateway's certificate expired", fix: "Renewed it" });
  await room.api("/api/incidents/7/cause", { cause: "A release retried declined cards", fix: "Rolled back" });
  const deploy = { service: "payments", version: "v2.15.0", summary: "Pool gateway connections", author: "bob" };
  await room.post("/changes/ci", { ...deploy, at: ago(7.5) }, CI_SECRET);
  const annotations = { summary: "18% of checkout requests fail", runbook_url: "https://wiki.example.com/checkout" };
  await fire(room, alert("HighErrorRate", { service: "checkout" }, { annotations, startsAt: ago(4) }));
  await room.heard(({ text }) => text.includes("Roll back to"));
  return (await room.api("/api/incidents?limit=1")).items[0].id;
}

export default {
  async plan() {
    const prometheus = await startBackfilled(new Date(), badDeploy());
    tidyAfterTest(prometheus.stop);
    return { toml: toml(prometheus.url), script: investigate };
  },
  async fill(room) {
    const id = await breakPayments(room);
    const inDays = (days: number) => later(room.clock.now(), days * DAY_MS).toISOString();
    await room.ask(`/note ${id} Told support that card payments are failing.`);
    await room.api("/api/rotas/shop/overrides", { person: "root", from: inDays(1), until: inDays(2) });
    await room.api("/api/silences", { matchers: ['service="mail"'], startsAt: inDays(1), reason: "Moving the queue" });
    await fire(room, alert("QueueBacklog", { service: "mail", severity: "warning" }));
    await room.heard(({ text }) => text.includes(`#${id + 1} QueueBacklog`));
    await room.api(`/api/incidents/${id + 1}/silence`, { duration: "4h", reason: "The newsletter is going out" });
    await room.post("/alerts/am", '{"alerts": [{"labels": ', ALERT_SECRET);
    return {
      incident: `/incidents/${id}`,
      evidence: `/incidents/${id}#E1`,
      silencing: { path: `/incidents/${id}`, act: (page) => page.press(/^(Silence|静默)$/) },
      resolved: "/incidents/7",
      list: "/incidents",
      chat: `/chat?incident=${id}`,
      rotas: "/rotas",
      silences: "/silences",
      deliveries: { path: "/alert-deliveries", act: (page) => page.locator("summary").first().click() },
    };
  },
} satisfies Scene;
