import { createHash } from "node:crypto";
import { z } from "zod";
import type { Turn } from "../../../core/sessions/conversation.ts";
import { type Dialect, demand, halves } from "./script.ts";

const toolName = z.string().regex(/^[\w-]{1,64}$/);
const callId = z.string().regex(/^[\w-]+$/);
const filled = z.string().regex(/\S/, "text content blocks must contain non-whitespace text");
const text = z.object({ type: z.literal("text"), text: filled });
const userBlock = z.discriminatedUnion("type", [
  text,
  z.object({
    type: z.literal("image"),
    source: z.object({ media_type: z.string().regex(/^image\/(png|jpeg|gif|webp)$/), data: filled }),
  }),
  z.object({ type: z.literal("tool_result"), tool_use_id: callId, content: filled, is_error: z.boolean().optional() }),
]);
const assistantBlock = z.discriminatedUnion("type", [
  text,
  z.object({ type: z.literal("tool_use"), id: callId, name: toolName, input: z.record(z.string(), z.unknown()) }),
  z.strictObject({ type: z.literal("thinking"), thinking: z.string(), signature: z.string() }),
  z.strictObject({ type: z.literal("redacted_thinking"), data: filled }),
  z.object({ type: z.enum(["server_tool_use", "web_search_tool_result"]) }),
]);
const bodySchema = z.object({
  model: filled,
  max_tokens: z.int().positive(),
  stream: z.literal(true),
  system: z.array(text).optional(),
  messages: z
    .array(
      z.discriminatedUnion("role", [
        z.strictObject({ role: z.literal("user"), content: z.array(userBlock).min(1) }),
        z.strictObject({ role: z.literal("assistant"), content: z.array(assistantBlock).min(1) }),
      ]),
    )
    .min(1),
  tools: z
    .array(
      z
        .object({ name: toolName, input_schema: z.object({ type: z.literal("object") }) })
        .or(z.object({ name: toolName, type: filled })),
    )
    .optional(),
  tool_choice: z.object({ type: z.string() }).optional(),
  thinking: z.object({ type: z.string(), budget_tokens: z.int().min(1024).optional() }).optional(),
  output_config: z
    .object({
      format: z
        .strictObject({ type: z.literal("json_schema"), schema: z.object({ additionalProperties: z.literal(false) }) })
        .optional(),
    })
    .optional(),
});

const sign = (model: string, thinking: string) => createHash("sha256").update(`${model}\n${thinking}`).digest("base64");
const textOf = (blocks: { type: string; text?: string }[]) => blocks.map((block) => block.text ?? "").join("");

function turnsOf({ messages, model }: z.infer<typeof bodySchema>): Turn[] {
  const turns: Turn[] = [];
  const seenIds = new Set<string>();
  const unanswered = new Map<string, string>();
  const unpaired = "`tool_use` ids were found without `tool_result` blocks immediately after";
  for (const [index, message] of messages.entries()) {
    const at = `messages.${index}`;
    demand(message.role === (index % 2 ? "assistant" : "user"), `${at}: roles must alternate, starting with "user"`);
    if (message.role === "assistant") {
      const toolCalls = [];
      for (const block of message.content) {
        demand(
          block.type !== "thinking" || model.startsWith("deepseek-") || block.signature === sign(model, block.thinking),
          `${at}: Invalid \`signature\` in \`thinking\` block`,
        );
        if (block.type !== "tool_use") continue;
        demand(!seenIds.has(block.id), `${at}: \`tool_use\` ids must be unique`);
        seenIds.add(block.id);
        unanswered.set(block.id, block.name);
        toolCalls.push({ id: block.id, name: block.name, args: block.input });
      }
      turns.push({ role: "assistant", text: textOf(message.content), toolCalls });
      continue;
    }
    const images = [];
    for (const block of message.content) {
      if (block.type === "image") images.push({ mediaType: block.source.media_type, base64: block.source.data });
      demand(block.type === "tool_result" || unanswered.size === 0, `${at}: ${unpaired}`);
      if (block.type !== "tool_result") continue;
      const name = unanswered.get(block.tool_use_id);
      demand(name, `${at}: unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${block.tool_use_id}`);
      unanswered.delete(block.tool_use_id);
      turns.push({
        role: "tool",
        callId: block.tool_use_id,
        name,
        text: block.content,
        failed: block.is_error ?? false,
      });
    }
    demand(unanswered.size === 0, `${at}: ${unpaired}`);
    const said = textOf(message.content);
    if (said || images.length > 0) turns.push({ role: "user", text: said, ...(images.length > 0 && { images }) });
  }
  demand(unanswered.size === 0, unpaired);
  return turns;
}

