import { z } from "zod";
import { audit } from "../../../core/audit/audit.ts";
import { callbackOf, intake } from "../../../core/http/callbacks.ts";
import { sendError } from "../../../core/http/errors.ts";
import { listOf, noContent, operator, page, paging, viewer } from "../../../core/http/routes.ts";
import { transact } from "../../../core/runtime/runtime.ts";
import { Refusal } from "../../../core/util/errors.ts";
import { acceptAlerts } from "../../../ops/alerts/intake.ts";
import { TryAgain } from "../../../ops/alerts/senders/sender.ts";
import { alertDeliveries } from "../../../ops/alerts/tables.ts";
import { listAlertDeliveries } from "../../../ops/alerts/unread/notify.ts";
import { acceptChanges } from "../../../ops/changes/intake.ts";
import { replayDelivery } from "../../../ops/ingest/deliveries.ts";
import type { Routes } from "../api.ts";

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

export const intakeRoutes: Routes = async (server, { runtime, config }) => {
  function sourceNamed<Source>(id: string, sources: Record<string, Source>, section: string): Source {
    const source = Object.hasOwn(sources, id) ? sources[id] : undefined;
    if (source) return source;
    // Senders drop what gets a 404, and keep what gets a 503.
    if (runtime.disabled.some((table) => table.section === section && table.id === id)) {
      throw new Refusal(503, "source_disabled", `[${section}.${id}] is disabled. The log says which secret it lacks.`);
    }
    throw new Refusal(404, "no_such_source", `There is no [${section}.${id}] table in the config.`);
  }

  server.removeAllContentTypeParsers();
  server.addContentTypeParser("*", { parseAs: "buffer" }, (_request, body, done) => done(null, body));
  // Clients of PagerDuty's Events API add its path to whatever base they are given.
  for (const path of ["/alerts/:id", "/alerts/:id/v2/enqueue"]) {
    server.post(
      path,
      { ...intake("Take in alerts"), bodyLimit: config.server.max_alert_body_bytes },
      async (request, reply) => {
        const { id } = request.params;
        const source = sourceNamed(id, config.alert_sources, "alert_sources");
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

  server.post("/changes/:id", intake("Take in deploys and other changes"), async (request) => {
    const { id } = request.params;
    return acceptChanges(runtime, id, sourceNamed(id, config.change_sources, "change_sources"), callbackOf(request));
  });

  const states = paging.extend({ state: stateSchema.optional() });
  server.get(
    "/api/alert-deliveries",
    {
      config: viewer,
      schema: {
        summary: "List what sources sent and was not used, or that in a state",
        tags: ["Sources"],
        querystring: states,
        response: { 200: listOf(deliverySchema) },
      },
    },
    async ({ query }) => page(await listAlertDeliveries(runtime.db, query), query.limit, ({ id }) => id),
  );

  server.post(
    "/api/alert-deliveries/:id/replay",
    {
      config: operator,
      schema: {
        summary: "Handle a failed delivery of alerts again",
        tags: ["Sources"],
        params: z.object({ id: z.coerce.number().int().positive() }),
        response: noContent,
      },
    },
    async ({ params: { id }, actor }, reply) => {
      await transact(runtime, async (tx) => {
        if (!(await replayDelivery(tx, id))) {
          throw new Refusal(404, "no_such_delivery", "No failed delivery has this id. See GET /api/alert-deliveries.");
        }
        await audit(tx, { actor, action: "alert.replayed", details: { delivery: id } });
      });
      return reply.status(204).send();
    },
  );
};
