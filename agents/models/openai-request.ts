import type OpenAI from "openai";
import { z } from "zod";
import type { AssistantTurn, Turn } from "../../core/sessions/conversation.ts";
import type { ModelRequest } from "./model.ts";
import type { Target } from "./protocol.ts";

/** What a turn keeps for the model that made it. */
const keptSchema = z.object({
  /** Fields of the message, under the names that the vendor used. */
  fields: z.record(z.string(), z.unknown()),
  callExtras: z.array(z.unknown()),
});
export type Kept = z.infer<typeof keptSchema>;

const keptOf = (turn: Turn) =>
  turn.role === "assistant" && turn.vendor ? keptSchema.safeParse(turn.vendor.data).data : undefined;

export function chatRequest(target: Target, request: ModelRequest): OpenAI.ChatCompletionCreateParamsStreaming {
  const { profile, modelId } = target;
  const { sampling = {} } = request;
  // OpenAI's reasoning models refuse the old name, and many compatible servers ignore the new one.
  const limitName = /^(gpt-[5-9]|o\d)/.test(modelId) ? "max_completion_tokens" : "max_tokens";
  const wantsReasoning =
    /deepseek|kimi/i.test(modelId) || request.turns.some((turn) => keptOf(turn)?.fields.reasoning_content);
  const tools = request.tools.map(({ name, description, jsonSchema }) => ({
    type: "function" as const,
    function: { name, description, parameters: jsonSchema },
  }));
  return {
    model: modelId,
    [limitName]: Math.min(target.outputLimit, sampling.outputLimit ?? Infinity),
    temperature: sampling.temperature ?? profile.temperature,
    top_p: sampling.topP ?? profile.top_p,
    stop: sampling.stop,
    ...(profile.supports_stream_usage && { stream_options: { include_usage: true } }),
    ...profile.extra_params,
    ...(tools.length > 0 && { tools, ...(request.forbidTools && { tool_choice: "none" }) }),
    messages: [
      ...(request.system.trim() ? [{ role: "system" as const, content: request.system }] : []),
      ...request.turns.map((turn) => messageOf(turn, wantsReasoning)),
    ],
    stream: true,
  };
}

function messageOf(turn: Turn, wantsReasoning: boolean): OpenAI.ChatCompletionMessageParam {
  if (turn.role === "assistant") return assistantMessage(turn, wantsReasoning);
  if (turn.role === "tool") return { role: "tool", tool_call_id: turn.callId, content: turn.text };
  if (!turn.images?.length) return { role: "user", content: turn.text };
  const images = turn.images.map(({ mediaType, base64 }) => ({
    type: "image_url" as const,
    image_url: { url: `data:${mediaType};base64,${base64}` },
  }));
  return { role: "user", content: turn.text.trim() ? [{ type: "text", text: turn.text }, ...images] : images };
}

function assistantMessage(turn: AssistantTurn, wantsReasoning: boolean): OpenAI.ChatCompletionAssistantMessageParam {
  const kept = keptOf(turn);
  if (turn.toolCalls.length === 0) return { role: "assistant", content: turn.text, ...kept?.fields };
  return {
    role: "assistant",
    content: turn.text.trim() ? turn.text : null,
    // Such a vendor refuses a call without this field, even one that another model made before a fallback.
    ...(wantsReasoning && { reasoning_content: " " }),
    ...kept?.fields,
    tool_calls: turn.toolCalls.map((call, position) => ({
      id: call.id,
      type: "function",
      function: { name: call.name, arguments: JSON.stringify(call.args) },
      extra_content: kept?.callExtras[position] ?? undefined,
    })),
  };
}
