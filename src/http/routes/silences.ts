import { z } from "zod";
import { Refusal } from "../../../core/errors.ts";
import { inLanguage } from "../../../core/language.ts";
import { transact } from "../../../core/runtime.ts";
import { formatMatcher } from "../../../ops/alerts/matchers.ts";
import { lockIncident } from "../../../ops/incidents/incidents.ts";
import { requestWindow, rowNumber, silenceRequest, termsOf, windowRequest } from "../../../ops/silences/requests.ts";
import { endSilence, listSilences, type Outcome, silenceIncident } from "../../../ops/silences/silences.ts";
import type { Silence } from "../../../ops/silences/tables.ts";
import { listOf, noContent, operator, page, paging, type Routes, viewer } from "../api.ts";
import { existing } from "./incidents.ts";

const tags = ["Silences"];
const params = z.object({ id: z.coerce.number().pipe(rowNumber) });

const silenceSchema = z
  .object({
    id: z.int(),
    matchers: z.array(z.string()).optional().describe("Of a maintenance window"),
    incidentId: z.int().nullish(),
    alerts: z.array(z.string()).optional().describe("The first few that an incident's silence covers"),
    alertCount: z.int().optional(),
    reason: z.string(),
    createdBy: z.string(),
    startsAt: z.date(),
    endsAt: z.date(),
  })
  .meta({ id: "Silence" });

function show({ id, incidentId, matchers, shown, notShown, reason, createdBy, startsAt, endsAt }: Silence) {
  const scope = matchers
    ? { matchers: matchers.map(formatMatcher) }
    : { incidentId, alerts: shown, alertCount: shown.length + notShown };
  return { id, ...scope, reason, createdBy, startsAt, endsAt };
}

function silenceOf(outcome: Outcome, status: 400 | 404 | 409, code: string): Silence {
  if ("refusal" in outcome) throw new Refusal(status, code, outcome.refusal(inLanguage("en")));
  return outcome.silence;
}

export const silenceRoutes: Routes = async (server, { runtime, config }) => {
  server.get(
    "/api/silences",
    {
      config: viewer,
      schema: {
        summary: "List the silences in force or to come",
        tags,
        querystring: paging.extend({ incidentId: params.shape.id.optional() }),
        response: { 200: listOf(silenceSchema) },
      },
    },
    async ({ query: { limit, cursor, incidentId } }) =>
      page(
        await listSilences(runtime.db, runtime.clock.now(), { limit, before: cursor, incidentId }),
        limit,
        ({ id }) => id,
        show,
      ),
  );

  server.post(
    "/api/silences",
    {
      config: operator,
      schema: { summary: "Plan a maintenance window", tags, body: windowRequest, response: { 201: silenceSchema } },
    },
    async ({ body, actor }, reply) => {
      const outcome = await transact(runtime, (tx) => requestWindow(tx, config, actor, body));
      return reply.status(201).send(show(silenceOf(outcome, 400, "invalid_window")));
    },
  );

  server.delete(
    "/api/silences/:id",
    { config: operator, schema: { summary: "End a silence", tags, params, response: noContent } },
    async ({ params, actor }, reply) => {
      silenceOf(await transact(runtime, (tx) => endSilence(tx, config, params.id, actor)), 404, "no_such_silence");
      return reply.status(204).send();
    },
  );

  server.post(
    "/api/incidents/:id/silence",
    {
      config: operator,
      schema: {
        summary: "Silence an incident",
        tags,
        params,
        body: silenceRequest.nullish(),
        response: { 201: silenceSchema },
      },
    },
    async ({ params, body, actor }, reply) => {
      const outcome = await transact(runtime, async (tx) => {
        const incident = existing(await lockIncident(tx, params.id));
        return silenceIncident(tx, config, incident, actor, termsOf(body ?? {}));
      });
      return reply.status(201).send(show(silenceOf(outcome, 409, "incident_over")));
    },
  );
};
