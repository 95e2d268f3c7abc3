import { UsageError } from "../../core/util/errors.ts";
import { clip } from "../../core/util/text.ts";
import { attemptReply } from "./attempt.ts";
import { costOf } from "./catalogue.ts";
import { type Profile, profileFields } from "./config.ts";
import type { Model } from "./model.ts";
import type { Target } from "./protocol.ts";
import { targetOf } from "./target.ts";
import { estimateTokens } from "./tokens.ts";
import { endpointOf, vendorAt, vendors } from "./vendors.ts";

/** One `[profiles.*]` table. */
export const profileSchema = profileFields.superRefine((profile, context) => {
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

/** For trying out a channel or a deployment with no key and no network. */
const fakeModel: Pick<Model, "modelId" | "cost" | "reply"> = {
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
