import type { AssistantTurn } from "../../core/sessions/conversation.ts";
import { modelError } from "./faults.ts";
import type { ModelReply, ModelRequest, Usage } from "./model.ts";
import type { Draft, Target } from "./protocol.ts";
import { estimateTokens } from "./tokens.ts";
import { cleanStrings } from "./tool-calls.ts";

/** Below this, a short prompt's count says more about the estimate than about the server. */
const SMALLEST_TRUNCATED_PROMPT_TOKENS = 2000;

const hasSpoken = ({ text, calls }: Draft) => Boolean(text.shown || calls.extras.length > 0);
const hasThought = (draft: Draft) => Boolean(draft.hasThought || draft.reasoning || draft.text.hidden);

/** The vendor took the request and set to work, so it is paid for. */
export const hasBegun = (draft: Draft): boolean =>
  hasSpoken(draft) || hasThought(draft) || Boolean(draft.usage.inputTokens || draft.ending);

/** Some vendors show no thinking at all, and then a limit reached in silence is the only sign of it. */
export const isAllThinking = (draft: Draft): boolean =>
  !hasSpoken(draft) && (draft.ending === "cut_off" || (draft.ending === "complete" && hasThought(draft)));

/** Throws a `ModelError` for a draft that is no reply. */
export function finishReply(target: Target, request: ModelRequest, draft: Draft): ModelReply {
  if (!draft.ending) {
    const remedy = "Try again; if it lasts, check base_url and any proxy on the way.";
    throw modelError(target, "unavailable", "the stream ended before the reply did", remedy);
  }
  if (draft.ending === "filtered") {
    const remedy = "Reword the question, or use another profile.";
    throw modelError(target, "bad_request", "the vendor's content filter stopped the reply", remedy);
  }
  const cutOff = draft.ending === "cut_off";
  draft.text.end(!cutOff);
  const turn: AssistantTurn = { role: "assistant", text: draft.text.shown, toolCalls: draft.calls.finish(cutOff) };
  if (draft.vendorData) {
    turn.vendor = { model: target.author, data: JSON.parse(JSON.stringify(draft.vendorData), cleanStrings) };
  }
  if (!hasSpoken(draft)) {
    const cause = "the model reached its output limit before it said anything";
    throw cutOff
      ? modelError(target, "bad_request", cause, "Raise output_limit, or have it think less.")
      : modelError(target, "unavailable", "the reply was empty", "Try again.");
  }
  const sent = estimateTokens(request);
  const usage = usageOf(request, draft, sent);
  const promptTruncated = sent > SMALLEST_TRUNCATED_PROMPT_TOKENS && usage.inputTokens < sent * 0.4;
  return { turn, cutOff, usage, promptTruncated };
}

export function usageOf(request: ModelRequest, draft: Draft, sent = estimateTokens(request)): Usage {
  const { inputTokens, outputTokens = 0, cachedTokens = 0, cacheWriteTokens } = draft.usage;
  // Anthropic gives a count at the start, which is true only once the reply has ended.
  const isCounted = outputTokens > 0 && draft.ending !== undefined;
  const written = () => estimateTokens(draft.text.shown + draft.calls.written + draft.reasoning + draft.text.hidden);
  return {
    inputTokens: inputTokens || sent,
    cachedTokens,
    ...(cacheWriteTokens ? { cacheWriteTokens } : {}),
    outputTokens: isCounted ? outputTokens : Math.max(outputTokens, written()),
    estimated: !inputTokens || !isCounted,
  };
}
