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
    glm: { baseUrl: "https://open.bigmodel.cn/api/paas/v4", defaultModel: "glm-4.6", keyVariable: "GLM_API_KEY" },
    ollama: { baseUrl: "http://127.0.0.1:11434/v1" },
  }),
);

export function vendorAt(url: string): Vendor | undefined {
  const host = URL.parse(url)?.host;
  return [...vendors.values()].find((vendor) => new URL(vendor.baseUrl).host === host);
}

export interface Endpoint {
  protocol: "openai" | "anthropic";
  /** As the protocol's SDK wants it. */
  baseUrl: string;
  modelId: string;
}

/** Fills in what the provider's name implies. What stays unknown is empty, which the profile's schema refuses. */
export function endpointOf(profile: { provider: string; base_url?: string; model_id?: string }): Endpoint {
  const named = vendors.get(profile.provider);
  const url = profile.base_url ?? named?.baseUrl ?? "";
  const modelId = profile.model_id ?? (vendorAt(url) ?? named)?.defaultModel ?? "";
  if (profile.provider.includes("anthropic") || URL.parse(url)?.pathname.includes("/anthropic")) {
    return { protocol: "anthropic", baseUrl: url.replace(/\/v1$/, ""), modelId };
  }
  // Ollama prints its address without the path of its OpenAI-compatible API.
  const lacksPath = profile.provider === "ollama" && !url.endsWith("/v1");
  return { protocol: "openai", baseUrl: url + (lacksPath ? "/v1" : ""), modelId };
}
