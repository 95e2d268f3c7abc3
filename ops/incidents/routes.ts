import { z } from "zod";
import {
  dateOrTime,
  listOf,
  mappedPage,
  page,
  pageSize,
  paging,
  plainText,
  routesAbout,
  type Server,
} from "../../core/http/routes.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import { Refusal } from "../../core/util/errors.ts";
import { english, type Worded } from "../../core/util/language.ts";
import { ALERT_SEVERITIES } from "../alerts/alert.ts";
import { acknowledge, addNote, assign, assigneeNamed, noSuchPerson, noteSchema, resolve } from "./actions.ts";
import type { ReviewConfig } from "./config.ts";
import { existing, findIncident, listAlerts, listIncidents, lockIncident } from "./incidents.ts";
import { alertSchema, byIncident, incidentSchema, summaryOf } from "./schemas.ts";
import { INCIDENT_STATUSES, type Incident } from "./tables.ts";
import { ALL_TEAMS, scopeAsked, teamFilter, within } from "./teams/scope.ts";

const { forViewers, forOperators } = routesAbout("Incidents");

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
  team: teamFilter,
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

const acting = {
  params: byIncident,
  response: { 200: incidentSchema.extend({ message: z.string().describe("What was done, in words") }) },
};

export function incidentRoutes(server: Server, runtime: Runtime, config: ReviewConfig): void {
  const { db, directory } = runtime;
  const read = async (id: number) => existing(await findIncident(db, id));
  const act = (id: number, deed: (tx: Tx, incident: Incident) => Promise<Worded<string>>) =>
    transact(runtime, async (tx) => {
      const say = await deed(tx, existing(await lockIncident(tx, id)));
      return { ...summaryOf(directory, existing(await findIncident(tx, id))), message: say(english) };
    });

  server.get(
    "/api/incidents",
    forViewers("List the incidents, newest first", { querystring: filters, response: { 200: listOf(incidentSchema) } }),
    async ({ query, actor }) => {
      const { status: statuses, severity: severities, q: text, cursor: before, team = ALL_TEAMS, ...rest } = query;
      const only = within(directory, scopeAsked(directory, team, actor));
      const found = await listIncidents(db, { statuses, severities, text, before, only, ...rest });
      return mappedPage(
        found,
        query.limit,
        ({ id }) => id,
        (incident) => summaryOf(directory, incident),
      );
    },
  );

  server.get(
    "/api/incidents/:id",
    forViewers("One incident", { params: byIncident, response: { 200: incidentSchema } }),
    async ({ params }) => summaryOf(directory, await read(params.id)),
  );

  server.get(
    "/api/incidents/:id/alerts",
    forViewers("List an incident's alerts", {
      params: byIncident,
      querystring: alertPaging,
      response: { 200: listOf(alertSchema) },
    }),
    async ({ params, query: { limit, cursor } }) => {
      const { id } = await read(params.id);
      const alerts = (await listAlerts(db, id, limit, cursor)).map((row) => ({ ...row.alert, ...row }));
      return page(alerts, limit, ({ key }) => key);
    },
  );

  for (const [name, deed] of Object.entries({ acknowledge, resolve })) {
    const summary = deed === acknowledge ? "Acknowledge an incident" : "Resolve an incident";
    server.post(`/api/incidents/:id/${name}`, forOperators(summary, acting), ({ params, actor }) =>
      act(params.id, (tx, incident) => deed(tx, config, incident, actor)),
    );
  }

  server.post(
    "/api/incidents/:id/assign",
    forOperators("Assign an incident", { ...acting, body: z.strictObject({ assignee: z.string().max(200) }) }),
    async ({ params, body, actor }) => {
      const assignee = assigneeNamed(directory, body.assignee, actor);
      if (!assignee) throw new Refusal(400, "no_such_person", noSuchPerson(directory, body.assignee)(english));
      return act(params.id, (tx, incident) => assign(tx, config, incident, actor, assignee));
    },
  );

  server.post(
    "/api/incidents/:id/notes",
    forOperators("Add a note to an incident", { ...acting, body: z.strictObject({ text: noteSchema }) }),
    ({ params, body, actor }) => act(params.id, (tx, incident) => addNote(tx, config, incident, actor, body.text)),
  );
}
