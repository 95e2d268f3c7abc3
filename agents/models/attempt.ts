import type { AssistantTurn } from "../../core/sessions/conversation.ts";
import { streamFromAnthropic } from "./anthropic.ts";
import { classifyFailure, modelError } from "./faults.ts";
import type { ModelListener, ModelReply, ModelRequest } from "./model.ts";
import { streamFromOpenAi } from "./openai.ts";
import { prepareRequest } from "./prepare.ts";
import type { Draft, Exchange, Target } from "./protocol.ts";
import { estimateTokens } from "./tokens.ts";
import { cleanStrings, ToolCallAssembler } from "./tool-calls.ts";
import { openTransport } from "./transport.ts";
import { VisibleText } from "./visible-text.ts";

const PROTOCOLS = { openai: streamFromOpenAi, anthropic: streamFromAnthropic };

export async function attemptReply(
  target: Target,
  asked: ModelRequest,
  listener: ModelListener,
  cancel: AbortSignal,
): Promise<ModelReply> {
  cancel.throwIfAborted();
  const request = prepareRequest(target, asked);
  const draft: Draft = {
    text: new VisibleText(listener),
    calls: new ToolCallAssembler(listener),
    reasoning: "",
    usage: {},
  };
  const transport = openTransport(target, cancel);
  const { signal } = transport;
  try {
    await streamOnce({ target, request, draft, signal, fetch: transport.fetch }).catch((error: unknown) => {
      // After the finish reason, a broken connection costs only the usage figures.
      if (!draft.ending) throw error;
    });
    // An SDK may end an aborted stream as if nothing had happened.
    (draft.ending ? cancel : signal).throwIfAborted();
    return finishReply(target, request, draft);
  } catch (error) {
    cancel.throwIfAborted();
    const failure = classifyFailure(target, transport.signal.reason ?? error);
    failure.partialText = draft.text.shown;
    const { shown, hidden } = draft.text;
    if (shown || hidden || draft.reasoning || draft.usage.inputTokens || draft.calls.extras.length > 0) {
      failure.usage = measure(request, { role: "assistant", text: shown, toolCalls: [] }, draft).usage;
    }
    throw failure;
  } finally {
    transport.close();
  }
}

/** A refused signature would be refused in every later request too, so go again without the signed parts. */
async function streamOnce(exchange: Exchange): Promise<void> {
  const { target, request } = exchange;
  const stream = PROTOCOLS[target.protocol];
  try {
    await stream(exchange);
  } catch (error) {
    const { fault, message } = classifyFailure(target, error);
    const signed = request.turns.some((turn) => turn.role === "assistant" && turn.vendor);
    const refused = fault === "bad_request" && /signature|thinking.{0,40}block|encrypted_/i.test(message);
    if (!signed || !refused || exchange.draft.text.shown) throw error;
    const turns = request.turns.map((turn) => (turn.role === "assistant" ? { ...turn, vendor: undefined } : turn));
    exchange.draft.refusedAuthor = target.author;
    await stream({ ...exchange, request: { ...request, turns } });
  }
}

function finishReply(target: Target, request: ModelRequest, draft: Draft): ModelReply {
  if (!draft.ending) {
    throw modelError(
      target,
      "unavailable",
      "the stream ended before the reply did",
      "Try again; if it lasts, check base_url and any proxy on the way.",
    );
  }
  if (draft.ending === "filtered") {
    throw modelError(
      target,
      "bad_request",
      "the vendor's content filter stopped the reply",
      "Reword the question, or use another profile.",
    );
  }
  const cutOff = draft.ending === "cut_off";
  draft.text.end(!cutOff);
  const turn: AssistantTurn = { role: "assistant", text: draft.text.shown, toolCalls: draft.calls.finish(cutOff) };
  if (draft.vendorData) {
    turn.vendor = { model: target.author, data: JSON.parse(JSON.stringify(draft.vendorData), cleanStrings) };
  }
  if (!turn.text && turn.toolCalls.length === 0) {
    throw cutOff
      ? modelError(
          target,
          "bad_request",
          "the model reached its output limit before it said anything",
          "Raise output_limit.",
        )
      : modelError(target, "unavailable", "the reply was empty", "Try again.");
  }
  return { turn, cutOff, refusedAuthor: draft.refusedAuthor, ...measure(request, turn, draft) };
}

/** Below this, a short prompt's count says more about the estimate than about the server. */
const SMALLEST_TRUNCATED_PROMPT_TOKENS = 2000;

function measure(
  request: ModelRequest,
  turn: AssistantTurn,
  draft: Draft,
): Pick<ModelReply, "usage" | "promptTruncated"> {
  const { inputTokens, outputTokens, cachedTokens = 0, cacheWriteTokens } = draft.usage;
  const sent = estimateTokens(request);
  const counted = inputTokens || sent;
  return {
    usage: {
      inputTokens: inputTokens || sent,
      cachedTokens,
      ...(cacheWriteTokens ? { cacheWriteTokens } : {}),
      outputTokens: outputTokens || estimateTokens([turn]) + estimateTokens(draft.reasoning + draft.text.hidden),
      estimated: !inputTokens || !outputTokens,
    },
    promptTruncated: sent > SMALLEST_TRUNCATED_PROMPT_TOKENS && counted < sent * 0.4,
  };
}
