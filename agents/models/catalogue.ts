import type { Usage } from "./model.ts";

/** US dollars for a million tokens. */
interface Prices {
  input: number;
  output: number;
  cached_input?: number;
}

interface Entry {
  contextWindow: number;
  prices?: Prices;
  textOnly?: boolean;
}

const usd = (input: number, output: number, cached_input = input / 10): Prices => ({ input, output, cached_input });

/** The first match wins. Prices are list prices and go stale, so a family gets a window and no price. */
const CATALOGUE: [RegExp, Entry][] = [
  [/^claude-opus-4-6/, { contextWindow: 1_000_000, prices: usd(5, 25) }],
  [/^claude-sonnet-4-6/, { contextWindow: 1_000_000, prices: usd(3, 15) }],
  [/^claude-opus-4-5/, { contextWindow: 200_000, prices: usd(5, 25) }],
  [/^claude-sonnet-4/, { contextWindow: 200_000, prices: usd(3, 15) }],
  [/^claude-haiku-4-5/, { contextWindow: 200_000, prices: usd(1, 5) }],
  [/^claude-/, { contextWindow: 200_000 }],
  // It holds more, but a longer prompt is charged at a higher price than this one.
  [/^gpt-5\.4$/, { contextWindow: 272_000, prices: usd(2.5, 15) }],
  [/^gpt-5(\.1)?$/, { contextWindow: 272_000, prices: usd(1.25, 10) }],
  [/^gpt-5-mini/, { contextWindow: 272_000, prices: usd(0.25, 2) }],
  [/^gpt-4\.1$/, { contextWindow: 1_000_000, prices: usd(2, 8, 0.5) }],
  [/^gpt-4o$/, { contextWindow: 128_000, prices: usd(2.5, 10, 1.25) }],
  [/^gpt-4o-mini$/, { contextWindow: 128_000, prices: usd(0.15, 0.6, 0.075) }],
  [/^deepseek-(chat|reasoner)$/, { contextWindow: 128_000, prices: usd(0.28, 0.42), textOnly: true }],
  [/^deepseek-(v4-)?flash$/, { contextWindow: 1_000_000, prices: usd(0.3, 1.2, 0.006) }],
  [/^qwen-(plus|flash|turbo)/, { contextWindow: 128_000, textOnly: true }],
  [/^glm-4\.[67]$/, { contextWindow: 200_000, textOnly: true }],
];

export function catalogueEntry(provider: string, modelId: string): Entry {
  // Ollama's window is a setting of the server, far below what the same model has elsewhere.
  if (provider === "ollama") return { contextWindow: 32_000, prices: usd(0, 0) };
  return CATALOGUE.find(([pattern]) => pattern.test(modelId))?.[1] ?? { contextWindow: 128_000 };
}

const CACHE_WRITE_SURCHARGE = 0.25;

export function costOf(usage: Usage, prices: Prices): number {
  const fresh = usage.inputTokens - usage.cachedTokens + (usage.cacheWriteTokens ?? 0) * CACHE_WRITE_SURCHARGE;
  const cached = usage.cachedTokens * (prices.cached_input ?? prices.input);
  return (fresh * prices.input + cached + usage.outputTokens * prices.output) / 1_000_000;
}
