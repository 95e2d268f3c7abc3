import { z } from "zod";
import { audit } from "../../core/audit/audit.ts";
import { defineFeature } from "../../core/features/feature.ts";
import { noContent, routesAbout, type Server } from "../../core/http/routes.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { Refusal } from "../../core/util/errors.ts";
import { onceAlertsCanCome } from "../alerts/wake.ts";
import { reviewWhenDue } from "../incidents/review/review.ts";
import { askAroundSilences } from "./after-silence.ts";
import { handleDeliveries, replayDelivery } from "./deliveries.ts";
import { followConfig, rerouteWhenDue } from "./follow-config.ts";
import type { IngestConfig } from "./hearing.ts";

const { forOperators } = routesAbout("Sources");

/** Turns stored alerts into incidents, and keeps those up to date. */
export const ingestFeature = defineFeature({
  reopens: true,
  open: (runtime, config: IngestConfig) => ({
    routes: (server) => replayRoutes(server, runtime),
    jobs: onceAlertsCanCome(config, [
      followConfig(runtime, config),
      rerouteWhenDue(runtime, config),
      handleDeliveries(runtime, config),
      askAroundSilences(runtime, config),
      reviewWhenDue(runtime, config),
    ]),
  }),
});

function replayRoutes(server: Server, runtime: Runtime): void {
  server.post(
    "/api/alert-deliveries/:id/replay",
    forOperators("Handle a failed delivery of alerts again", {
      params: z.object({ id: z.coerce.number().int().positive() }),
      response: noContent,
    }),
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
}
