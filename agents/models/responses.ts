import { z } from "zod";
import { errorInStream } from "./faults.ts";
import { count, type Draft, type Exchange, words } from "./protocol.ts";
import { type KeptItem, keptItemSchema, responsesRequest } from "./responses-request.ts";
import { sdkOptions } from "./transport.ts";

const itemSchema = z.looseObject({ type: z.string(), call_id: words, name: words, arguments: words });

const responseSchema = z.object({
  error: z.unknown().optional(),
  incomplete_details: z.object({ reason: words }).nullish(),
  usage: z
    .object({
      input_tokens: count,
      output_tokens: count,
      input_tokens_details: z.object({ cached_tokens: count, cache_write_tokens: count }).nullish(),
    })
    .nullish(),
});

/** The fields that we read, of every kind of event. */
const eventSchema = z.object({
  type: z.string().default(""),
  output_index: count,
  delta: words.catch(undefined),
  item: itemSchema.nullish(),
  response: responseSchema.nullish(),
});

export async function streamResponse({ target, request, draft, signal, fetch }: Exchange): Promise<void> {
  const { OpenAI } = await import("./openai.bundle.ts");
  const client = new OpenAI(sdkOptions(target, fetch));
  const { body, stops } = responsesRequest(target, request);
  const text = stopAt(stops, (piece) => draft.text.add(piece));
  const items: KeptItem[] = [];
  const streamedCalls = new Set<number>();
  let isOfThisApi = false;
  for await (const received of await client.responses.create(body, { signal })) {
    const { type, output_index: index, delta, item, response } = eventSchema.parse(received);
    isOfThisApi ||= type.startsWith("response.");
    if (response?.usage) noteUsage(draft, response.usage);
    switch (type) {
      case "response.output_item.added":
        if (item?.type === "reasoning") draft.hasThought = true;
        if (item?.type === "message" && draft.text.shown) text.add("\n\n");
        if (item?.type === "function_call") draft.calls.add({ index, id: item.call_id, name: item.name });
        break;
      case "response.output_text.delta":
      case "response.refusal.delta":
        text.add(delta ?? "");
        break;
      case "response.reasoning_text.delta":
      case "response.reasoning_summary_text.delta":
        draft.reasoning += delta ?? "";
        break;
      case "response.function_call_arguments.delta":
        streamedCalls.add(index);
        draft.calls.add({ index, json: delta });
        break;
      case "response.output_item.done": {
        if (item?.type === "function_call" && !streamedCalls.has(index)) {
          draft.calls.add({ index, id: item.call_id, name: item.name, json: item.arguments });
        }
        const kept = keptItemSchema.safeParse(item).data;
        if (kept) items.push(kept);
        if (kept?.type === "reasoning" || (kept?.type === "message" && kept.phase)) draft.vendorData = { items };
        break;
      }
      case "response.completed":
      case "response.incomplete":
        draft.ending = text.end() ? "complete" : endingOf(type, response?.incomplete_details?.reason);
        break;
      case "response.failed":
      case "error":
        throw errorInStream(response?.error ?? received);
    }
  }
  // As from a proxy that serves its home page at every path that it does not know.
  if (!isOfThisApi && !signal.aborted) throw errorInStream({ message: "the Responses API is not implemented there" });
}

function endingOf(type: string, reason: string | null | undefined): Draft["ending"] {
  if (type === "response.completed") return "complete";
  return reason === "content_filter" ? "filtered" : "cut_off";
}

function noteUsage(draft: Draft, reported: NonNullable<z.infer<typeof responseSchema>["usage"]>): void {
  draft.usage = {
    inputTokens: reported.input_tokens,
    outputTokens: reported.output_tokens,
    cachedTokens: reported.input_tokens_details?.cached_tokens,
    cacheWriteTokens: reported.input_tokens_details?.cache_write_tokens,
  };
}

/** Passes on streamed text as far as the first of `sequences`, for an API that cannot stop there itself. */
function stopAt(sequences: string[], pass: (text: string) => void) {
  const stops = sequences.filter(Boolean);
  const heldLength = Math.max(1, ...stops.map(({ length }) => length)) - 1;
  let held = "";
  let stopped = false;
  return {
    add(delta: string): void {
      if (stopped) return;
      held += delta;
      const found = stops.map((stop) => held.indexOf(stop)).filter((at) => at >= 0);
      stopped = found.length > 0;
      const end = stopped ? Math.min(...found) : Math.max(0, held.length - heldLength);
      pass(held.slice(0, end));
      held = stopped ? "" : held.slice(end);
    },
    /** True if a sequence ended the text. */
    end(): boolean {
      pass(held);
      held = "";
      return stopped;
    },
  };
}
