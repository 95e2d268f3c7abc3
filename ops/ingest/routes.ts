import { z } from "zod";
import { audit } from "../../core/audit/audit.ts";
import { forOperators, noContent, type Server } from "../../core/http/routes.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { Refusal } from "../../core/util/errors.ts";
import { replayDelivery } from "./deliveries.ts";
export function replayRoutes(server: Server, runtime: Runtime): void {
  server.post(
    "/api/alert-deliveries/:id/replay",
    forOperators({
      summary: "Handle a failed delivery of alerts again",
      tags: ["Sources"],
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
