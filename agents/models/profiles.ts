import { z } from "zod";
import { baseUrl, duration, secret, text } from "../../core/config/fields.ts";
import { UsageError } from "../../core/util/errors.ts";
import { attemptReply } from "./attempt.ts";
import { costOf } from "./catalogue.ts";
import { fakeModel } from "./fake.ts";
import type { Model } from "./model.ts";
import type { Target } from "./protocol.ts";
import { targetOf } from "./target.ts";
import { APIS, endpointOf, vendorAt, vendors } from "./vendors.ts";

const price = z.number().nonnegative();
const headerName = z.string().regex(/^[\w-]+$/, "use only letters, digits, _ and - in a header's name");
const headerValue = text.trim().regex(/^[ -~]*$/, "must be plain ASCII on one line; copy it again");

const fields = z.strictObject({
  enabled: z.boolean().default(true).describe("Set to false to keep the profile without using it."),
  provider: text
    .toLowerCase()
    .default("openai_compatible")
    .describe(
      "anthropic, openai, deepseek, qwen, glm, ollama or fake. Any other name needs base_url and is OpenAI-compatible, unless it has `anthropic` in it or base_url has `/anthropic`.",
    ),
  api: z
    .enum(APIS)
    .optional()
    .describe("The API to speak, and no other. Default: by the provider, the address and the model."),
  model_id: text.optional().describe("The vendor's name for the model. The hosted providers have a default."),
  base_url: baseUrl.optional().describe("Where the API is. The named providers have a default."),
  api_key: secret(headerValue).optional().describe("The vendor's API key."),
  context_window: z
    .int()
    .positive()
    .optional()
    .describe(
      "Tokens the model can hold. Default: the listed figure, else 128000. Ollama is asked for this many, or 32000.",
    ),
  output_limit: z
    .int()
    .positive()
    .optional()
    .describe(
      "Most tokens in one reply, with its thinking. Default: 8192, or 32000 for a model that thinks; at most a quarter of the window.",
    ),
  prices: z
    .strictObject({
      input: price.describe("US dollars for a million prompt tokens."),
      output: price.describe("US dollars for a million reply tokens."),
      cached_input: price.optional().describe("US dollars for a million cached prompt tokens. Default: as input."),
    })
    .optional()
    .describe("Default: the list price, nothing for a local model, else a cautious estimate."),
  headers: z
    .record(headerName, secret(headerValue))
    .default({})
    .describe("Extra HTTP headers. Their values are secrets."),
  extra_params: z
    .record(z.string(), z.unknown())
    .default({})
    .describe("Extra fields for the request body, such as `thinking` or `reasoning_effort`."),
  temperature: z.number().min(0).max(2).optional().describe("Sent only when set, and if the model takes it."),
  top_p: z.number().min(0).max(1).optional().describe("Sent only when set, and if the model takes it."),
  timeout: duration.prefault("5m").describe("The longest that one reply may take."),
  idle_timeout: duration.prefault("90s").describe("The longest that the vendor may stay silent."),
  supports_tools: z
    .boolean()
    .default(true)
    .describe("If false, no tools are offered and earlier calls are sent as text."),
  supports_images: z
    .boolean()
    .optional()
    .describe("If false, a note stands in for each image. Default: true, unless the model is known to take none."),
  supports_stream_usage: z
    .boolean()
    .default(true)
    .describe("Set to false for an OpenAI-compatible server that refuses `stream_options`."),
  supports_prompt_cache: z
    .boolean()
    .default(true)
    .describe("Set to false for an Anthropic-compatible server that refuses `cache_control`."),
  server_tools: z
    .array(z.looseObject({ type: text, name: text }))
    .default([])
    .describe('Tools that Anthropic runs itself, such as { type = "web_search_20250305", name = "web_search" }.'),
});

export type Profile = z.output<typeof fields>;

/** One `[profiles.*]` table. */
export const profileSchema = fields.superRefine((profile, context) => {
  if (!profile.enabled || profile.provider === "fake") return;
  const refuse = (key: keyof Profile, message: string) => context.addIssue({ code: "custom", path: [key], message });
  const endpoint = endpointOf(profile);
  if (!endpoint.baseUrl) {
    const known = [...vendors.keys(), "fake"].join(", ");
    return refuse("base_url", `is needed for provider "${profile.provider}"; set it, or use one of ${known}`);
  }
  if (!endpoint.modelId) refuse("model_id", "is needed; set it to the name that the server gives the model");
  const keyVariable = vendorAt(endpoint.baseUrl)?.keyVariable;
  if (keyVariable && !profile.api_key) {
    refuse("api_key", `is needed by this vendor; add api_key_env = "${keyVariable}" and set that variable`);
  }
  if (profile.server_tools.length > 0 && endpoint.api !== "anthropic") {
    refuse("server_tools", "work only with Anthropic's API; remove them from this profile");
  }
  if (!profile.output_limit) return;
  const { contextWindow } = targetOf("", profile);
  if (profile.output_limit >= contextWindow) {
    refuse("output_limit", `leaves no room for a prompt; lower it, or raise context_window (${contextWindow})`);
  }
});

export function createModel(id: string, profile: Profile): Model {
  // Worked out at first use, since it may load the list of models. It keeps what the vendor's refusals teach.
  let known: Target | undefined;
  const target = () => {
    known ??= targetOf(id, profile);
    return known;
  };
  return {
    profile: id,
    modelId: endpointOf(profile).modelId,
    get contextWindow() {
      return target().contextWindow;
    },
    get outputLimit() {
      return target().outputLimit;
    },
    cost: (usage, at) => costOf(target(), usage, at),
    reply: (request, listener, signal) => attemptReply(target(), request, listener, signal),
    ...(profile.provider === "fake" && fakeModel),
  };
}

/** The profiles for a start with no config file. */
export function profilesFromEnv(env: Record<string, string | undefined>): Record<string, Profile> {
  const profiles: Record<string, Profile> = {};
  for (const provider of ["openai", "anthropic"]) {
    const variables = { api_key: `${provider.toUpperCase()}_API_KEY`, base_url: `${provider.toUpperCase()}_BASE_URL` };
    const api_key = env[variables.api_key]?.trim();
    if (!api_key) continue;
    const parsed = profileSchema.safeParse({ provider, api_key, base_url: env[variables.base_url] || undefined });
    if (!parsed.success) {
      const [issue] = parsed.error.issues;
      throw new UsageError(
        `${issue?.path[0] === "base_url" ? variables.base_url : variables.api_key} ${issue?.message}.`,
      );
    }
    profiles[provider] = parsed.data;
  }
  return profiles;
}
