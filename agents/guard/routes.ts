import { z } from "zod";
import { showArgs, standing } from "../../core/approvals/cards.ts";
import { APPROVAL_STATES, type Approval } from "../../core/approvals/tables.ts";
import { listOf, mappedPage, paging, routesAbout, type Server } from "../../core/http/routes.ts";
import { actorSchema, jsonObject, outcomeSchema } from "../../core/http/schemas.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { Refusal } from "../../core/util/errors.ts";
import { inLanguage } from "../../core/util/language.ts";
import { decideApproval, listApprovals, VERDICTS } from "./decisions.ts";

const { forOperators } = routesAbout("Approvals");
const querystring = paging.extend({ state: z.enum(APPROVAL_STATES).default("pending") });
const params = z.object({ id: z.string().regex(/^[a-z\d-]+$/i, "must be letters, digits and dashes") });

const approvalSchema = z
  .object({
    id: z.string(),
    state: z.enum(APPROVAL_STATES),
    sessionId: z.string(),
    tool: z.string(),
    args: jsonObject,
    argsShown: z.string().describe("The arguments for a person to read, with invisible characters escaped"),
    concern: z.string().optional().describe("Why the guard asks"),
    runOn: z.string().nullable(),
    host: z.string().nullable(),
    agent: z.string(),
    askedBy: actorSchema,
    approvedBy: z.array(actorSchema),
    approversNeeded: z.int(),
    createdAt: z.date(),
    expiresAt: z.date(),
    outcome: outcomeSchema.nullish().describe("In the list, once the call has ended"),
  })
  .meta({ id: "Approval" });

function show(approval: Approval) {
  const { request, homeId: sessionId, approvers } = approval;
  const approvedBy = approvers.map(({ actor }) => actor);
  return { ...approval, ...request, sessionId, argsShown: showArgs(request.args), askedBy: request.actor, approvedBy };
}

export function approvalRoutes(server: Server, runtime: Runtime): void {
  server.get(
    "/api/approvals",
    forOperators("List requests for approval", { querystring, response: { 200: listOf(approvalSchema) } }),
    async ({ query: { state, limit, cursor } }) =>
      mappedPage(
        await listApprovals(runtime.db, state, limit, cursor),
        limit,
        ({ approval }) => approval.position,
        ({ approval, outcome }) => ({ ...show(approval), outcome }),
      ),
  );

  for (const verdict of VERDICTS) {
    const summary = verdict === "approve" ? "Let a proposed change run" : "Refuse a proposed change";
    const route = forOperators(summary, { params, response: { 200: approvalSchema } });
    server.post(`/api/approvals/:id/${verdict}`, route, async ({ params: { id }, actor }) => {
      const decided = await transact(runtime, (tx) => decideApproval(tx, id, verdict, { actor }));
      if (!decided)
        throw new Refusal(404, "no_such_approval", "No request has this id. GET /api/approvals lists them.");
      const { result, approval } = decided;
      if (result === "taken") return show(approval);
      const code = result === "late" ? "approval_closed" : "already_approved";
      throw new Refusal(409, code, standing(approval, inLanguage("en")));
    });
  }
}
