import { randomUUID } from "node:crypto";
import { z } from "zod";
import { audit } from "../../core/audit/audit.ts";
import type { Actor } from "../../core/chat/roles.ts";
import { callbackOf, intake, withRawBodies } from "../../core/http/callbacks.ts";
import { sendError } from "../../core/http/errors.ts";
import { byName, listOf, page, paging, routesAbout, type Server } from "../../core/http/routes.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { Refusal } from "../../core/util/errors.ts";
import { ALERT_SEVERITIES, type Alert, type AlertSeverity } from "./alert.ts";
import { acceptAlerts, sourceNamed } from "./intake.ts";
import type { AlertsConfig } from "./senders/registry.ts";
import { TryAgain } from "./senders/sender.ts";
import { storeAlerts } from "./store.ts";
import { alertDeliveries } from "./tables.ts";
import { listAlertDeliveries } from "./unread/notify.ts";
import { NO_SOURCE, WAKE_ALERT_JOBS } from "./wake.ts";

const { forViewers, forOperators } = routesAbout("Sources");

const stateSchema = z.enum(alertDeliveries.state.enumValues);

const deliverySchema = z
  .object({
    id: z.int(),
    source: z.string(),
    state: stateSchema,
    error: z.string().nullable(),
    content: z.string().describe("The alerts as JSON, or the body that could not be read"),
    alertCount: z.int(),
    traceId: z.string(),
    receivedAt: z.date(),
  })
  .meta({ id: "AlertDelivery" });

export type AlertRoutesConfig = AlertsConfig & { server: { max_alert_body_bytes: number } };

export function alertRoutes(server: Server, runtime: Runtime, config: AlertRoutesConfig): void {
  withRawBodies(server, (raw) => {
    // Clients of PagerDuty's Events API add its path to whatever base they are given.
    for (const path of ["/alerts/:id", "/alerts/:id/v2/enqueue"]) {
      raw.post(
        path,
        { ...intake("Take in alerts"), bodyLimit: config.server.max_alert_body_bytes },
        async (request, reply) => {
          const { id } = request.params;
          const source = sourceNamed(runtime, id, config.alert_sources, "alert_sources");
          try {
            const { status, body } = await acceptAlerts(runtime, id, source, callbackOf(request));
            return reply.status(status).send(body);
          } catch (err) {
            if (!(err instanceof TryAgain)) throw err;
            runtime.log.warn({ err, source: id }, "Could not check an alert delivery; its sender is told to retry");
            return sendError(reply, 503, "cannot_verify", "This could not be checked just now. Send it again shortly.");
          }
        },
      );
    }
  });

  const states = paging.extend({ state: stateSchema.optional() });
  server.get(
    "/api/alert-deliveries",
    forViewers("List what sources sent and was not used, or that in a state", {
      querystring: states,
      response: { 200: listOf(deliverySchema) },
    }),
    async ({ query }) => page(await listAlertDeliveries(runtime.db, query), query.limit, ({ id }) => id),
  );

  const testing = {
    description: "It is routed, paged and investigated like a real one. Resolve its incident afterwards.",
    body: z.strictObject({ severity: z.enum(ALERT_SEVERITIES).optional().describe("Default: warning") }).nullish(),
    response: { 202: z.object({ name: z.string().describe("The name of the alert") }) },
  };

  server.post(
    "/api/alerts/test",
    forOperators("Send a test alert that needs no alert source", testing),
    async ({ body, actor }, reply) =>
      reply.status(202).send({ name: await sendTestAlert(runtime, actor, { ...body }) }),
  );

  server.post(
    "/api/alert-sources/:id/test",
    forOperators("Send a test alert", { params: byName, ...testing }),
    async ({ params: { id }, body, actor }, reply) => {
      if (!Object.hasOwn(config.alert_sources, id)) {
        throw new Refusal(404, "no_such_source", `There is no enabled [alert_sources.${id}] table in the config.`);
      }
      return reply.status(202).send({ name: await sendTestAlert(runtime, actor, { ...body, source: id }) });
    },
  );
}

/** It is routed, paged and investigated like a real one. Returns the alert's name. */
async function sendTestAlert(
  runtime: Runtime,
  actor: Actor,
  { source = NO_SOURCE, severity = "warning" }: { source?: string; severity?: AlertSeverity },
): Promise<string> {
  const alert: Alert = {
    identity: randomUUID(),
    status: "firing",
    name: "DutyroomTest",
    severity,
    summary: `A test alert from ${actor.name}. Nothing is wrong.`,
    labels: {},
    neverResolves: true,
  };
  await transact(runtime, async (tx) => {
    await audit(tx, { actor, action: "alert.tested", details: { source } });
    await storeAlerts(tx, source, [alert]);
  });
  runtime.bus.publish({ type: "nudge", job: WAKE_ALERT_JOBS });
  return alert.name;
}
