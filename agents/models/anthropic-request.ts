import type Anthropic from "@anthropic-ai/sdk";
import { z } from "zod";
import type { AssistantTurn, Turn } from "../../core/sessions/conversation.ts";
import type { ModelRequest } from "./model.ts";
import type { Target } from "./protocol.ts";

/** Blocks stay loose: those we do not understand must go back exactly as they came. */
export const blockSchema = z.looseObject({ type: z.string() });
export type Block = z.infer<typeof blockSchema>;

interface Message {
  role: "user" | "assistant";
  content: Block[];
}

const BREAKPOINT = { cache_control: { type: "ephemeral" } };
const mustThink = z.object({ type: z.literal("enabled") });
const isThinking = (block: Block) => block.type.endsWith("thinking");

/** `paused` is the reply so far, when Anthropic has paused it between runs of its own tools. */
export function messagesRequest(target: Target, request: ModelRequest, paused: Block[]) {
  const { profile } = target;
  const { sampling = {} } = request;
  const messages = messagesOf(request.turns);
  const system = textBlocks(request.system);
  const tools = [
    ...profile.server_tools,
    ...request.tools.map(({ name, description, jsonSchema }) => ({ name, description, input_schema: jsonSchema })),
  ];
  if (profile.supports_prompt_cache) {
    // The first covers tools and system prompt, the last writes this request, and the one before reads the previous.
    const asked = messages.filter((message) => message.role === "user").slice(-2);
    for (const blocks of [system, ...asked.map((message) => message.content)]) {
      Object.assign(blocks.at(-1) ?? {}, BREAKPOINT);
    }
  }
  const body = {
    model: target.modelId,
    max_tokens: Math.min(target.outputLimit, sampling.outputLimit ?? Infinity),
    temperature: sampling.temperature ?? profile.temperature,
    top_p: sampling.topP ?? profile.top_p,
    stop_sequences: sampling.stop,
    ...profile.extra_params,
    ...(mustThink.safeParse(profile.extra_params.thinking).success &&
      lacksThinking(messages) && { thinking: undefined }),
    ...(tools.length > 0 && { tools, ...(request.forbidTools && { tool_choice: { type: "none" } }) }),
    ...(system.length > 0 && { system }),
    messages: paused.length > 0 ? [...messages, { role: "assistant", content: paused.filter(hasContent) }] : messages,
    stream: true,
  };
  return body as unknown as Anthropic.MessageCreateParamsStreaming;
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

const hasContent = (block: Block) => block.type !== "text" || String(block.text).trim() !== "";
const textBlocks = (text: string): Block[] => [{ type: "text", text }].filter(hasContent);

function blocksOf(turn: Turn): Block[] {
  if (turn.role === "assistant") return assistantBlocks(turn);
  if (turn.role === "tool") {
    return [{ type: "tool_result", tool_use_id: turn.callId, content: turn.text, is_error: turn.failed }];
  }
  const images = (turn.images ?? []).map(({ mediaType, base64 }) => ({
    type: "image",
    source: { type: "base64", media_type: mediaType, data: base64 },
  }));
  return [...images, ...textBlocks(turn.text)];
}

/** Kept blocks go back in their order. Text and calls come from the turn, which may have been redacted or shortened. */
function assistantBlocks(turn: AssistantTurn): Block[] {
  const kept = z.array(blockSchema).safeParse(turn.vendor?.data).data ?? [];
  const calls: Block[] = turn.toolCalls.map(({ id, name, args }) => ({ type: "tool_use", id, name, input: args }));
  const keptText = kept.map((block) => (block.type === "text" ? block.text : "")).join("");
  const unchanged = keptText.trim() === turn.text.trim();
  const text = unchanged ? [] : textBlocks(turn.text);
  const blocks = kept.flatMap((block) => {
    if (block.type === "tool_use") return [...text.splice(0), ...calls.splice(0, 1)];
    return block.type === "text" && !unchanged ? text.splice(0) : [block];
  });
  return [...blocks, ...text, ...calls].filter(hasContent);
}
