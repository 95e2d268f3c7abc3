import { z } from "zod";
import { type Tx, transact } from "../../../core/runtime/runtime.ts";
import { Refusal } from "../../../core/util/errors.ts";
import { inLanguage } from "../../../core/util/language.ts";
import { causeOf, confirmationSchema, confirmCause, giveFeedback } from "../../../ops/diagnosis/learning/causes.ts";
import { latestVerdict } from "../../../ops/diagnosis/verdicts.ts";
import { findIncident, incidentNumber, lockIncident } from "../../../ops/incidents/incidents.ts";
import type { Incident } from "../../../ops/incidents/tables.ts";
import type { Routes } from "../api.ts";

const feedback = z.enum(["right", "wrong"]);
const operator = { role: "operator" } as const;

const shared = {
  tags: ["Incidents"],
  params: z.object({ id: z.coerce.number().pipe(incidentNumber) }),
  response: {
    200: z.object({
      confirmed: z
        .object({
          cause: z.string(),
          fix: z.string().nullable(),
          evidence: z.array(z.int()),
          confirmedBy: z.string(),
          confirmedAt: z.date(),
        })
        .nullable(),
      verdict: z
        .object({ says: z.string(), playbook: z.string(), feedback: feedback.nullable() })
        .nullable()
        .describe("What the playbooks last blamed. `playbook` is empty unless it was a known cause"),
    }),
  },
};

const noSuchIncident = () =>
  new Refusal(404, "no_such_incident", "No incident has this number. GET /api/incidents lists them.");

export const causeRoutes: Routes = async (server, { runtime, config }) => {
  const show = async (id: number) => ({
    confirmed: (await causeOf(runtime.db, id)) ?? null,
    verdict: (await latestVerdict(runtime.db, id)) ?? null,
  });

  async function act(id: number, code: string, deed: (tx: Tx, incident: Incident) => ReturnType<typeof confirmCause>) {
    await transact(runtime, async (tx) => {
      const incident = await lockIncident(tx, id);
      if (!incident) throw noSuchIncident();
      const answer = await deed(tx, incident);
      if ("refusal" in answer) throw new Refusal(409, code, answer.refusal(inLanguage("en")));
    });
    return show(id);
  }

  server.get(
    "/api/incidents/:id/cause",
    { config: { role: "viewer" }, schema: { ...shared, summary: "Read an incident's confirmed and suspected cause" } },
    async ({ params: { id } }) => {
      if (!(await findIncident(runtime.db, id))) throw noSuchIncident();
      return show(id);
    },
  );

  server.post(
    "/api/incidents/:id/cause",
    { config: operator, schema: { ...shared, summary: "Confirm an incident's cause", body: confirmationSchema } },
    ({ params, body, actor }) =>
      act(params.id, "no_such_evidence", (tx, incident) => confirmCause(tx, config, incident, actor, body)),
  );

  server.post(
    "/api/incidents/:id/feedback",
    {
      config: operator,
      schema: { ...shared, summary: "Mark an incident's findings right or wrong", body: z.strictObject({ feedback }) },
    },
    ({ params, body, actor }) =>
      act(params.id, "no_verdict", (tx, incident) => giveFeedback(tx, config, incident, actor, body.feedback)),
  );
};
