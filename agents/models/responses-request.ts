import type { Responses } from "openai/resources/responses/responses";
import { z } from "zod";
import type { AssistantTurn, Turn } from "../../core/sessions/conversation.ts";
import { bareName, canReason, isOpenAis } from "./families.ts";
import type { AnswerFormat, ModelRequest } from "./model.ts";
import { isAnyObject, outputLimitOf, paramsOf } from "./prepare.ts";
import type { Target } from "./protocol.ts";
import { responsesParams } from "./responses-params.ts";

const LEAST_OUTPUT_TOKENS = 16;

/**
 * What a turn keeps of each item of its reply. Messages and calls keep only their place: their ids would refer to
 * items that OpenAI has not stored, and their words come from the turn, which may have been redacted or shortened.
 */
export const keptItemSchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("reasoning"),
    id: z.string(),
    summary: z.array(z.object({ type: z.literal("summary_text"), text: z.string() })).catch([]),
    encrypted_content: z.string().min(1),
  }),
  z.object({ type: z.literal("message"), phase: z.enum(["commentary", "final_answer"]).optional().catch(undefined) }),
  z.object({ type: z.literal("function_call") }),
]);
export type KeptItem = z.infer<typeof keptItemSchema>;
const keptSchema = z.object({ items: z.array(keptItemSchema) });

export function responsesRequest(target: Target, request: ModelRequest) {
  const { format } = request;
  const { fields, text, stop = request.sampling?.stop } = responsesParams(paramsOf(target, request));
  const name = bareName(target.modelId);
  const choice = toolChoiceOf(request);
  const tools = request.tools.map(
    // Here strict is the default, and would make every optional parameter required.
    ({ name, description, jsonSchema }) =>
      ({ type: "function", name, description, parameters: jsonSchema, strict: false }) satisfies Responses.FunctionTool,
  );
  const body: Responses.ResponseCreateParamsStreaming = {
    model: target.modelId,
    store: false,
    // A model that cannot reason refuses to be asked for it.
    ...((canReason(name) || !isOpenAis(name)) && { include: ["reasoning.encrypted_content"] }),
    max_output_tokens: Math.max(outputLimitOf(target, request), LEAST_OUTPUT_TOKENS),
    ...fields,
    ...((format || Object.keys(text).length > 0) && { text: { ...text, ...(format && { format: formatOf(format) }) } }),
    ...(tools.length > 0 && { tools, ...(choice && { tool_choice: choice }) }),
    ...(request.system.trim() && { instructions: request.system }),
    input: [...(format && isAnyObject(format) ? [ASKS_FOR_JSON] : []), ...request.turns.flatMap(itemsOf)],
    stream: true,
  };
  return { body, stops: [stop].flat().filter((sequence) => typeof sequence === "string") };
}

/** JSON mode is refused unless the input has the word, and the instructions do not count. */
const ASKS_FOR_JSON: Responses.EasyInputMessage = { role: "developer", content: "Answer in JSON." };

const formatOf = (format: AnswerFormat): Responses.ResponseFormatTextConfig =>
  isAnyObject(format)
    ? { type: "json_object" }
    : { type: "json_schema", name: "answer", schema: format.schema, strict: format.strict ?? false };

function toolChoiceOf({ forbidTools, forcedCall }: ModelRequest): Responses.ResponseCreateParams["tool_choice"] {
  if (!forcedCall) return forbidTools ? "none" : undefined;
  return forcedCall.name ? { type: "function", name: forcedCall.name } : "required";
}

function itemsOf(turn: Turn): Responses.ResponseInputItem[] {
  if (turn.role === "assistant") return assistantItems(turn);
  if (turn.role === "tool") return [{ type: "function_call_output", call_id: turn.callId, output: turn.text }];
  if (!turn.images?.length) return [{ role: "user", content: turn.text }];
  const images = turn.images.map(
    ({ mediaType, base64 }) =>
      ({ type: "input_image", detail: "auto", image_url: `data:${mediaType};base64,${base64}` }) as const,
  );
  return [{ role: "user", content: turn.text.trim() ? [{ type: "input_text", text: turn.text }, ...images] : images }];
}

function assistantItems(turn: AssistantTurn): Responses.ResponseInputItem[] {
  const kept = keptSchema.safeParse(turn.vendor?.data).data?.items ?? [];
  const phase = kept.findLast((item) => item.type === "message")?.phase;
  const said: Responses.EasyInputMessage[] = turn.text.trim() ? [{ role: "assistant", content: turn.text, phase }] : [];
  const calls = turn.toolCalls.map(
    ({ id, name, args }) => ({ type: "function_call", call_id: id, name, arguments: JSON.stringify(args) }) as const,
  );
  const placed = kept.flatMap((item): Responses.ResponseInputItem[] => {
    if (item.type === "reasoning") return [item];
    return item.type === "message" ? said.splice(0) : [...said.splice(0), ...calls.splice(0, 1)];
  });
  const items = [...placed, ...said, ...calls];
  // Reasoning is refused without the item that it led to.
  return items.slice(0, items.findLastIndex((item) => item.type !== "reasoning") + 1);
}
