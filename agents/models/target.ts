import { z } from "zod";
import { listedWindow } from "./catalogue.ts";
import type { Profile } from "./config.ts";
import { traitsOf } from "./families.ts";
import type { Target } from "./protocol.ts";
import { type Endpoint, endpointOf } from "./vendors.ts";

export const PLAIN_OUTPUT_TOKENS = 8192;
export const THINKING_OUTPUT_TOKENS = 32_000;
const USUAL_WINDOW_TOKENS = 128_000;
/** Ollama sets memory aside for the whole window, so it is asked for far less than most of its models can hold. */
const OLLAMA_WINDOW_TOKENS = 32_000;

export const thinkingBudget = z.looseObject({ type: z.literal("enabled"), budget_tokens: z.number() });
const ollamaWindow = z.object({ num_ctx: z.int().positive() });

export function targetOf(id: string, profile: Profile): Target {
  const params = profile.extra_params;
  const endpoint = endpointOf(profile);
  const traits = traitsOf(endpoint.modelId, params);
  const contextWindow = profile.context_window ?? windowOf(profile, endpoint);
  const budget = thinkingBudget.safeParse(params.thinking).data?.budget_tokens ?? 0;
  const wanted = traits.thinks ? Math.max(THINKING_OUTPUT_TOKENS, budget + PLAIN_OUTPUT_TOKENS) : PLAIN_OUTPUT_TOKENS;
  return {
    ...{ ...endpoint, ...traits, id, profile, params, contextWindow },
    author: `${profile.provider}/${endpoint.modelId}`,
    outputLimit: profile.output_limit ?? Math.min(wanted, Math.ceil(contextWindow / 4)),
    seesImages: profile.supports_images ?? traits.seesImages,
  };
}

function windowOf({ provider, extra_params }: Profile, endpoint: Endpoint): number {
  if (provider === "ollama" || endpoint.api === "ollama") {
    return ollamaWindow.safeParse(extra_params.options).data?.num_ctx ?? OLLAMA_WINDOW_TOKENS;
  }
  // A local server's window is a setting of that server, whatever the model has elsewhere.
  const isListed = provider !== "fake" && !endpoint.isLocal;
  return (isListed ? listedWindow(endpoint) : undefined) ?? USUAL_WINDOW_TOKENS;
}