/** The events of one content block, for a script that gives raw `chunks`. */
export const anthropicBlock = (index: number, content_block: object, ...deltas: object[]) => [
  { type: "content_block_start", index, content_block },
  ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
  { type: "content_block_stop", index },
];

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  529: "overloaded_error",
};

export const anthropic: Dialect = {
  vendor: "anthropic",
  keyOf: (headers) => headers["anthropic-version"] && headers["x-api-key"],
  read(received) {
    const body = bodySchema.parse(received);
    const tools = body.tools?.map((tool) => tool.name) ?? [];
    demand(new Set(tools).size === tools.length, "tools: Tool names must be unique.");
    demand(body.tools || !body.tool_choice, "`tool_choice` may only be specified while providing tools");
    demand(
      JSON.stringify(received).split('"cache_control":').length <= 5,
      "A maximum of 4 blocks with cache_control may be provided.",
    );
    const asked = body.messages.findLastIndex(
      ({ role, content }) => role === "user" && content[0]?.type !== "tool_result",
    );
    const opening = body.messages[asked + 1]?.content[0]?.type ?? "thinking";
    demand(
      body.thinking?.type !== "enabled" || opening.endsWith("thinking"),
      "When `thinking` is enabled, a final `assistant` message must start with a thinking block.",
    );
    const last = body.messages.at(-1);
    const resumes = last?.content.some((block) => block.type === "server_tool_use");
    demand(last?.role === "user" || resumes, "The conversation must end with a user message.");
    return {
      model: body.model,
      system: textOf(body.system ?? []),
      turns: turnsOf(body),
      tools,
      toolsForbidden: body.tool_choice?.type === "none",
    };
  },
  overflowMessage: (tokens, window) => `prompt is too long: ${tokens} tokens > ${window} maximum`,
  errorBody: (status, message) => ({ type: "error", error: { type: ERROR_TYPES[status] ?? "api_error", message } }),
  content({ model, reasoning, text, calls, usage }) {
    const blocks: [object, ...object[]][] = [];
    if (reasoning) {
      const deltas = halves(reasoning).map((thinking) => ({ type: "thinking_delta", thinking }));
      blocks.push([
        { type: "thinking", thinking: "", signature: "" },
        ...deltas,
        { type: "signature_delta", signature: sign(model, reasoning) },
      ]);
    }
    if (text.length > 0)
      blocks.push([{ type: "text", text: "" }, ...text.map((text) => ({ type: "text_delta", text }))]);
    for (const { id, name, json } of calls) {
      const deltas = halves(json === "{}" ? "" : json).map((partial_json) => ({
        type: "input_json_delta",
        partial_json,
      }));
      blocks.push([{ type: "tool_use", id, name, input: {} }, ...deltas]);
    }
    const counts = usage && {
      input_tokens: usage.inputTokens - usage.cachedTokens,
      cache_read_input_tokens: usage.cachedTokens,
      output_tokens: 1,
    };
    return [
      {
        type: "message_start",
        message: { id: "msg_scripted", type: "message", role: "assistant", model, content: [], usage: counts },
      },
      { type: "ping" },
      ...blocks.flatMap((block, index) => anthropicBlock(index, ...block)),
    ];
  },
  ending: ({ calls, cutOff, usage }) => [
    {
      type: "message_delta",
      delta: { stop_reason: cutOff ? "max_tokens" : calls.length > 0 ? "tool_use" : "end_turn" },
      usage: usage && { output_tokens: usage.outputTokens },
    },
    { type: "message_stop" },
  ],
  frame: (event) => `event: ${"type" in event ? event.type : "error"}\ndata: ${JSON.stringify(event)}\n\n`,
  lastFrame: "",
};
