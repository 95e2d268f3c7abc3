import type Anthropic from "@anthropic-ai/sdk";
import { isTable } from "../../core/config/table.ts";
import { type Block, blockSchema, messagesRequest } from "./anthropic-request.ts";
import type { AnswerFormat } from "./model.ts";
import type { Draft, Exchange } from "./protocol.ts";
import { tokenCount } from "./tokens.ts";
import { parseArguments } from "./tool-calls.ts";
import { sdkOptions } from "./transport.ts";

const MOST_PAUSES = 8;

export async function streamFromAnthropic({ target, request, draft, signal, fetch }: Exchange): Promise<void> {
  const { Anthropic } = await import("./anthropic.bundle.ts");
  // The transport times silence, with the profile's limit.
  const client = new Anthropic({ ...sdkOptions(target, fetch), streamIdleTimeout: null });
  const blocks: Block[] = [];
  const format = request.format && (await outputFormatOf(request.format.schema));
  for (let pauses = 0; pauses <= MOST_PAUSES; pauses++) {
    const events = await client.messages.create(messagesRequest(target, request, blocks, format), { signal });
    if ((await readMessage(events, draft, blocks)) !== "pause_turn") return;
  }
  draft.ending = "cut_off";
}

/** Anthropic takes part of JSON Schema, to which its SDK narrows a schema. That would leave a map no keys. */
async function outputFormatOf(schema: AnswerFormat["schema"]): Promise<Anthropic.JSONOutputFormat | undefined> {
  if (holdsMap(schema)) return undefined;
  const { transformJSONSchema } = await import("./anthropic.bundle.ts");
  try {
    return { type: "json_schema", schema: transformJSONSchema(schema) };
  } catch {
    // It has a value of any type, which the format cannot express.
    return undefined;
  }
}

function holdsMap(schema: unknown): boolean {
  if (!isTable(schema)) return Array.isArray(schema) && schema.some(holdsMap);
  const isOpen = !schema.properties || schema.additionalProperties || schema.patternProperties;
  return ([schema.type].flat().includes("object") && Boolean(isOpen)) || Object.values(schema).some(holdsMap);
}

/** Adds one message's blocks to the reply, and gives its stop reason. */
async function readMessage(events: AsyncIterable<Anthropic.RawMessageStreamEvent>, draft: Draft, blocks: Block[]) {
  const first = blocks.length;
  const inputs = new Map<number, string>();
  const noteUsage = usageCounter(draft);
  let stopReason: string | null = null;
  for await (const event of events) {
    if (event.type === "message_start") noteUsage(event.message.usage);
    if (event.type === "message_delta") {
      noteUsage(event.usage);
      stopReason = event.delta.stop_reason ?? stopReason;
      draft.ending = endingOf(stopReason);
    }
    if (!("index" in event)) continue;
    const index = first + event.index;
    if (event.type === "content_block_start") {
      blocks[index] = blockSchema.parse(event.content_block);
      startBlock(draft, event.content_block, index);
      if (event.content_block.type !== "text" && event.content_block.type !== "tool_use") draft.vendorData = blocks;
    }
    const block = blocks[index];
    if (!block) throw new Error("it continued a block that it never started");
    if (event.type === "content_block_delta") {
      if (event.delta.type !== "input_json_delta") extendBlock(draft, block, event.delta);
      else if (block.type === "tool_use") draft.calls.add({ index, json: event.delta.partial_json });
      else inputs.set(index, (inputs.get(index) ?? "") + event.delta.partial_json);
    }
    if (event.type === "content_block_stop") {
      draft.calls.close(index);
      if (inputs.has(index)) block.input = parseArguments(inputs.get(index) ?? "") ?? {};
    }
  }
  return stopReason;
}

function startBlock(draft: Draft, block: Anthropic.RawContentBlockStartEvent["content_block"], index: number): void {
  if (block.type === "text") draft.text.add(block.text ?? "");
  if (block.type.endsWith("thinking")) draft.hasThought = true;
  if (block.type !== "tool_use") return;
  // Anthropic starts with empty input and streams it; some compatible servers send it whole, here.
  const json = JSON.stringify(block.input ?? {});
  draft.calls.add({ index, id: block.id, name: block.name, json: json === "{}" ? "" : json });
}

function extendBlock(draft: Draft, block: Block, delta: Anthropic.RawContentBlockDelta): void {
  const append = (key: string, more: string) => {
    block[key] = `${block[key] ?? ""}${more}`;
  };
  if (delta.type === "text_delta") {
    append("text", delta.text);
    draft.text.add(delta.text);
  } else if (delta.type === "thinking_delta") {
    append("thinking", delta.thinking);
    draft.reasoning += delta.thinking;
  } else if (delta.type === "signature_delta") {
    append("signature", delta.signature);
  } else if (delta.type === "citations_delta") {
    block.citations = [block.citations ?? [], delta.citation].flat();
  }
}

const countOf = (reported: unknown) => tokenCount.safeParse(reported).data;

/** Within a message the last figure counts; across the messages of a paused reply they add up. */
function usageCounter(draft: Draft) {
  const earlier = draft.usage;
  const last = { fresh: 0, read: 0, written: 0, output: 0 };
  return (usage: Anthropic.Usage | Anthropic.MessageDeltaUsage | undefined) => {
    last.fresh = countOf(usage?.input_tokens) || last.fresh;
    last.read = countOf(usage?.cache_read_input_tokens) || last.read;
    last.written = countOf(usage?.cache_creation_input_tokens) || last.written;
    last.output = countOf(usage?.output_tokens) || last.output;
    draft.usage = {
      inputTokens: (earlier.inputTokens ?? 0) + last.fresh + last.read + last.written,
      cachedTokens: (earlier.cachedTokens ?? 0) + last.read,
      cacheWriteTokens: (earlier.cacheWriteTokens ?? 0) + last.written,
      outputTokens: (earlier.outputTokens ?? 0) + last.output,
    };
  };
}

function endingOf(stopReason: string | null): Draft["ending"] {
  if (!stopReason || stopReason === "pause_turn") return undefined;
  if (stopReason === "max_tokens" || stopReason === "model_context_window_exceeded") return "cut_off";
  if (stopReason === "schema_enforcement_failed") throw new Error(`it gave up on the reply with "${stopReason}"`);
  return stopReason === "refusal" ? "filtered" : "complete";
}
