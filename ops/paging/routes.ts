import { z } from "zod";
import { listOf, routesAbout, type Server, whole } from "../../core/http/routes.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import type { PagingConfig } from "./config.ts";
import { escalations } from "./tables.ts";

const { forViewers } = routesAbout("On call");

const escalationSchema = z
  .object({
    id: z.string(),
    notify: z.array(z.string()),
    stepMs: z.number(),
    running: z.array(
      z.object({ incidentId: z.int(), pagedAt: z.date(), paged: z.array(z.string()), nextStepAt: z.date() }),
    ),
  })
  .meta({ id: "Escalation" });

export function pagingRoutes(server: Server, { db }: Runtime, config: PagingConfig): void {
  server.get(
    "/api/escalations",
    forViewers("List the escalation policies and whom they are paging", {
      response: { 200: listOf(escalationSchema) },
    }),
    async () => {
      const { incidentId, pagedAt, paged, dueAt: nextStepAt } = escalations;
      const running = await db
        .select({ policy: escalations.policy, paging: { incidentId, pagedAt, paged, nextStepAt } })
        .from(escalations);
      const items = Object.entries(config.escalations).map(([id, { notify, step: stepMs }]) => ({
        ...{ id, notify, stepMs },
        running: running.filter(({ policy }) => policy === id).map(({ paging }) => paging),
      }));
      return whole(items);
    },
  );
}
