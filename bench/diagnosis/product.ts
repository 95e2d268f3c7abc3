import type { WebhookBody } from "../../test/support/webhook-receiver.ts";
import { momentWhen } from "../measure.ts";
import { pagerOf } from "../pages.ts";
import { SECRET, type Servers } from "../servers.ts";
import type { System } from "./prometheus.ts";
import { NAMESPACE } from "./series.ts";

const incidentOf = ({ card }: WebhookBody) => /#\d+/.exec(card?.title ?? "")?.[0];

/** The built program, given nothing but the address of Prometheus. */
export async function startProduct(servers: Servers, { url: prometheus, story, rule }: System, checkout: string) {
  // The pages that it is timed with would otherwise count as a storm, and share a card.
  const toml = `incidents.storm_threshold = 1000
    alert_sources.rules = { type = "alertmanager", secret = "${SECRET}", deliver_to = ["hook:ops"] }
    sources.metrics = { type = "prometheus", url = "${prometheus}" }`;
  const { url, chat } = await servers.serve({ checkout, toml });
  const page = pagerOf({ url, chat });

  /** Fires the front door's alert, and resolves with its first findings. */
  async function investigate(expr = rule.expr) {
    const generatorURL = `${prometheus}/graph?${new URLSearchParams({ "g0.expr": expr })}`;
    const labels = { namespace: NAMESPACE, service: story.front.name };
    const { sentAt, card } = await page("rules", rule.name, labels, { generatorURL, startsAt: rule.firedAt });
    const incident = incidentOf(card);
    const find = () => chat.received.find((body) => body.kind === "findings" && incidentOf(body) === incident);
    const ms = (await momentWhen(`the findings of ${incident}`, () => !!find())) - sentAt;
    return { ms, findings: find() as WebhookBody };
  }

  return { investigate, pageUnrelated: () => page("am", "BackupFailed", { service: "backups" }) };
}
