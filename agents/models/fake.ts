import { clip } from "../../core/util/text.ts";
import type { Model } from "./model.ts";
import { estimateTokens } from "./tokens.ts";

/** For trying out a channel or a deployment with no key and no network. */
export const fakeModel: Pick<Model, "modelId" | "cost" | "reply"> = {
  modelId: "fake",
  cost: () => ({ usd: 0, estimated: false }),
  async reply(request, listener, signal) {
    signal.throwIfAborted();
    const asked = request.turns.findLast((turn) => turn.role === "user")?.text ?? "";
    const text = `This is the fake provider, not a real model. You said: ${clip(asked, 4000)}`;
    listener.onText(text);
    return {
      turn: { role: "assistant", text, toolCalls: [] },
      cutOff: false,
      usage: {
        inputTokens: estimateTokens(request),
        cachedTokens: 0,
        outputTokens: estimateTokens(text),
        estimated: true,
      },
    };
  },
};
