import { z } from "zod";
import type { Answer } from "./answer.ts";
import { type ChatMessage, contentSchema, roleSchema } from "./messages.ts";
import { commonSchema, formatSchema, unsupported } from "./parameters.ts";
import type { Dialect } from "./respond.ts";

const itemSchema = z.looseObject({
  type: z.string().default("message"),
  role: roleSchema.default("user"),
  content: contentSchema,
  call_id: z.string().default(""),
  name: z.string().default(""),
  arguments: z.string().default(""),
  output: contentSchema,
});

export const responseRequestSchema = commonSchema.extend({
  input: z.union([z.string(), z.array(itemSchema)], "must be text or a list of items"),
  instructions: z.string().nullish(),
  previous_response_id: z.string().nullish(),
  max_output_tokens: z.int().positive().nullish(),
  text: z.looseObject({ format: formatSchema.nullish() }).nullish(),
  metadata: z.record(z.string(), z.unknown()).nullish(),
});

type Request = z.output<typeof responseRequestSchema>;

export const responseSchema = z.looseObject({
  id: z.string(),
  object: z.literal("response"),
  status: z.enum(["completed", "incomplete"]),
  output: z.array(z.looseObject({ type: z.enum(["message", "function_call"]) })),
  usage: z.looseObject({ input_tokens: z.int(), output_tokens: z.int(), total_tokens: z.int() }),
});

export function messagesOf({ input, instructions }: Request): ChatMessage[] {
  const said: ChatMessage[] = typeof input === "string" ? [{ role: "user", content: input }] : input.flatMap(messageOf);
  return instructions ? [{ role: "system", content: instructions }, ...said] : said;
}

function messageOf(item: z.output<typeof itemSchema>): ChatMessage[] {
  const { type, role, content, call_id: id, name, output } = item;
  if (type === "message") return [{ role, content }];
  if (type === "function_call_output") return [{ role: "tool", tool_call_id: id, content: output }];
  if (type === "function_call") {
    return [{ role: "assistant", tool_calls: [{ id, function: { name, arguments: item.arguments } }] }];
  }
  // Another model's thinking means nothing to ours.
  if (type === "reasoning") return [];
  throw unsupported(`An input item of type ${type}`, "send messages, function calls and their outputs.");
}

const textPart = (text: string) => ({ type: "output_text", text, annotations: [], logprobs: [] });

const statusOf = ({ isCutOff }: Answer) => (isCutOff ? "incomplete" : "completed");

const callItems = (answer: Answer) =>
  answer.calls.map(({ id, ...call }) => ({
    ...{ type: "function_call", id: `fc_${id}`, call_id: id, status: statusOf(answer) },
    ...call,
  }));

export function responsesDialect(request: Request, runId: string, created_at: number): Dialect {
  const begun = {
    ...{ id: `resp_${runId}`, object: "response", created_at, model: request.model, status: "in_progress" },
    ...{ output: [], usage: null, error: null, incomplete_details: null },
    instructions: request.instructions ?? null,
    previous_response_id: request.previous_response_id ?? null,
    max_output_tokens: request.max_output_tokens ?? null,
    temperature: request.temperature ?? null,
    top_p: request.top_p ?? null,
    text: request.text ?? { format: { type: "text" } },
    tools: request.tools ?? [],
    tool_choice: request.tool_choice ?? "auto",
    parallel_tool_calls: request.parallel_tool_calls ?? true,
    metadata: request.metadata ?? {},
  };
  const message = { type: "message", id: `msg_${runId}`, role: "assistant" };
  const messageItems = (answer: Answer) =>
    answer.text ? [{ ...message, status: statusOf(answer), content: [textPart(answer.text)] }] : [];

  function whole(answer: Answer) {
    const { inputTokens, cachedTokens, outputTokens } = answer.used;
    return {
      ...begun,
      status: statusOf(answer),
      incomplete_details: answer.isCutOff ? { reason: "max_output_tokens" } : null,
      output: [...messageItems(answer), ...callItems(answer)],
      usage: {
        input_tokens: inputTokens,
        input_tokens_details: { cached_tokens: cachedTokens },
        output_tokens: outputTokens,
        // Vendors' counts of reasoning are not kept apart, and clients demand the field.
        output_tokens_details: { reasoning_tokens: 0 },
        total_tokens: inputTokens + outputTokens,
      },
    };
  }

  const open: Dialect["open"] = (send) => {
    let sequence = 0;
    let hasText = false;
    const emit = (type: string, fields: object) =>
      send({ type, sequence_number: sequence++, ...fields }, { event: type });
    const inText = { item_id: message.id, output_index: 0, content_index: 0 };
    emit("response.created", { response: begun });
    emit("response.in_progress", { response: begun });
    return {
      text(delta) {
        if (!hasText) {
          const item = { ...message, status: "in_progress", content: [] };
          emit("response.output_item.added", { output_index: 0, item });
          emit("response.content_part.added", { ...inText, part: textPart("") });
        }
        hasText = true;
        emit("response.output_text.delta", { ...inText, delta, logprobs: [] });
      },
      // The official stream helper throws on a type that it does not know.
      extra: (dutyroom) => emit("keepalive", { dutyroom }),
      end(answer) {
        for (const item of messageItems(answer)) {
          emit("response.output_text.done", { ...inText, text: answer.text, logprobs: [] });
          emit("response.content_part.done", { ...inText, part: textPart(answer.text) });
          emit("response.output_item.done", { output_index: 0, item });
        }
        for (const [at, item] of callItems(answer).entries()) {
          const output_index = at + Number(hasText);
          const inCall = { item_id: item.id, output_index };
          emit("response.output_item.added", { output_index, item: { ...item, status: "in_progress", arguments: "" } });
          emit("response.function_call_arguments.delta", { ...inCall, delta: item.arguments });
          emit("response.function_call_arguments.done", { ...inCall, name: item.name, arguments: item.arguments });
          emit("response.output_item.done", { output_index, item });
        }
        emit(`response.${statusOf(answer)}`, { response: whole(answer) });
      },
      fail({ body, code, message }) {
        emit("error", { code, message, param: null, error: body });
        emit("response.failed", { response: { ...begun, status: "failed", error: { code, message } } });
      },
    };
  };
  return { whole, open };
}
