import type { ChatResponse } from "ollama";
import { z } from "zod";
import type { Turn } from "../../../core/sessions/conversation.ts";
import { openAi } from "./openai.ts";
import { type Dialect, halves } from "./script.ts";

const message = z.strictObject({
  role: z.enum(["system", "user", "assistant", "tool"]),
  content: z.string(),
  thinking: z.string().optional(),
  images: z.array(z.base64()).optional(),
  tool_name: z.string().optional(),
  tool_calls: z
    .array(z.object({ function: z.object({ name: z.string(), arguments: z.record(z.string(), z.unknown()) }) }))
    .optional(),
});
const bodySchema = z.object({
  model: z.string(),
  messages: z.array(message),
  tools: z.array(z.object({ function: z.object({ name: z.string() }) })).optional(),
  think: z
    .boolean()
    .or(z.enum(["low", "medium", "high", "max"]))
    .optional(),
  options: z.looseObject({ stop: z.array(z.string()).optional() }).optional(),
});

function turnOf({ role, content: text, images, tool_name = "", tool_calls = [] }: z.infer<typeof message>): Turn[] {
  if (role === "system") return [];
  if (role === "tool") return [{ role, callId: "", name: tool_name, text, failed: false }];
  if (role === "user") return [{ role, text, images: images?.map((base64) => ({ mediaType: "image/png", base64 })) }];
  const toolCalls = tool_calls.map(({ function: { name, arguments: args } }) => ({ id: "", name, args }));
  return [{ role, text, toolCalls }];
}

const line = (said: Partial<ChatResponse["message"]>): Partial<ChatResponse> => ({
  message: { role: "assistant", content: "", ...said },
  done: false,
});

/** Ollama's own API. */
export const ollama: Dialect = {
  vendor: "ollama",
  keyOf: openAi.keyOf,
  read(received) {
    const { model, messages, tools = [] } = bodySchema.parse(received);
    return {
      model,
      system: messages.find(({ role }) => role === "system")?.content ?? "",
      turns: messages.flatMap(turnOf),
      tools: tools.map((tool) => tool.function.name),
      toolsForbidden: false,
    };
  },
  overflowMessage: () => "the input length exceeds the context length",
  errorBody: (_status, error) => ({ error }),
  content: ({ reasoning, text, calls }) =>
    [
      ...(reasoning ? halves(reasoning) : []).map((thinking) => ({ thinking })),
      ...text.map((content) => ({ content })),
      ...calls.map(({ name, json }) => ({ tool_calls: [{ function: { name, arguments: JSON.parse(json) } }] })),
    ].map(line),
  ending: ({ cutOff, usage }) => [
    {
      ...{ ...line({}), done: true, done_reason: cutOff ? "length" : "stop" },
      ...{ prompt_eval_count: usage?.inputTokens, eval_count: usage?.outputTokens },
    },
  ],
  frame: (event) => `${JSON.stringify(event)}\n`,
  lastFrame: "",
};
