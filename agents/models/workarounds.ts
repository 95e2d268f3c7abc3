import type { ModelError, ModelRequest } from "./model.ts";
import type { Target } from "./protocol.ts";
import { PLAIN_OUTPUT_TOKENS } from "./target.ts";

/** A way to ask again for what a vendor has refused. */
export interface Workaround {
  change?: Partial<Target>;
  /** Set where the change holds for every later request too: what the log is told. */
  lesson?: string;
  /** The model's own signed reasoning is left out of the history. */
  dropsSignatures?: boolean;
  /** The fault may pass, so nothing that follows from it is remembered. */
  isStopgap?: boolean;
}

interface Refused {
  target: Target;
  /** As it was sent. */
  request: ModelRequest;
  fault: ModelError["fault"];
  status: number | undefined;
  words: string;
}

type Rule = (refused: Refused) => Workaround | false | undefined;

const UNSUPPORTED =
  /unsupported|not support|deprecated|not (allowed|permitted)|only .{0,20}(allowed|supported)|unknown/i;
const WANTS_RESPONSES = /\/v1\/responses|responses api/i;

/** Tried in order, for a request that the vendor calls wrong. */
const OF_BAD_REQUESTS: Rule[] = [
  ({ target, words }) =>
    !target.signsCalls &&
    /missing.{0,20}thought.?signature/i.test(words) && {
      change: { signsCalls: true },
      lesson: "other models' calls get a stand-in for a thought signature",
    },
  ({ target, words }) =>
    target.reasoningOn !== "every_turn" &&
    /(reasoning_content|\.thinking)\b.{0,40}(passed back|missing)|missing.{0,5}reasoning_content/i.test(words) && {
      change: { reasoningOn: "every_turn", thinks: true },
      lesson: "every assistant turn has its reasoning with it",
    },
  ({ target, words }) =>
    target.reasoningOn !== "no_turn" &&
    words.includes("reasoning_content") &&
    UNSUPPORTED.test(words) && { change: { reasoningOn: "no_turn" }, lesson: "reasoning is not sent back" },
  ({ request, words }) =>
    request.turns.some((turn) => turn.role === "assistant" && turn.vendor) &&
    /signature|thinking.{0,40}block|encrypted[_ ]|\brs_\w/i.test(words) && { dropsSignatures: true },
  ({ target, words }) =>
    target.sampling !== "none" &&
    /temperature|top_p/.test(words) &&
    UNSUPPORTED.test(words) && { change: { sampling: "none" }, lesson: "temperature and top_p are not sent" },
  ({ target, words }) =>
    target.limitName === "max_tokens" &&
    /use .?max_completion_tokens/i.test(words) && {
      change: { limitName: "max_completion_tokens" },
      lesson: "the output limit is sent as max_completion_tokens",
    },
  ({ target, words }) => target.api === "chat_completions" && WANTS_RESPONSES.test(words) && toolsElsewhere(target),
  // The next two are not remembered, since the fault may lie in this client's schema or choice.
  ({ request, words }) => request.format && /format|schema|json|grammar/i.test(words) && { change: { format: "none" } },
  ({ request, words }) =>
    request.forcedCall && /tool.?choice|forc\w+ tool/i.test(words) && { change: { takesForcedCall: false } },
];

function toolsElsewhere(target: Target): Workaround | false {
  if (target.otherApis[0] === "responses") return nextApi(target);
  return (
    target.params.reasoning_effort !== "none" && {
      change: { params: { ...target.params, reasoning_effort: "none" } },
      lesson: "reasoning is off, since Chat Completions refuses it beside tools. Give the profile the Responses API",
    }
  );
}

function nextApi({ api: before, otherApis: [api, ...otherApis] }: Target): Workaround | false {
  return api !== undefined && { change: { api, otherApis }, lesson: `the ${api} API is spoken in place of ${before}` };
}

/** The room that we leave for thinking may be more than this server or account allows. */
const lowerOutputLimit: Rule = ({ target, fault, words }) =>
  target.profile.output_limit === undefined &&
  target.outputLimit > PLAIN_OUTPUT_TOKENS &&
  /max_\w*tokens|output tokens|in the completion/i.test(words) && {
    change: { outputLimit: PLAIN_OUTPUT_TOKENS },
    lesson: fault === "bad_request" ? `the output limit is ${PLAIN_OUTPUT_TOKENS}` : undefined,
  };

/** OpenAI itself keeps the Responses API from a key that is restricted to Chat Completions, and from a few models. */
const deniedApi: Rule = ({ target, words }) =>
  target.api === "responses" &&
  !target.profile.api &&
  /api\.responses\.write|not supported with the Responses API/i.test(words) &&
  nextApi({ ...target, otherApis: ["chat_completions"] });

/** Proxies turn away a path that they do not serve in all these ways. */
const lackedApi: Rule = ({ target, fault, status, words }) => {
  const isWrong = fault === "bad_request" && (target.api === "responses" || status !== 400);
  const isLacking = isWrong || status === 403 || status === 501 || /not.?implemented/i.test(words);
  return target.api !== "chat_completions" && isLacking && nextApi(target);
};

/** A proxy may also fail on a path that it does not know, which looks like any passing fault. */
const brokenApi: Rule = ({ target, fault, status }) => {
  const next =
    target.api === "responses" && fault === "unavailable" && (status === 500 || status === 502) && nextApi(target);
  return next && { ...next, isStopgap: true };
};

/** A model's name tells only so much, and nothing behind a gateway's alias, so a vendor's refusal has the last word. */
export function workaroundFor(target: Target, request: ModelRequest, { fault, refusal }: ModelError) {
  if (!refusal) return undefined;
  const refused = { target, request, fault, status: refusal.status, words: refusal.words };
  const ofBadRequests = fault === "bad_request" ? OF_BAD_REQUESTS : [];
  for (const rule of [...ofBadRequests, lowerOutputLimit, deniedApi, lackedApi, brokenApi]) {
    const workaround = rule(refused);
    if (workaround) return workaround;
  }
  return undefined;
}
