import { z } from "zod";
import { wholeLinesOf } from "../../core/net/bodies.ts";
import type { Kept } from "./chat-request.ts";
import { errorInStream } from "./faults.ts";
import { ollamaRequest } from "./ollama-request.ts";
import { count, type Exchange, words } from "./protocol.ts";
import { withoutVersion } from "./vendors.ts";

const callSchema = z.object({ id: words, function: z.object({ name: words, arguments: z.unknown().optional() }) });

const lineSchema = z.object({
  error: z.unknown().optional(),
  message: z.object({ content: words, thinking: words, tool_calls: z.array(callSchema).nullish() }).nullish(),
  done: z.boolean().nullish(),
  done_reason: words,
  prompt_eval_count: count,
  eval_count: count,
});

export async function streamFromOllama({ target, request, draft, signal, fetch }: Exchange): Promise<void> {
  const body = JSON.stringify(ollamaRequest(target, request));
  const response = await fetch(`${withoutVersion(target.baseUrl)}/api/chat`, { body, signal });
  if (!response.ok) {
    const { status, headers } = response;
    const error = await response.json().catch(() => response.statusText || "no reason was given");
    throw Object.assign(errorInStream(error), { status, headers });
  }
  let index = 0;
  for await (const line of linesOf(response)) {
    if (!line.trim()) continue;
    if (!line.startsWith("{")) throw errorInStream({ message: "Ollama's own API is not implemented there" });
    const { error, message, done, done_reason, ...counts } = lineSchema.parse(JSON.parse(line));
    if (error) throw errorInStream(error);
    draft.text.add(message?.content ?? "");
    draft.reasoning += message?.thinking ?? "";
    // Each call comes whole.
    for (const { id, function: called } of message?.tool_calls ?? []) {
      draft.calls.add({ index: index++, id, name: called.name, json: JSON.stringify(called.arguments ?? {}) });
    }
    if (!done) continue;
    if (draft.reasoning) draft.vendorData = { fields: { reasoning: draft.reasoning }, callExtras: [] } satisfies Kept;
    draft.usage = { inputTokens: counts.prompt_eval_count, outputTokens: counts.eval_count };
    draft.ending = done_reason === "length" ? "cut_off" : "complete";
  }
}

/** The last may have no line feed. */
async function* linesOf(response: Response): AsyncGenerator<string> {
  const last = yield* wholeLinesOf(response.body);
  yield last;
}
