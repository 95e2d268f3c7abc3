import type OpenAI from "openai";
import { z } from "zod";
import type { AssistantTurn, Turn } from "../../core/sessions/conversation.ts";
import type { Traits } from "./families.ts";
import type { AnswerFormat, ModelRequest } from "./model.ts";
import { isAnyObject, outputLimitOf, paramsOf } from "./prepare.ts";
import type { Target } from "./protocol.ts";

/** What a turn keeps for the model that made it. */
const keptSchema = z.object({
  /** Fields of the message, under the names that the vendor used. */
  fields: z.record(z.string(), z.unknown()),
  callExtras: z.array(z.unknown()),
});
export type Kept = z.infer<typeof keptSchema>;

export const keptOf = (turn: Turn): Kept | undefined =>
  turn.role === "assistant" && turn.vendor ? keptSchema.safeParse(turn.vendor.data).data : undefined;

/** Google's stand-in, for a call that Gemini did not make or whose signature it has refused. */
const UNSIGNED = { google: { thought_signature: "skip_thought_signature_validator" } };

export const functionTools = ({ tools }: ModelRequest): OpenAI.ChatCompletionFunctionTool[] =>
  tools.map(({ name, description, jsonSchema }) => ({
    type: "function",
    function: { name, description, parameters: jsonSchema },
  }));

export function chatRequest(target: Target, request: ModelRequest): OpenAI.ChatCompletionCreateParamsStreaming {
  const { format, turns } = request;
  const hasReasoned =
    target.reasoningOn === "own_turns" && turns.some((turn) => keptOf(turn)?.fields.reasoning_content);
  const wants = hasReasoned ? { ...target, reasoningOn: "every_turn" as const } : target;
  const choice = toolChoiceOf(request);
  const params = paramsOf(target, request);
  return {
    model: target.modelId,
    ...(!params.max_completion_tokens && { [target.limitName]: outputLimitOf(target, request) }),
    stop: request.sampling?.stop,
    ...(target.profile.supports_stream_usage && { stream_options: { include_usage: true } }),
    ...params,
    ...(format && { response_format: responseFormatOf(format) }),
    ...(request.tools.length > 0 && { tools: functionTools(request), ...(choice && { tool_choice: choice }) }),
    messages: [
      ...(request.system.trim() ? [{ role: "system" as const, content: request.system }] : []),
      ...turns.map((turn) => messageOf(turn, wants)),
    ],
    stream: true,
  };
}

function toolChoiceOf({ forbidTools, forcedCall }: ModelRequest): OpenAI.ChatCompletionToolChoiceOption | undefined {
  if (!forcedCall) return forbidTools ? "none" : undefined;
  return forcedCall.name ? { type: "function", function: { name: forcedCall.name } } : "required";
}

const responseFormatOf = (format: AnswerFormat): OpenAI.ResponseFormatJSONObject | OpenAI.ResponseFormatJSONSchema =>
  isAnyObject(format)
    ? { type: "json_object" }
    : { type: "json_schema", json_schema: { name: "answer", schema: format.schema, strict: format.strict } };

function messageOf(turn: Turn, wants: Traits): OpenAI.ChatCompletionMessageParam {
  if (turn.role === "assistant") return assistantMessage(turn, wants);
  if (turn.role === "tool") return { role: "tool", tool_call_id: turn.callId, content: turn.text };
  if (!turn.images?.length) return { role: "user", content: turn.text };
  const images = turn.images.map(({ mediaType, base64 }) => ({
    type: "image_url" as const,
    image_url: { url: `data:${mediaType};base64,${base64}` },
  }));
  return { role: "user", content: turn.text.trim() ? [{ type: "text", text: turn.text }, ...images] : images };
}

function assistantMessage(turn: AssistantTurn, wants: Traits): OpenAI.ChatCompletionAssistantMessageParam {
  const { fields, callExtras = [] } = keptOf(turn) ?? {};
  const reasoning = {
    // Even one that another model, an API client or a summary wrote. Kimi takes an empty one for none.
    ...(wants.reasoningOn === "every_turn" && { reasoning_content: " " }),
    ...(wants.reasoningOn !== "no_turn" && fields),
  };
  if (turn.toolCalls.length === 0) return { role: "assistant", content: turn.text, ...reasoning };
  // Of calls made together, Gemini signs only the first.
  const standIn = wants.signsCalls && !callExtras[0] ? UNSIGNED : undefined;
  return {
    role: "assistant",
    content: turn.text.trim() ? turn.text : null,
    ...reasoning,
    tool_calls: turn.toolCalls.map((call, position) => ({
      id: call.id,
      type: "function",
      function: { name: call.name, arguments: JSON.stringify(call.args) },
      extra_content: callExtras[position] ?? standIn,
    })),
  };
}
