import { bareName, canReason, isOpenAis, type Params, traitsOf, versionOf } from "./families.ts";
import { CHAT_ONLY_PARAMS } from "./responses-params.ts";

interface Vendor {
  baseUrl: string;
  defaultModel?: string;
  /** The usual name of the variable that holds its key; absent where no key is needed. */
  keyVariable?: string;
}

export const vendors: ReadonlyMap<string, Vendor> = new Map(
  Object.entries({
    anthropic: {
      baseUrl: "https://api.anthropic.com",
      defaultModel: "claude-sonnet-4-6",
      keyVariable: "ANTHROPIC_API_KEY",
    },
    openai: { baseUrl: "https://api.openai.com/v1", defaultModel: "gpt-5.4", keyVariable: "OPENAI_API_KEY" },
    deepseek: {
      baseUrl: "https://api.deepseek.com/v1",
      defaultModel: "deepseek-flash",
      keyVariable: "DEEPSEEK_API_KEY",
    },
    qwen: {
      baseUrl: "https://dashscope.aliyuncs.com/compatible-mode/v1",
      defaultModel: "qwen-plus",
      keyVariable: "DASHSCOPE_API_KEY",
    },
    glm: { baseUrl: "https://open.bigmodel.cn/api/paas/v4", defaultModel: "glm-4.7", keyVariable: "GLM_API_KEY" },
    ollama: { baseUrl: "http://127.0.0.1:11434" },
  }),
);

export function vendorAt(url: string): Vendor | undefined {
  const host = URL.parse(url)?.host;
  return [...vendors.values()].find((vendor) => new URL(vendor.baseUrl).host === host);
}

export const APIS = ["responses", "chat_completions", "anthropic", "ollama"] as const;
export type Api = (typeof APIS)[number];

export interface Endpoint {
  api: Api;
  /** To turn to, in order, when the server shows that `api` will not do. */
  otherApis: Api[];
  /** As OpenAI's SDK wants it. The other APIs' paths leave out a last `/v1`. */
  baseUrl: string;
  modelId: string;
  /** The team runs the model itself. An address cannot tell, since a gateway on this host may lead to a vendor. */
  isLocal: boolean;
}

interface Named {
  provider: string;
  api?: Api;
  base_url?: string;
  model_id?: string;
  extra_params: Params;
}

const LOCAL_SERVERS = /^(local|localai|llama[._-]?cpp|vllm|sglang|lm[_-]?studio)$/;
const OLLAMA_PORT = "11434";

/** Fills in what the provider's name implies. What stays unknown is empty, which the profile's schema refuses. */
export function endpointOf(profile: Named): Endpoint {
  const named = vendors.get(profile.provider);
  const url = profile.base_url ?? named?.baseUrl ?? "";
  const modelId = profile.model_id ?? (vendorAt(url) ?? named)?.defaultModel ?? "";
  const { port, hostname } = URL.parse(url) ?? {};
  const isOllama = profile.provider === "ollama" || profile.api === "ollama" || port === OLLAMA_PORT;
  const [api, ...otherApis] = profile.api ? [profile.api] : apisAt(url, modelId, profile, isOllama);
  const isOllamasCloud = hostname === "ollama.com" || /[:-]cloud$/.test(modelId);
  return {
    ...{ api, otherApis, modelId },
    // Ollama prints its address without the path of its OpenAI-compatible API.
    baseUrl: url && isOllama && !url.endsWith("/v1") ? `${url}/v1` : url,
    isLocal: isOllama ? !isOllamasCloud : LOCAL_SERVERS.test(profile.provider) || /\.gguf$/i.test(modelId),
  };
}

function apisAt(url: string, modelId: string, { provider, extra_params }: Named, isOllama: boolean): [Api, ...Api[]] {
  if (provider.includes("anthropic") || URL.parse(url)?.pathname.includes("/anthropic")) return ["anthropic"];
  if (isOllama) return ["ollama", "chat_completions"];
  const name = bareName(modelId);
  const keepsToChat = !canReason(name) && CHAT_ONLY_PARAMS.some((key) => key in extra_params);
  if (keepsToChat) return ["chat_completions"];
  if (vendorAt(url) === vendors.get("openai")) return ["responses"];
  // A gateway that has a name of its own for the model translates for it too.
  const refusesTools = /^gpt-\d/.test(modelId) && versionOf(name) >= 5.4 && traitsOf(name, extra_params).thinks;
  return refusesTools || (provider === "openai" && isOpenAis(modelId))
    ? ["responses", "chat_completions"]
    : ["chat_completions", "responses", "chat_completions"];
}

export const withoutVersion = (baseUrl: string): string => baseUrl.replace(/\/v1$/, "");
