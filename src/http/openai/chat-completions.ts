import { z } from "zod";
import type { Answer } from "./answer.ts";
import { messageSchema } from "./messages.ts";
import { commonSchema, formatSchema } from "./parameters.ts";
import type { Dialect } from "./respond.ts";

export const chatRequestSchema = commonSchema.extend({
  messages: z.array(messageSchema).min(1),
  response_format: formatSchema.nullish(),
  max_tokens: z.int().positive().nullish(),
  max_completion_tokens: z.int().positive().nullish(),
  stop: z.union([z.string(), z.array(z.string()).max(4)]).nullish(),
  stream_options: z.looseObject({ include_usage: z.boolean().nullish() }).nullish(),
});

export const completionSchema = z.looseObject({
  id: z.string(),
  object: z.literal("chat.completion"),
  choices: z.array(
    z.looseObject({
      message: z.looseObject({ role: z.literal("assistant"), content: z.string().nullable() }),
      finish_reason: z.enum(["stop", "length", "tool_calls"]),
    }),
  ),
  usage: z.looseObject({ prompt_tokens: z.int(), completion_tokens: z.int(), total_tokens: z.int() }),
});

const finishReason = ({ isCutOff, calls }: Answer) => (isCutOff ? "length" : calls.length > 0 ? "tool_calls" : "stop");

const toolCalls = ({ calls }: Answer) => calls.map(({ id, ...called }) => ({ id, type: "function", function: called }));

const usageOf = ({ used: { inputTokens, cachedTokens, outputTokens } }: Answer) => ({
  prompt_tokens: inputTokens,
  completion_tokens: outputTokens,
  total_tokens: inputTokens + outputTokens,
  prompt_tokens_details: { cached_tokens: cachedTokens },
});

export function chatDialect(request: z.output<typeof chatRequestSchema>, runId: string, created: number): Dialect {
  const head = { id: `chatcmpl-${runId}`, created, model: request.model };
  return {
    whole(answer) {
      const said = answer.calls.length > 0 && { content: answer.text || null, tool_calls: toolCalls(answer) };
      const message = { role: "assistant", content: answer.text, refusal: null, ...said };
      const choice = { index: 0, message, logprobs: null, finish_reason: finishReason(answer) };
      return { ...head, object: "chat.completion", choices: [choice], usage: usageOf(answer) };
    },
    open(send) {
      const withUsage = request.stream_options?.include_usage;
      const chunk = { ...head, object: "chat.completion.chunk", ...(withUsage && { usage: null }) };
      const saying = (delta: object, finish_reason: string | null = null) => ({
        ...chunk,
        choices: [{ index: 0, delta, finish_reason }],
      });
      send(saying({ role: "assistant", content: "" }));
      return {
        text: (content) => send(saying({ content })),
        extra: (dutyroom) => send({ ...saying({}), dutyroom }),
        end(answer) {
          for (const [index, call] of toolCalls(answer).entries()) send(saying({ tool_calls: [{ index, ...call }] }));
          send(saying({}, finishReason(answer)));
          if (withUsage) send({ ...chunk, choices: [], usage: usageOf(answer) });
          send("[DONE]");
        },
        fail: ({ body }) => send({ error: body }),
      };
    },
  };
}
