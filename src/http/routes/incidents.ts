import { z } from "zod";
import { withPlainSlashes } from "../../../core/chat/command-marks.ts";
import {
  answerIn,
  dateOrTime,
  listOf,
  mappedPage,
  operator,
  pageSize,
  paging,
  plainText,
  viewer,
} from "../../../core/http/routes.ts";
import { type Tx, transact } from "../../../core/runtime/runtime.ts";
import { Refusal } from "../../../core/util/errors.ts";
import { inLanguage, LANGUAGES, type Worded } from "../../../core/util/language.ts";
import { ALERT_SEVERITIES } from "../../../ops/alerts/alert.ts";
import {
  acknowledge,
  addNote,
  assign,
  assigneeNamed,
  noSuchPerson,
  noteSchema,
  resolve,
} from "../../../ops/incidents/actions.ts";
import {
  findIncident,
  incidentNumber,
  listAlerts,
  listIncidents,
  lockIncident,
} from "../../../ops/incidents/incidents.ts";
import { draftPostmortem } from "../../../ops/incidents/reports/postmortem.ts";
import { listServices } from "../../../ops/incidents/reports/services.ts";
import { alertSummaryOf, summaryOf } from "../../../ops/incidents/reports/summary.ts";
import { timelineOf } from "../../../ops/incidents/reports/timeline.ts";
import { INCIDENT_STATUSES, type Incident } from "../../../ops/incidents/tables.ts";
import type { Routes } from "../api.ts";
import { alertSchema, entrySchema, incidentSchema, serviceSchema } from "./incident-schemas.ts";

const tags = ["Incidents"];
const english = inLanguage("en");

export const byIncident = z.object({ id: z.coerce.number("must be an incident's number").pipe(incidentNumber) });
const someOf = <Value extends string>(values: readonly Value[]) =>
  z
    .string()
    .transform((list) => list.split(","))
    .pipe(z.array(z.enum(values)))
    .optional()
    .describe(`Any of ${values.join(", ")}, with commas between`);
const filters = paging.extend({
  status: someOf(INCIDENT_STATUSES),
  severity: someOf(ALERT_SEVERITIES),
  service: plainText.optional(),
  assignee: plainText.optional(),
  q: plainText.trim().optional().describe("A part of the title, in any case"),
  from: dateOrTime.optional().describe("Opened at or after"),
  to: dateOrTime.optional().describe("Opened before"),
});
const alertPaging = z.object({
  limit: pageSize,
  cursor: z
    .string()
    .regex(/^[\w-]+$/, "must be the `next` of the page before")
    .optional(),
});

const one = { tags, params: byIncident };
const acting = {
  ...one,
  response: { 200: incidentSchema.extend({ message: z.string().describe("What was done, in words") }) },
};

export function existing(incident: Incident | undefined): Incident {
  if (incident) return incident;
  throw new Refusal(404, "no_such_incident", "No incident has this number. GET /api/incidents lists them.");
}

export const incidentRoutes: Routes = async (server, { runtime, config }) => {
  const { db, clock, redact, directory } = runtime;
  const read = async (id: number) => existing(await findIncident(db, id));
  const act = (id: number, deed: (tx: Tx, incident: Incident) => Promise<Worded<string>>) =>
    transact(runtime, async (tx) => {
      const say = await deed(tx, existing(await lockIncident(tx, id)));
      return { ...summaryOf(existing(await findIncident(tx, id))), message: say(english) };
    });

  server.get(
    "/api/incidents",
    {
      config: viewer,
      schema: {
        summary: "List the incidents, newest first",
        tags,
        querystring: filters,
        response: { 200: listOf(incidentSchema) },
      },
    },
    async ({ query }) => {
      const { status: statuses, severity: severities, q: text, cursor: before, ...rest } = query;
      return mappedPage(
        await listIncidents(db, { statuses, severities, text, before, ...rest }),
        query.limit,
        ({ id }) => id,
        summaryOf,
      );
    },
  );

  server.get(
    "/api/incidents/:id",
    { config: viewer, schema: { summary: "One incident", ...one, response: { 200: incidentSchema } } },
    async ({ params }) => summaryOf(await read(params.id)),
  );

  server.get(
    "/api/incidents/:id/alerts",
    {
      config: viewer,
      schema: {
        summary: "List an incident's alerts",
        ...one,
        querystring: alertPaging,
        response: { 200: listOf(alertSchema) },
      },
    },
    async ({ params, query: { limit, cursor } }) => {
      const { id } = await read(params.id);
      return mappedPage(await listAlerts(db, id, limit, cursor), limit, ({ key }) => key, alertSummaryOf);
    },
  );

  server.get(
    "/api/incidents/:id/timeline",
    {
      config: viewer,
      schema: {
        summary: "An incident's timeline, oldest first",
        ...one,
        querystring: paging,
        response: { 200: listOf(entrySchema) },
      },
    },
    async ({ params, query: { limit, cursor = 0 } }) => {
      const entries = await timelineOf(db, config, await read(params.id), clock.now());
      const end = cursor + limit;
      return { items: entries.slice(cursor, end), next: end < entries.length ? String(end) : null };
    },
  );

  server.get(
    "/api/incidents/:id/postmortem",
    {
      config: viewer,
      schema: {
        summary: "A draft of an incident's review",
        ...one,
        querystring: z.object({ language: z.enum(LANGUAGES).default("en") }),
        response: answerIn("text/markdown"),
      },
    },
    async ({ params, query }, reply) => {
      const draft = await draftPostmortem(db, config, await read(params.id), clock.now());
      const text = withPlainSlashes(redact(draft(inLanguage(query.language))));
      return reply.type("text/markdown; charset=utf-8").send(`${text}\n`);
    },
  );

  for (const [name, deed] of Object.entries({ acknowledge, resolve })) {
    const summary = deed === acknowledge ? "Acknowledge an incident" : "Resolve an incident";
    server.post(
      `/api/incidents/:id/${name}`,
      { config: operator, schema: { summary, ...acting } },
      ({ params, actor }) => act(params.id, (tx, incident) => deed(tx, config, incident, actor)),
    );
  }

  server.post(
    "/api/incidents/:id/assign",
    {
      config: operator,
      schema: { summary: "Assign an incident", ...acting, body: z.strictObject({ assignee: z.string().max(200) }) },
    },
    async ({ params, body, actor }) => {
      const assignee = assigneeNamed(directory, body.assignee, actor);
      if (!assignee) throw new Refusal(400, "no_such_person", noSuchPerson(directory, body.assignee)(english));
      return act(params.id, (tx, incident) => assign(tx, config, incident, actor, assignee));
    },
  );

  server.post(
    "/api/incidents/:id/notes",
    {
      config: operator,
      schema: { summary: "Add a note to an incident", ...acting, body: z.strictObject({ text: noteSchema }) },
    },
    ({ params, body, actor }) => act(params.id, (tx, incident) => addNote(tx, config, incident, actor, body.text)),
  );

  server.get(
    "/api/services",
    {
      config: viewer,
      schema: { summary: "List the service catalogue", tags, response: { 200: listOf(serviceSchema) } },
    },
    async () => ({
      items: await listServices(db, config.services),
      next: null,
    }),
  );
};
