import { z } from "zod";
import { chatRequest, type Kept } from "./chat-request.ts";
import { errorInStream } from "./faults.ts";
import { count, type Draft, type Exchange, words } from "./protocol.ts";
import { sdkOptions } from "./transport.ts";

const usageSchema = z.object({
  prompt_tokens: count,
  completion_tokens: count,
  total_tokens: count,
  prompt_tokens_details: z.object({ cached_tokens: count, cache_write_tokens: count }).nullish(),
  prompt_cache_hit_tokens: count,
});

const deltaSchema = z.object({
  content: words,
  refusal: words,
  reasoning_content: words,
  reasoning: words,
  reasoning_details: z.array(z.unknown()).nullish(),
  extra_content: z.unknown().optional(),
  tool_calls: z
    .array(
      z.object({
        index: count,
        id: words,
        function: z
          .object({
            name: words,
            // Some local servers send the arguments already parsed.
            arguments: words.or(z.json().transform((value) => JSON.stringify(value))),
          })
          .nullish(),
        extra_content: z.unknown().optional(),
      }),
    )
    .nullish(),
});

/** Compatible servers leave out, or set to null, nearly anything that the SDK's types promise. */
const chunkSchema = z.object({
  choices: z
    .array(z.object({ delta: deltaSchema.nullish(), finish_reason: words, usage: usageSchema.nullish() }))
    .nullish(),
  usage: usageSchema.nullish(),
});

export async function streamChatCompletion({ target, request, draft, signal, fetch }: Exchange): Promise<void> {
  const { OpenAI } = await import("./openai.bundle.ts");
  const client = new OpenAI(sdkOptions(target, fetch));
  const fields: Kept["fields"] = {};
  for await (const received of await client.chat.completions.create(chatRequest(target, request), { signal })) {
    if (Array.isArray(received)) throw errorInStream(received);
    const chunk = chunkSchema.parse(received);
    const choice = chunk.choices?.[0];
    const usage = chunk.usage ?? choice?.usage;
    if (usage) noteUsage(draft, usage);
    if (choice?.delta) noteDelta(draft, choice.delta, fields);
    if (choice?.finish_reason) draft.ending = endingOf(choice.finish_reason);
  }
}

function noteDelta(draft: Draft, delta: z.infer<typeof deltaSchema>, fields: Kept["fields"]): void {
  draft.reasoning += delta.reasoning_content || delta.reasoning || "";
  if (delta.reasoning_content) fields.reasoning_content = draft.reasoning;
  else if (delta.reasoning) fields.reasoning = draft.reasoning;
  if (delta.reasoning_details?.length) {
    fields.reasoning_details = [fields.reasoning_details ?? [], delta.reasoning_details].flat();
  }
  if (delta.extra_content) fields.extra_content = delta.extra_content;
  draft.text.add(delta.content || delta.refusal || "");
  for (const { index, id, function: called, extra_content } of delta.tool_calls ?? []) {
    draft.calls.add({ index, id, name: called?.name, json: called?.arguments, extra: extra_content });
  }
  const callExtras = draft.calls.extras;
  if (Object.keys(fields).length > 0 || callExtras.some(Boolean))
    draft.vendorData = { fields, callExtras } satisfies Kept;
}

function noteUsage({ usage }: Draft, reported: z.infer<typeof usageSchema>): void {
  usage.inputTokens = reported.prompt_tokens || usage.inputTokens;
  // Gemini and xAI charge for thinking, and count it only in the total.
  const beyondPrompt = reported.prompt_tokens ? reported.total_tokens - reported.prompt_tokens : 0;
  usage.outputTokens = Math.max(reported.completion_tokens, beyondPrompt) || usage.outputTokens;
  usage.cacheWriteTokens = reported.prompt_tokens_details?.cache_write_tokens || usage.cacheWriteTokens;
  usage.cachedTokens =
    reported.prompt_tokens_details?.cached_tokens || reported.prompt_cache_hit_tokens || usage.cachedTokens;
}

function endingOf(reason: string): Draft["ending"] {
  if (reason === "length" || reason === "model_context_window_exceeded") return "cut_off";
  if (reason === "content_filter" || reason === "sensitive") return "filtered";
  if (/error|abort|insufficient/.test(reason)) throw new Error(`it gave up on the reply with "${reason}"`);
  return "complete";
}
