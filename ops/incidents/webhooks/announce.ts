import { randomUUID } from "node:crypto";
import type { Actor } from "../../../core/chat/roles.ts";
import { defineJob } from "../../../core/jobs/jobs.ts";
import type { Tx } from "../../../core/runtime/runtime.ts";
import { labelsOf } from "../../alerts/alert.ts";
import { compileMatchers } from "../../labels/matchers.ts";
import { matchableOf, type ServicesConfig } from "../../services/catalogue.ts";
import { worstAlerts } from "../alert-rows.ts";
import { listAlerts } from "../incidents.ts";
import { summaryOf } from "../schemas.ts";
import type { AlertRow, Incident } from "../tables.ts";
import { ownersOf } from "../teams/claims.ts";
import type { Webhook, WebhookEvent, WebhooksConfig } from "../webhook-config.ts";

const MOST_ALERTS = 500;
const READ_AT_ONCE = 5000;

/** One event on its way to one webhook. The body is fixed as the event happens, so every try says the same. */
export interface WebhookCall {
  webhook: string;
  id: string;
  incident: number;
  body: string;
  since: string;
  failures: number;
}

export const webhookCalls = defineJob<WebhookCall>("webhooks");

/** In the transaction that makes the change, so that neither is stored without the other. */
export async function announce(
  tx: Tx,
  config: WebhooksConfig & ServicesConfig,
  event: WebhookEvent,
  incident: Incident,
  by?: Actor,
): Promise<void> {
  for (const [webhook, settings] of Object.entries(config.webhooks)) {
    if (!settings.events.includes(event) || !(await concerns(tx, config, settings, incident))) continue;
    const [id, timestamp] = [randomUUID(), tx.now.toISOString()];
    const data = {
      incident: JSON.parse(JSON.stringify(summaryOf(tx.directory, incident))),
      by: by ? { id: by.id, name: by.name } : null,
      alerts: (await worstAlerts(tx, incident.id, MOST_ALERTS)).map(shown),
    };
    const body = JSON.stringify({ id, type: `incident.${event}`, timestamp, data: tx.redact(data) });
    await webhookCalls.schedule(tx, { webhook, id, incident: incident.id, body, since: timestamp, failures: 0 });
  }
}

const shown = ({ key, source, name, severity, state, alert }: AlertRow) => ({
  ...{ key, source, name, severity, state },
  ...{ labels: labelsOf(alert), url: alert.url },
});

async function concerns(tx: Tx, { services }: ServicesConfig, { teams, matchers }: Webhook, incident: Incident) {
  if (teams.length > 0 && !ownersOf(tx.directory, incident.claims).some(({ name }) => teams.includes(name)))
    return false;
  if (matchers.length === 0) return true;
  const fits = compileMatchers(matchers);
  for (let afterKey: string | undefined = ""; afterKey !== undefined; ) {
    const rows = await listAlerts(tx, incident.id, READ_AT_ONCE, afterKey);
    if (rows.some(({ alert }) => fits(matchableOf(services, alert)))) return true;
    afterKey = rows[READ_AT_ONCE - 1]?.key;
  }
  return false;
}
