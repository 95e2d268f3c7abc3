import { z } from "zod";
import type { Roster } from "../../../agents/roster/roster.ts";
import { defineFeature } from "../../../core/features/feature.ts";
import { routesAbout, type Server } from "../../../core/http/routes.ts";
import { SECOND_MS } from "../../../core/util/clock.ts";
import type { ApiIntake } from "../../../gateway/api/said.ts";
import type { OpenAiReception } from "./answer.ts";
import { chatDialect, chatRequestSchema, completionSchema } from "./chat-completions.ts";
import { findModel, modelNames } from "./models.ts";
import { formatTerms, refuseUnsupported } from "./parameters.ts";
import { placeAfter } from "./previous.ts";
import { headersSchema as headers, questionOf } from "./question.ts";
import { respond } from "./respond.ts";
import { messagesOf, responseRequestSchema, responseSchema, responsesDialect } from "./responses.ts";

const { forViewers } = routesAbout("OpenAI-compatible");
const modelSchema = z.object({ id: z.string(), object: z.string(), created: z.int(), owned_by: z.string() });

export const openAiFeature = defineFeature({
  open: (
    _runtime,
    { hooks }: { hooks: { Stop: object } },
    { apiIntake, roster }: { apiIntake: ApiIntake; roster: Roster },
  ) => ({
    routes: (server) =>
      openAiRoutes(server, { ...apiIntake, hasStopHooks: Object.keys(hooks.Stop).length > 0 }, roster),
  }),
});

function openAiRoutes(server: Server, apiIntake: OpenAiReception, roster: Roster): void {
  const { runtime, bodyLimit } = apiIntake;
  const now = () => Math.floor(runtime.clock.now().getTime() / SECOND_MS);
  const created = now();
  const model = (id: string) => ({ id, object: "model", created, owned_by: "dutyroom" });

  const listed = z.object({ object: z.string(), data: z.array(modelSchema) });
  const list = forViewers("List the agents as models", { response: { 200: listed } });
  server.get("/v1/models", list, async () => ({
    object: "list",
    data: modelNames(roster).map(model),
  }));

  const show = forViewers("Show a model", { params: z.object({ id: z.string() }), response: { 200: modelSchema } });
  server.get("/v1/models/:id", show, async ({ params: { id } }) => {
    findModel(roster, id);
    return model(id);
  });

  const chat = forViewers("Chat with an agent", {
    headers,
    body: chatRequestSchema,
    response: { 200: completionSchema },
  });
  server.post("/v1/chat/completions", { ...chat, bodyLimit }, async (request, reply) => {
    const { body } = request;
    const question = questionOf(roster, request, {
      messages: body.messages,
      format: await formatTerms(body.response_format, "response_format"),
      outputLimit: body.max_completion_tokens ?? body.max_tokens,
      stop: [body.stop ?? []].flat().filter(Boolean),
    });
    return respond(apiIntake, reply, body, question, ({ id }) => chatDialect(body, id, now()));
  });

  const create = forViewers("Ask an agent for a response", {
    headers,
    body: responseRequestSchema,
    response: { 200: responseSchema },
  });
  server.post("/v1/responses", { ...create, bodyLimit }, async (request, reply) => {
    const { body, actor } = request;
    refuseUnsupported({ verbosity: body.text?.verbosity });
    const question = questionOf(roster, request, {
      messages: messagesOf(body),
      format: await formatTerms(body.text?.format, "text.format"),
      outputLimit: body.max_output_tokens,
      previous: body.previous_response_id ? await placeAfter(runtime.db, actor, body.previous_response_id) : undefined,
    });
    return respond(apiIntake, reply, body, question, ({ id }) => responsesDialect(body, id, now()));
  });
}
