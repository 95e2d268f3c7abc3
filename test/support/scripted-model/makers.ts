import { z } from "zod";
import { demand, type ScriptedRequest } from "./script.ts";

/** The fields of any protocol's body that a maker has rules for. */
const fieldsSchema = z.object({
  temperature: z.number().optional(),
  top_p: z.number().optional(),
  max_tokens: z.number().optional(),
  reasoning_effort: z.string().optional(),
  reasoning: z.object({ effort: z.string().optional() }).optional(),
  thinking: z.object({ type: z.string(), budget_tokens: z.number().optional() }).optional(),
  enable_thinking: z.boolean().optional(),
  tool_choice: z
    .string()
    .or(z.object({ type: z.string() }))
    .optional(),
  response_format: z.object({ type: z.string() }).optional(),
  messages: z
    .array(
      z.object({
        role: z.string(),
        content: z.unknown().optional(),
        reasoning_content: z.string().optional(),
        tool_calls: z.array(z.object({ id: z.string(), extra_content: z.unknown().optional() })).optional(),
      }),
    )
    .default([]),
});

type Rules = (body: z.infer<typeof fieldsSchema>, request: ScriptedRequest) => void;

const isForced = ({ tool_choice: choice = "auto" }: z.infer<typeof fieldsSchema>) =>
  !["auto", "none"].includes(typeof choice === "string" ? choice : choice.type);

export const thoughtSignature = (callId: string) => ({ google: { thought_signature: btoa(`signed ${callId}`) } });

const gpt: Rules = (body, { model, vendor, tools }) => {
  const effort = body.reasoning_effort ?? body.reasoning?.effort ?? (model === "gpt-5.4" ? "none" : "medium");
  demand(body.max_tokens === undefined, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.");
  if (effort === "none") return;
  demand(
    vendor === "responses" || tools.length === 0 || !/^gpt-(5\.[4-9]|6)/.test(model),
    `Function tools with reasoning_effort are not supported for ${model} in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.`,
  );
  for (const key of ["temperature", "top_p"] as const) {
    demand(body[key] === undefined, `Unsupported parameter: '${key}' is not supported with this model.`);
  }
};

const claude: Rules = (body, { model }) => {
  const { temperature, top_p, thinking, max_tokens = 0 } = body;
  const samples = temperature !== undefined || top_p !== undefined;
  demand(!samples || /-4-[56]/.test(model), "`temperature` is deprecated for this model.");
  demand(temperature === undefined || top_p === undefined, "`temperature` and `top_p` cannot both be specified.");
  demand((temperature ?? 0) <= 1, "temperature: range: 0..1");
  demand(!isForced(body) || !/(sonnet|opus)-5-5/.test(model), "tool_choice: forced tool use is not supported.");
  if (thinking?.type !== "enabled") return;
  demand(!samples, "`temperature` may only be set to 1 when thinking is enabled.");
  demand(!isForced(body), "Thinking may not be enabled when tool_choice forces tool use.");
  demand(max_tokens > (thinking.budget_tokens ?? 0), "`max_tokens` must be greater than `thinking.budget_tokens`.");
};

const deepSeek: Rules = (body, { vendor }) => {
  demand(body.response_format?.type !== "json_schema", "This response_format type is unavailable now");
  if (body.thinking?.type === "disabled") return;
  demand(!isForced(body), "Thinking mode does not support this tool_choice");
  for (const { content, reasoning_content } of body.messages.filter(({ role }) => role === "assistant")) {
    const [field, isThere] =
      vendor === "anthropic"
        ? ["content[].thinking", JSON.stringify(content).includes('"type":"thinking"')]
        : ["reasoning_content", reasoning_content !== undefined];
    demand(isThere, `The \`${field}\` in the thinking mode must be passed back to the API.`);
  }
};

const gemini: Rules = ({ messages }) => {
  const standIn = { google: { thought_signature: "skip_thought_signature_validator" } };
  for (const [first] of messages.map(({ tool_calls = [] }) => tool_calls)) {
    if (!first) continue;
    demand(first.extra_content, "Function call is missing a thought_signature in functionCall parts.");
    const good = [standIn, thoughtSignature(first.id)].map((signature) => JSON.stringify(signature));
    demand(good.includes(JSON.stringify(first.extra_content)), "Corrupted thought signature.");
  }
};

const kimi: Rules = (body) => {
  demand((body.temperature ?? 1) === 1, "invalid temperature: only 1 is allowed for this model");
  demand(!isForced(body), "tool_choice 'required' is incompatible with thinking enabled");
  for (const { tool_calls, reasoning_content } of body.messages) {
    demand(
      !tool_calls || reasoning_content,
      "thinking is enabled but reasoning_content is missing in assistant tool call message",
    );
  }
};

const qwen: Rules = (body) =>
  demand(
    !body.enable_thinking || !isForced(body),
    "The tool_choice parameter does not support being set to required or object in thinking mode",
  );

const MAKERS: [RegExp, Rules][] = [
  [/^gpt-[56]/, gpt],
  [/^claude-/, claude],
  [/^deepseek-(flash|v4)/, deepSeek],
  [/^gemini-3/, gemini],
  [/^kimi-k2\.6/, kimi],
  [/^qwen-/, qwen],
];

/** Throws for what the maker of the request's model refuses, beyond what its protocol does. */
export function applyMakersRules(request: ScriptedRequest): void {
  MAKERS.find(([pattern]) => pattern.test(request.model))?.[1](fieldsSchema.parse(request.raw), request);
}
