import type { Turn } from "../../core/sessions/conversation.ts";
import { streamFromAnthropic } from "./anthropic.ts";
import { streamChatCompletion } from "./chat.ts";
import { LOW_EFFORT, type Params, THINKING_OFF } from "./families.ts";
import { classifyFailure } from "./faults.ts";
import { ModelError, type ModelListener, type ModelReply, type ModelRequest } from "./model.ts";
import { streamFromOllama } from "./ollama.ts";
import { prepareRequest } from "./prepare.ts";
import type { Draft, Exchange, Target } from "./protocol.ts";
import { finishReply, hasBegun, isAllThinking, usageOf } from "./reply.ts";
import { streamResponse } from "./responses.ts";
import { THINKING_OUTPUT_TOKENS } from "./target.ts";
import { estimateTokens } from "./tokens.ts";
import { ToolCallAssembler } from "./tool-calls.ts";
import { openTransport } from "./transport.ts";
import type { Api } from "./vendors.ts";
import { VisibleText } from "./visible-text.ts";
import { type Workaround, workaroundFor } from "./workarounds.ts";

const STREAMS: Record<Api, (exchange: Exchange) => Promise<void>> = {
  responses: streamResponse,
  chat_completions: streamChatCompletion,
  anthropic: streamFromAnthropic,
  ollama: streamFromOllama,
};

/** For a model whose maker's switch is not known, or that runs on a server with a switch of its own. */
const THINK_LESS: Record<Api, Params> = {
  responses: LOW_EFFORT,
  // vLLM, SGLang and llama.cpp hand this to the model's template.
  chat_completions: { chat_template_kwargs: { enable_thinking: false } },
  anthropic: THINKING_OFF,
  ollama: { think: false },
};

const MOST_WORKAROUNDS = 6;
const HURRY: Turn = {
  role: "user",
  text: "[Your last reply was all thinking and no answer. Think briefly, and answer.]",
};

/** One reply. It may take several requests, which share the profile's time limits. */
export async function attemptReply(
  target: Target,
  request: ModelRequest,
  listener: ModelListener,
  cancel: AbortSignal,
): Promise<ModelReply> {
  cancel.throwIfAborted();
  const transport = openTransport(target, cancel);
  const attempt = { transport, listener, cancel };
  try {
    const first = await negotiate(attempt, target, request);
    if ("reply" in first) return first.reply;
    const again = { ...request, turns: [...request.turns, HURRY] };
    const second = await negotiate(attempt, target, again, hurried(target, again)).catch((error: unknown) => {
      // Not every model can be told to think less.
      if (error instanceof ModelError && error.refusal && error.fault === "bad_request") {
        return negotiate(attempt, target, again);
      }
      throw error;
    });
    if ("reply" in second) return second.reply;
    throw second.allThinking;
  } finally {
    transport.close();
  }
}

/** Less thinking, and all the room that the window has unless the profile sets a limit. */
function hurried(target: Target, request: ModelRequest): Partial<Target> {
  const free = Math.floor((target.contextWindow - estimateTokens(request)) * 0.8);
  const raised = Math.max(target.outputLimit, Math.min(THINKING_OUTPUT_TOKENS, free));
  const thinkLess = (!target.isLocal && target.thinkLess) || THINK_LESS[target.api];
  return { params: { ...target.params, ...thinkLess }, outputLimit: target.profile.output_limit ?? raised };
}

interface Attempt {
  transport: ReturnType<typeof openTransport>;
  listener: ModelListener;
  cancel: AbortSignal;
}

type Outcome = { reply: ModelReply } | { allThinking: ModelError };

/** Asks again for as long as a refusal shows how. What then worked is kept in `known`, for the profile's later replies. */
async function negotiate(
  attempt: Attempt,
  known: Target,
  asked: ModelRequest,
  forNow?: Partial<Target>,
): Promise<Outcome> {
  const made: Workaround[] = [];
  for (let target = { ...known, ...forNow }; ; ) {
    const refusedAuthor = made.some(({ dropsSignatures }) => dropsSignatures) ? target.author : undefined;
    const request = prepareRequest(target, refusedAuthor ? unsigned(asked) : asked);
    const { listener } = attempt;
    const draft = { text: new VisibleText(listener), calls: new ToolCallAssembler(listener), reasoning: "", usage: {} };
    try {
      const outcome = await exchange(attempt, target, request, draft);
      const lasting = forNow || made.some(({ isStopgap }) => isStopgap) ? [] : made.filter(({ lesson }) => lesson);
      Object.assign(known, ...lasting.map(({ change }) => change));
      // Once a server has shown that it has the better API, no later refusal is a reason to leave it.
      if (known.api === target.api && target.api !== "chat_completions") known.otherApis = [];
      const learnt = lasting.flatMap(({ lesson }) => lesson ?? []);
      return "reply" in outcome ? { reply: { ...outcome.reply, refusedAuthor, learnt } } : outcome;
    } catch (error) {
      const mayGoOn = error instanceof ModelError && !hasBegun(draft) && made.length < MOST_WORKAROUNDS;
      const workaround = mayGoOn && workaroundFor(target, request, error);
      if (!workaround) throw error;
      made.push(workaround);
      target = { ...target, ...workaround.change };
    }
  }
}

const unsigned = (request: ModelRequest): ModelRequest => ({
  ...request,
  turns: request.turns.map((turn) => (turn.role === "assistant" ? { ...turn, vendor: undefined } : turn)),
});

async function exchange(attempt: Attempt, target: Target, request: ModelRequest, draft: Draft): Promise<Outcome> {
  const { transport, listener, cancel } = attempt;
  const { signal, fetch } = transport;
  const sentBefore = transport.sent;
  try {
    await STREAMS[target.api]({ target, request, draft, signal, fetch }).catch((error: unknown) => {
      // After the finish reason, a broken attempt costs only the usage figures.
      if (!draft.ending) throw error;
    });
    // An SDK may end an aborted stream as if nothing had happened.
    (draft.ending ? cancel : signal).throwIfAborted();
    return { reply: finishReply(target, request, draft) };
  } catch (error) {
    // A vendor that we hang up on has read the prompt, and may have been thinking in silence.
    const wasHungUp = signal.aborted && transport.sent > sentBefore;
    if (hasBegun(draft) || wasHungUp) listener.onSpentInVain?.(usageOf(request, draft));
    cancel.throwIfAborted();
    const failure = classifyFailure(target, signal.reason ?? error);
    if (isAllThinking(draft)) return { allThinking: failure };
    failure.partialText = draft.text.shown;
    throw failure;
  }
}
