import type { FastifyRequest } from "fastify";
import { z } from "zod";
import type { Roster } from "../../../agents/roster/roster.ts";
import { oneOffName } from "../../../core/sessions/of-chats.ts";
import type { Question, UploadedTurn } from "../../../gateway/api/start.ts";
import { type ChatMessage, readMessages } from "./messages.ts";
import { findModel, isExternal } from "./models.ts";
import { type Common, type FormatTerms, refuseUnsupported, toolTerms, unsupported } from "./parameters.ts";

export const headersSchema = z.looseObject({
  "x-session-id": z
    .string()
    .regex(/^[!-~]{0,200}$/, "use up to 200 ASCII characters, with no spaces")
    .optional()
    .describe("Continues a stored session, private to the key"),
});

/** Where a conversation is kept. With no `session`, it goes on in a new one that starts from `history`. */
export interface Place {
  session?: string;
  incident?: number;
  history?: UploadedTurn[];
  settings?: Question["settings"];
}

/** What the two endpoints spell differently. */
interface Particulars {
  messages: ChatMessage[];
  format: FormatTerms;
  outputLimit?: number | null;
  stop?: string[];
  previous?: Place;
}

export function questionOf(
  roster: Roster,
  { body, headers, actor }: Pick<FastifyRequest, "actor"> & { body: Common; headers: z.output<typeof headersSchema> },
  { messages, format, outputLimit, stop, previous }: Particulars,
): Question {
  refuseUnsupported(body);
  const { agent, toolFree } = findModel(roster, body.model);
  // A front end sends the same headers with its requests for titles and tags, which have no place in the conversation.
  const chosen: Place = toolFree ? {} : { session: headers["x-session-id"], incident: body.dutyroom?.incident };
  const { session, incident, history = [], settings } = previous ?? chosen;
  const said = readMessages(messages, Boolean(previous || session || incident));
  const sampling = {
    temperature: body.temperature ?? undefined,
    // It asks for nothing, and some models refuse it beside a temperature.
    topP: body.top_p === 1 ? undefined : (body.top_p ?? undefined),
    outputLimit: outputLimit ?? undefined,
    stop: stop?.length ? stop : undefined,
  };
  const client = { ...said.client, ...toolTerms(body), ...format, sampling, toolFree };
  if (history.length > 0) client.history = history;
  return {
    ...said,
    ...{ actor, agent: agent.name, session: session || oneOffName(), incident, settings },
    client: isExternal(agent) ? forExternalAgent(client) : client,
  };
}

/** Such an agent has its own model, tools and system prompt. */
function forExternalAgent(client: NonNullable<Question["client"]>): Question["client"] {
  const { instructions, tools, results, answerSchema, sampling = {}, history, leadIn } = client;
  const asked = {
    tools: tools ?? results,
    "response_format (text.format)": answerSchema,
    temperature: sampling.temperature === 1 ? undefined : sampling.temperature,
    top_p: sampling.topP,
    "max_tokens (max_completion_tokens, max_output_tokens)": sampling.outputLimit,
    stop: sampling.stop,
  };
  const [name] = Object.entries(asked).find(([, value]) => value !== undefined) ?? [];
  if (name) throw unsupported(name, "this model is an external agent, which decides that itself. Leave it out.");
  return { history, leadIn: instructions ? [{ role: "user", text: instructions }, ...leadIn] : leadIn };
}
