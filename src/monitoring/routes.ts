import { prometheusContentType } from "prom-client";
import { hasRole } from "../../core/chat/roles.ts";
import { answerIn, routesAbout, type Server } from "../../core/http/routes.ts";
import { Refusal } from "../../core/util/errors.ts";
import { bearerToken, sameSecret } from "../../core/util/secrets.ts";
import type { Keys } from "../../gateway/access/keys.ts";
import type { MonitoringSettings } from "./config.ts";
import type { Metrics } from "./metrics.ts";

const { forAnyone } = routesAbout("Server");
const REMEDY = "Send monitoring.metrics_token or an admin's key in the Authorization header, as a Bearer token.";

/** Counts the server's requests, and serves the metrics. They show spending, which only admins may see. */
export function metricsRoutes(server: Server, metrics: Metrics, settings: MonitoringSettings, keys: Keys): void {
  const { metrics_token, public_metrics } = settings;

  /** The token is checked without the database, since a scrape matters most when that is down. */
  async function demandReader(key: string | undefined): Promise<void> {
    if (public_metrics || sameSecret(key, metrics_token)) return;
    const actor = key && (await keys.actorFor(key));
    if (!actor)
      throw new Refusal(401, "invalid_api_key", `${key ? "This key is unknown." : "No key was sent."} ${REMEDY}`);
    if (!hasRole(actor.role, "admin"))
      throw new Refusal(403, "insufficient_role", `This key is ${actor.role}. ${REMEDY}`);
  }

  server.addHook("onResponse", (request, reply, done) => {
    metrics.countRequest(request.routeOptions.url ?? "unknown", reply.statusCode);
    done();
  });
  server.get(
    "/metrics",
    forAnyone("Prometheus metrics, for the metrics token or an admin's key", { response: answerIn("text/plain") }),
    async (request, reply) => {
      await demandReader(bearerToken(request.headers.authorization));
      return reply.type(prometheusContentType).send(await metrics.scrape());
    },
  );
}
