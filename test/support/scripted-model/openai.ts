import { z } from "zod";
import type { Turn } from "../../../core/sessions/conversation.ts";
import { thoughtSignature } from "./makers.ts";
import { type Dialect, demand, halves, type IssuedReasoning } from "./script.ts";

const toolName = z.string().regex(/^[\w-]{1,64}$/);
const filled = z.string().regex(/\S/, "content must not be empty");
const part = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("text"), text: filled }),
  z.strictObject({
    type: z.literal("image_url"),
    image_url: z.object({ url: z.string().regex(/^data:image\/\w+;base64,./) }),
  }),
]);
const call = z.object({
  id: z.string().min(1).max(40),
  type: z.literal("function"),
  function: z.object({ name: toolName, arguments: z.string() }),
});
const message = z.discriminatedUnion("role", [
  z.strictObject({ role: z.literal("system"), content: filled }),
  z.strictObject({ role: z.literal("user"), content: filled.or(z.array(part).min(1)) }),
  z.strictObject({ role: z.literal("tool"), tool_call_id: z.string(), content: filled }),
  z.object({
    role: z.literal("assistant"),
    content: filled.nullish(),
    reasoning_content: z.string().optional(),
    tool_calls: z.array(call).min(1).optional(),
  }),
]);
const bodySchema = z.object({
  model: filled,
  stream: z.literal(true),
  messages: z.array(message).min(1),
  tools: z
    .array(z.object({ function: z.object({ name: toolName, parameters: z.object({ type: z.literal("object") }) }) }))
    .min(1)
    .max(128)
    .optional(),
  tool_choice: z.unknown().optional(),
});

function turnsOf({ messages, model }: z.infer<typeof bodySchema>, issued: IssuedReasoning): Turn[] {
  const turns: Turn[] = [];
  const seenIds = new Set<string>();
  const unanswered = new Map<string, string>();
  const unpaired =
    "An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'.";
  for (const [index, message] of messages.entries()) {
    if (message.role === "tool") {
      const name = unanswered.get(message.tool_call_id);
      demand(name, "Messages with role 'tool' must be a response to a preceding message with 'tool_calls'.");
      unanswered.delete(message.tool_call_id);
      turns.push({ role: "tool", callId: message.tool_call_id, name, text: message.content, failed: false });
      continue;
    }
    demand(unanswered.size === 0, unpaired);
    if (message.role === "user") turns.push(userTurn(message.content));
    if (message.role !== "assistant") continue;
    demand(message.content || message.tool_calls, "Invalid assistant message: content or tool_calls must be set.");
    const toolCalls = (message.tool_calls ?? []).map(({ id, function: { name, arguments: json } }) => {
      demand(!seenIds.has(id), `Duplicate tool call id ${id}.`);
      const sent = issued.get(id);
      demand(
        sent?.model !== model || message.reasoning_content === sent.reasoning,
        `Missing \`reasoning_content\` field in the assistant message at message index ${index}.`,
      );
      seenIds.add(id);
      unanswered.set(id, name);
      return { id, name, args: z.record(z.string(), z.unknown()).parse(JSON.parse(json)) };
    });
    turns.push({ role: "assistant", text: message.content ?? "", toolCalls });
  }
  demand(unanswered.size === 0, unpaired);
  return turns;
}

export function userTurn(content: string | z.infer<typeof part>[]): Turn {
  if (typeof content === "string") return { role: "user", text: content };
  const images = content
    .filter((part) => part.type === "image_url")
    .map((part) => {
      const [mediaType = "", base64 = ""] = part.image_url.url.slice("data:".length).split(";base64,");
      return { mediaType, base64 };
    });
  return { role: "user", text: content.map((part) => (part.type === "text" ? part.text : "")).join(""), images };
}

/** One streamed chunk, for a script that gives raw `chunks`. */
export const openAiChunk = (delta: object, finish_reason: string | null = null) => ({
  id: "chatcmpl-scripted",
  object: "chat.completion.chunk",
  choices: [{ index: 0, delta, finish_reason }],
});

export const openAi: Dialect = {
  vendor: "openai",
  keyOf: (headers) => /^Bearer (.+)/.exec(headers.authorization ?? "")?.[1],
  read(received, issued) {
    const body = bodySchema.parse(received);
    demand(body.tools || !body.tool_choice, "'tool_choice' is only allowed when 'tools' are specified.");
    const unreadable = /"pattern":"[^"]*\\p\{/.exec(JSON.stringify((received as { tools?: unknown }).tools ?? []))?.[0];
    demand(!unreadable, `Invalid schema for function: ${unreadable} is not a 'regex'.`);
    return {
      model: body.model,
      system: body.messages.flatMap((message) => (message.role === "system" ? message.content : [])).join("\n"),
      turns: turnsOf(body, issued),
      tools: body.tools?.map((tool) => tool.function.name) ?? [],
      toolsForbidden: body.tool_choice === "none",
    };
  },
  overflowMessage: (tokens, window) =>
    `This model's maximum context length is ${window} tokens. However, your messages resulted in ${tokens} tokens.`,
  errorBody(status, message, model) {
    if (model?.startsWith("gemini-")) return [{ error: { code: status, message, status: "INVALID_ARGUMENT" } }];
    const code = { 401: "invalid_api_key", 429: "rate_limit_exceeded" }[status] ?? null;
    return { error: { message, type: status >= 500 ? "server_error" : "invalid_request_error", param: null, code } };
  },
  content: ({ model, reasoning, text, calls }) =>
    [
      { role: "assistant", content: "" },
      ...(reasoning ? halves(reasoning) : []).map((reasoning_content) => ({ reasoning_content })),
      ...text.map((content) => ({ content })),
      ...calls.flatMap(({ id, name, json }, index) => [
        {
          tool_calls: [
            {
              index,
              id,
              type: "function",
              function: { name, arguments: "" },
              ...(index === 0 && model.startsWith("gemini-") && { extra_content: thoughtSignature(id) }),
            },
          ],
        },
        ...halves(json).map((half) => ({ tool_calls: [{ index, function: { arguments: half } }] })),
      ]),
    ].map((delta) => openAiChunk(delta)),
  ending({ calls, cutOff, usage }, body) {
    const finish = openAiChunk({}, cutOff ? "length" : calls.length > 0 ? "tool_calls" : "stop");
    if (!usage || !body.stream_options) return [finish];
    const counts = {
      prompt_tokens: usage.inputTokens,
      completion_tokens: usage.outputTokens,
      prompt_tokens_details: { cached_tokens: usage.cachedTokens },
    };
    return [finish, { ...finish, choices: [], usage: counts }];
  },
  frame: (event) => `data: ${JSON.stringify(event)}\n\n`,
  lastFrame: "data: [DONE]\n\n",
};
