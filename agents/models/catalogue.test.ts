import { expect, it } from "vitest";
import { createModel, profileSchema } from "./profiles.ts";
import { vendors } from "./vendors.ts";

const AT = new Date("2027-01-02T08:00:00Z");
const usage = { inputTokens: 30_000, cachedTokens: 10_000, outputTokens: 10_000, estimated: false };
const gateway = { provider: "openai_compatible", base_url: "http://127.0.0.1:4000/v1" };
const modelOf = (table: object) => createModel("main", profileSchema.parse({ api_key: "key", ...table }));

/** For `usage`, at these prices for a million fresh, cached and output tokens. */
const usdAt = (input: number, cached: number, output: number) => expect.closeTo((2 * input + cached + output) / 100, 6);

it.each([
  [{ provider: "anthropic", model_id: "claude-opus-4-8" }, usdAt(5, 0.5, 25)],
  [{ provider: "openai", model_id: "gpt-5.4" }, usdAt(2.5, 0.25, 15)],
  [{ ...gateway, model_id: "openai/GPT-5.4" }, usdAt(2.5, 0.25, 15)],
  [{ ...gateway, model_id: "bedrock/us.anthropic.claude-opus-4-1-20250805-v1:0" }, usdAt(15, 1.5, 75)],
  [{ ...gateway, model_id: "databricks-claude-sonnet-4-5" }, usdAt(3, 0.3, 15)],
  [{ base_url: "https://openrouter.ai/api/v1", model_id: "openai/gpt-5:nitro" }, usdAt(1.25, 0.125, 10)],
  [{ base_url: "https://openrouter.ai/api/v1", model_id: "deepseek/deepseek-r1-0528:free" }, 0],
  [{ provider: "openai", prices: { input: 4, output: 10 } }, usdAt(4, 4, 10)],
  [{ provider: "ollama", model_id: "gpt-oss:20b" }, 0],
  [{ ...gateway, provider: "vllm", model_id: "deepseek-v4-pro" }, 0],
  [{ ...gateway, model_id: "qwen3-14b.gguf" }, 0],
])("knows what a call to %j costs", (table, usd) => {
  expect(modelOf(table).cost(usage, AT)).toEqual({ usd, estimated: false });
});

it.each(["gpt-5.6-sol", "gpt-6-astra", "claude-sonnet-5", "gemini-3.5-flash", "deepseek-v4-pro", "kimi-k3", "glm-5.3"])(
  "has a list price and a window for %s",
  (model_id) => {
    const model = modelOf({ ...gateway, model_id });
    expect(model.cost(usage, AT)).toEqual({ usd: expect.toSatisfy((usd) => usd > 0), estimated: false });
    expect(model.contextWindow).toBeGreaterThan(128_000);
  },
);

it.each([
  { provider: "anthropic", model_id: "unheard-of" },
  { ...gateway, model_id: "our-alias" },
  { provider: "ollama", model_id: "unheard-of:cloud" },
])("gives %j a cautious price, marked as an estimate", (table) => {
  expect(modelOf(table).cost(usage, AT)).toEqual({ usd: usdAt(5, 0.5, 25), estimated: true });
});

it("prices every provider's default model from the list, if only at a reseller's price", () => {
  for (const [provider, { defaultModel }] of vendors) {
    if (!defaultModel) continue;
    const { usd, estimated } = modelOf({ provider }).cost(usage, AT);
    expect([provider, usd > 0, usd < 0.25, estimated]).toEqual([provider, true, true, provider === "qwen"]);
  }
});

it.each(["qwen-plus-latest", "qwen-plus-2025-01-25"])("estimates %s at the price of its model", (model_id) => {
  expect(modelOf({ provider: "qwen", model_id }).cost(usage, AT)).toEqual(
    modelOf({ provider: "qwen" }).cost(usage, AT),
  );
});

it("charges more for writing to the cache, and takes counts that cannot all be true", () => {
  const model = modelOf({ provider: "anthropic", model_id: "claude-sonnet-4-6" });
  expect(model.cost({ ...usage, cacheWriteTokens: 10_000 }, AT).usd).toBeCloseTo(0.03 + 0.0375 + 0.003 + 0.15);
  expect(model.cost({ ...usage, cachedTokens: 90_000, cacheWriteTokens: 5 }, AT).usd).toBeCloseTo(0.009 + 0.15);
});

it.each([
  [{ provider: "anthropic", context_window: 8000 }, 8000, 2000],
  [{ provider: "anthropic", model_id: "claude-haiku-4-5" }, 200_000, 8192],
  [{ provider: "anthropic", model_id: "claude-sonnet-5" }, 1_000_000, 32_000],
  [{ provider: "anthropic", extra_params: { thinking: { type: "enabled", budget_tokens: 30_000 } } }, 1e6, 38_192],
  [{ provider: "openai" }, 272_000, 8192],
  [{ provider: "openai", extra_params: { reasoning_effort: "high" } }, 272_000, 32_000],
  [{ provider: "openai", model_id: "gpt-5-mini" }, 272_000, 32_000],
  [{ provider: "deepseek" }, 1_000_000, 32_000],
  [{ provider: "deepseek", output_limit: 500 }, 1_000_000, 500],
  [{ provider: "deepseek", model_id: "deepseek-reasoner", output_limit: 64_000 }, 128_000, 64_000],
  [{ provider: "glm", model_id: "glm-4.6", output_limit: 128_000 }, 200_000, 128_000],
  [{ provider: "anthropic", model_id: "claude-unlisted-9", output_limit: 128_000 }, 200_000, 128_000],
  [{ provider: "qwen", extra_params: { enable_thinking: true } }, 128_000, 32_000],
  [{ provider: "qwen", model_id: "qwen3-235b-a22b-thinking-2507" }, 128_000, 32_000],
  [{ ...gateway, model_id: "ours", extra_params: { chat_template_kwargs: { enable_thinking: true } } }, 128e3, 32_000],
  [{ ...gateway, model_id: "ours", extra_params: { reasoning: { enabled: true } } }, 128_000, 32_000],
  [{ ...gateway, model_id: "ours", extra_params: { reasoning: { max_tokens: 9000 } } }, 128_000, 32_000],
  [{ ...gateway, model_id: "openai.gpt-5.6-sol" }, 272_000, 32_000],
  [{ provider: "ollama", model_id: "deepseek-v4-pro" }, 32_000, 8000],
  [{ ...gateway, model_id: "unheard-of" }, 128_000, 8192],
])("gives %j a window of %i, and %i tokens for a reply", (table, contextWindow, outputLimit) => {
  const model = modelOf(table);
  expect([model.contextWindow, model.outputLimit]).toEqual([contextWindow, outputLimit]);
});
