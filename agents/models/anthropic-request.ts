import type Anthropic from "@anthropic-ai/sdk";
import { z } from "zod";
import { tableOf } from "../../core/config/table.ts";
import type { AssistantTurn, Turn } from "../../core/sessions/conversation.ts";
import type { ModelRequest } from "./model.ts";
import { outputLimitOf, paramsOf } from "./prepare.ts";
import type { Target } from "./protocol.ts";
import { thinkingBudget } from "./target.ts";

/** Blocks stay loose: those we do not understand must go back exactly as they came. */
export const blockSchema = z.looseObject({ type: z.string() });
export type Block = z.infer<typeof blockSchema>;

type Part = Anthropic.ContentBlockParam;

interface Message {
  role: "user" | "assistant";
  content: Part[];
}

/** What the API has sent is what it takes, though our SDK may have no type for it yet. */
const asSent = (blocks: Block[]) => blocks as unknown as Part[];

const BREAKPOINT = { cache_control: { type: "ephemeral" } };
const LEAST_BUDGET_TOKENS = 1024;
const ANSWER_TOKENS = 4096;
/** DeepSeek and Kimi demand a thinking block in every assistant message, and check no signature. */
const NO_THOUGHT = { type: "thinking", thinking: "", signature: "" } satisfies Anthropic.ThinkingBlockParam;
const isThinking = (block: Part) => block.type.endsWith("thinking");

/** `paused` is the reply so far, when Anthropic has paused it between runs of its own tools. */
export function messagesRequest(
  target: Target,
  request: ModelRequest,
  paused: Block[],
  format?: Anthropic.JSONOutputFormat,
): Anthropic.MessageCreateParamsStreaming {
  const { profile } = target;
  const messages = messagesOf(request.turns);
  if (target.reasoningOn === "every_turn" && target.thinks) {
    for (const { role, content } of messages) {
      if (role === "assistant" && !content.some(isThinking)) content.unshift(NO_THOUGHT);
    }
  }
  const system = textBlocks(request.system);
  const tools = [...(profile.server_tools as Anthropic.ToolUnion[]), ...request.tools.map(toolOf)];
  if (profile.supports_prompt_cache) {
    // The first covers tools and system prompt, the last writes this request, and the one before reads the previous.
    const asked = messages.filter((message) => message.role === "user").slice(-2);
    for (const blocks of [system, ...asked.map((message) => message.content)]) {
      Object.assign(blocks.at(-1) ?? {}, BREAKPOINT);
    }
  }
  const params = paramsOf(target, request);
  const limit = z.number().safeParse(params.max_tokens).data ?? outputLimitOf(target, request);
  const budget = thinkingBudget.safeParse(params.thinking).data;
  const thinking = budget && !lacksThinking(messages) ? withRoomToAnswer(budget, limit) : undefined;
  // Anthropic refuses to force a call on a model that has a budget for thinking.
  const choice = toolChoiceOf(thinking ? { ...request, forcedCall: undefined } : request);
  const resumed: Message[] =
    paused.length > 0 ? [{ role: "assistant", content: asSent(paused).filter(hasContent) }] : [];
  return {
    model: target.modelId,
    max_tokens: limit,
    stop_sequences: request.sampling?.stop,
    ...params,
    ...(typeof params.temperature === "number" && { temperature: Math.min(params.temperature, 1) }),
    ...(budget && { thinking }),
    ...(format && { output_config: { ...tableOf(params.output_config), format } }),
    ...(tools.length > 0 && { tools, ...(choice && { tool_choice: choice }) }),
    ...(system.length > 0 && { system }),
    messages: [...messages, ...resumed],
    stream: true,
  };
}

const toolOf = ({ name, description, jsonSchema }: ModelRequest["tools"][number]): Anthropic.Tool => ({
  ...{ name, description },
  input_schema: { type: "object", ...jsonSchema },
});

function toolChoiceOf({ forbidTools, forcedCall }: ModelRequest): Anthropic.ToolChoice | undefined {
  if (!forcedCall) return forbidTools ? { type: "none" } : undefined;
  return forcedCall.name ? { type: "tool", name: forcedCall.name } : { type: "any" };
}

/** Undefined where the limit is too low for any thinking. */
function withRoomToAnswer(thinking: z.infer<typeof thinkingBudget>, limit: number) {
  const budget_tokens = Math.min(thinking.budget_tokens, limit - Math.min(Math.ceil(limit / 2), ANSWER_TOKENS));
  return budget_tokens < LEAST_BUDGET_TOKENS ? undefined : { ...thinking, budget_tokens };
}

/** Thinking cannot be switched on in the middle of a run of calls, as it would be after a fallback. */
function lacksThinking(messages: Message[]): boolean {
  const question = messages.findLastIndex(({ role, content }) => role === "user" && content[0]?.type !== "tool_result");
  const firstStep = messages[question + 1];
  return firstStep !== undefined && !firstStep.content.some(isThinking);
}

function messagesOf(turns: Turn[]): Message[] {
  const messages: Message[] = [];
  for (const turn of turns) {
    const role = turn.role === "assistant" ? "assistant" : "user";
    const last = messages.at(-1);
    if (last?.role === role) last.content.push(...blocksOf(turn));
    else messages.push({ role, content: blocksOf(turn) });
  }
  return messages;
}

const hasContent = (block: Part) => block.type !== "text" || String(block.text).trim() !== "";
const textBlocks = (text: string): Anthropic.TextBlockParam[] => [{ type: "text" as const, text }].filter(hasContent);

function blocksOf(turn: Turn): Part[] {
  if (turn.role === "assistant") return assistantBlocks(turn);
  if (turn.role === "tool") {
    return [{ type: "tool_result", tool_use_id: turn.callId, content: turn.text, is_error: turn.failed }];
  }
  const images = (turn.images ?? []).map(
    ({ mediaType, base64 }): Part => ({
      type: "image",
      source: { type: "base64", media_type: mediaType as Anthropic.Base64ImageSource["media_type"], data: base64 },
    }),
  );
  return [...images, ...textBlocks(turn.text)];
}

/** Kept blocks go back in their order. Text and calls come from the turn, which may have been redacted or shortened. */
function assistantBlocks(turn: AssistantTurn): Part[] {
  const kept = asSent(z.array(blockSchema).safeParse(turn.vendor?.data).data ?? []);
  const calls: Part[] = turn.toolCalls.map(({ id, name, args }) => ({ type: "tool_use", id, name, input: args }));
  const keptText = kept.map((block) => (block.type === "text" ? block.text : "")).join("");
  const unchanged = keptText.trim() === turn.text.trim();
  const text = unchanged ? [] : textBlocks(turn.text);
  const blocks = kept.flatMap((block): Part[] => {
    if (block.type === "tool_use") return [...text.splice(0), ...calls.splice(0, 1)];
    return block.type === "text" && !unchanged ? text.splice(0) : [block];
  });
  return [...blocks, ...text, ...calls].filter(hasContent);
}
