import { ne } from "drizzle-orm";
import { z } from "zod";
import { byName, listOf, routesAbout, type Server, whole } from "../../core/http/routes.ts";
import { stoppedWays } from "../../core/outbox/reach.ts";
import { personForSelfOrAdmin } from "../../core/people/own.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { Refusal } from "../../core/util/errors.ts";
import { reachesOf } from "./climb.ts";
import { type PagingConfig, stepsOf } from "./config.ts";
import { beginDrill } from "./drill.ts";
import { peopleOnCall, readinessOf, readinessSchema } from "./readiness.ts";
import { escalations } from "./tables.ts";

const { forViewers } = routesAbout("On call");

const escalationSchema = z
  .object({
    id: z.string(),
    notify: z.array(z.string()).describe("The targets of all its steps, in order"),
    stepMs: z.number(),
    steps: z.array(z.object({ notify: z.array(z.string()), waitMs: z.number() })),
    rounds: z.int().nullable().describe("Null: until somebody acknowledges"),
    running: z.array(
      z.object({
        incidentId: z.int(),
        pagedAt: z.date(),
        round: z.int(),
        paged: z.array(z.string()),
        nextStepAt: z.date(),
      }),
    ),
  })
  .meta({ id: "Escalation" });

export function pagingRoutes(server: Server, runtime: Runtime, config: PagingConfig): void {
  const { db, directory } = runtime;

  server.get(
    "/api/escalations",
    forViewers("List the escalation policies and whom they are paging", {
      response: { 200: listOf(escalationSchema) },
    }),
    async () => {
      const { incidentId, pagedAt, round, paged, dueAt: nextStepAt } = escalations;
      const running = await db
        .select({ policy: escalations.policy, paging: { incidentId, pagedAt, round, paged, nextStepAt } })
        .from(escalations)
        .where(ne(escalations.phase, "ended"));
      const items = Object.entries(config.escalations).map(([id, policy]) => ({
        ...{ id, stepMs: policy.step, steps: stepsOf(policy), rounds: policy.rounds ?? null },
        notify: stepsOf(policy).flatMap(({ notify }) => notify),
        running: running.filter(({ policy }) => policy === id).map(({ paging }) => paging),
      }));
      return whole(items);
    },
  );

  server.get(
    "/api/paging",
    forViewers("List the people on call, and what can wake each", { response: { 200: listOf(readinessSchema) } }),
    async () => {
      const stoppages = await stoppedWays(db);
      const judge = async (name: string) =>
        readinessOf(config, directory, name, await reachesOf(db, directory, name), stoppages);
      return whole(await Promise.all(peopleOnCall(config, directory).map(judge)));
    },
  );

  server.post(
    "/api/people/:id/test-page",
    forViewers("Page yourself as a test; an admin, anybody", {
      params: byName,
      response: { 202: readinessSchema.pick({ ways: true }) },
    }),
    async ({ params: { id }, actor }, reply) => {
      const refusal = new Refusal(403, "forbidden", "Only an admin can send a test page to somebody else.");
      const { name } = personForSelfOrAdmin(directory, actor, id, refusal);
      const ways = await transact(runtime, async (tx) =>
        beginDrill(tx, config, name, await directory.resolve(tx, [`person:${name}`], tx.now), actor),
      );
      return reply.status(202).send({ ways });
    },
  );
}
