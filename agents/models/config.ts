import { z } from "zod";
import { baseUrl, duration, secret, text } from "../../core/config/fields.ts";
import { APIS } from "./vendors.ts";

const price = z.number().nonnegative();
const headerName = z.string().regex(/^[\w-]+$/, "use only letters, digits, _ and - in a header's name");
const headerValue = text.trim().regex(/^[ -~]*$/, "must be plain ASCII on one line; copy it again");

export const profileFields = z.strictObject({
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

export type Profile = z.output<typeof profileFields>;
