import { z } from "zod";
import {
  answerIn,
  listOf,
  noContent,
  page,
  paging,
  plainText,
  routesAbout,
  type Server,
} from "../../core/http/routes.ts";
import { streamEvents, whenClosed } from "../../core/http/sse.ts";
import { describeError, Refusal } from "../../core/util/errors.ts";
import { followRun } from "./follow.ts";
import { readRecord } from "./record.ts";
import { replySchema } from "./reply.ts";
import { type ApiRun, findRun, listConversations, listRuns } from "./runs.ts";
import { type ApiIntake, questionOf, saidSchema } from "./said.ts";
import { startRun } from "./start.ts";
import { isQueued, stopRun } from "./stop.ts";

const { forViewers } = routesAbout("Runs");
const params = z.object({
  id: z
    .string()
    .regex(/^[a-z\d-]{1,100}$/i, "must be letters, digits and dashes")
    .describe("A run's id, or an approval's for what comes of it"),
});

const runSchema = z.object({
  id: z.string(),
  sessionId: z.string(),
  session: z.string(),
  incident: z.int().nullable(),
});

const conversationSchema = z
  .object({
    name: z.string().describe("As given in `session` or X-Session-Id"),
    sessionId: z.string(),
    title: z.string().describe("How its first message began"),
    activeAt: z.date(),
  })
  .meta({ id: "Conversation" });

const stateSchema = runSchema.extend({
  state: z.enum(["queued", "running", "ended"]),
  approvals: z.array(
    z.object({
      id: z.string(),
      state: z.string(),
      tool: z.string(),
      args: z.record(z.string(), z.unknown()),
      host: z.string().nullable(),
      runOn: z.string().nullable(),
      concern: z.string().optional(),
      approversNeeded: z.int(),
      holdsRun: z.literal(true).optional().describe("The run gives no reply until this is decided"),
      expiresAt: z.string(),
    }),
  ),
  reply: replySchema.optional(),
});

export function runRoutes(server: Server, apiIntake: ApiIntake): void {
  const { runtime, gateway, bodyLimit } = apiIntake;
  const { db } = runtime;

  async function stateOf(run: ApiRun): Promise<z.output<typeof stateSchema>> {
    const { facts, entry, reply } = await readRecord(db, run, false);
    const approvals = [...facts.values()].flatMap((fact) => (fact.kind === "approval" ? [fact.approval] : []));
    if (reply) return { ...run, state: "ended", approvals, reply };
    return { ...run, state: entry && !(await isQueued(db, entry)) ? "running" : "queued", approvals };
  }

  const start = forViewers("Start a run without waiting for it", { body: saidSchema, response: { 202: runSchema } });
  server.post("/api/runs", { ...start, bodyLimit }, async ({ body, actor }, reply) =>
    reply.status(202).send(await startRun(runtime, gateway, questionOf(apiIntake, actor, body))),
  );

  const listed = listOf(runSchema.extend({ createdAt: z.date() }));
  const list = forViewers("List this key's runs", { querystring: paging, response: { 200: listed } });
  server.get("/api/runs", list, async ({ query: { limit, cursor }, actor }) =>
    page(await listRuns(db, actor, limit, cursor), limit, ({ position }) => position),
  );

  const conversations = forViewers("List this key's conversations, the last spoken in first", {
    querystring: paging.extend({ name: plainText.optional() }),
    response: { 200: listOf(conversationSchema) },
  });
  server.get("/api/conversations", conversations, async ({ query, actor }) =>
    page(await listConversations(db, actor, query), query.limit, ({ position }) => position),
  );

  const show = forViewers("Show a run, with its reply once it has ended", { params, response: { 200: stateSchema } });
  server.get("/api/runs/:id", show, async ({ params, actor }) => stateOf(await findRun(db, actor, params.id)));

  const querystring = z.object({ after: z.string().optional().describe("An event's id, like Last-Event-ID") });
  const response = { ...answerIn("text/event-stream"), ...noContent };
  server.get(
    "/api/runs/:id/events",
    forViewers("Follow a run as server-sent events", { params, querystring, response }),
    async ({ params, query, headers, actor }, reply) => {
      const signal = whenClosed(reply);
      const run = await findRun(db, actor, params.id);
      const after = headers["last-event-id"]?.toString() ?? query.after;
      // The status that tells an EventSource to stop reconnecting.
      if (after === "end") return reply.status(204).send();
      return streamEvents(reply, (send) =>
        followRun(runtime, run, { signal, after, steps: true, onEvent: (event, id) => send(event, { id }) }).then(
          (ended) => send({ kind: "reply", reply: ended.reply }, { id: "end" }),
          (error) => send({ kind: "error", message: runtime.redact(describeError(error)) }),
        ),
      );
    },
  );

  const body = saidSchema.pick({ text: true });
  const steer = forViewers("Add to what a run is working on", { params, body, response: { 202: runSchema } });
  server.post("/api/runs/:id/steer", steer, async ({ params, body, actor }, reply) => {
    const run = await findRun(db, actor, params.id);
    const { state, session, incident } = await stateOf(run);
    if (state !== "running") {
      throw new Refusal(409, "not_running", `This run is ${state}, so it cannot be steered. Start another instead.`);
    }
    const text = `/steer ${body.text}`;
    // Keeps a text that starts with `#12` in this run's session.
    const client = { history: [], leadIn: [] };
    await startRun(runtime, gateway, { actor, text, session, incident: incident ?? undefined, client });
    return reply.status(202).send(run);
  });

  const stop = forViewers("Stop a run", { params, response: { 200: z.object({ stopped: z.boolean() }) } });
  server.post("/api/runs/:id/stop", stop, async ({ params, actor }) => ({
    stopped: await stopRun(runtime, await findRun(db, actor, params.id), actor),
  }));
}
