import { createRequire } from "node:module";
import type * as PriceList from "@pydantic/genai-prices";
import type { Profile } from "./config.ts";
import { bareName } from "./families.ts";
import type { Cost, Usage } from "./model.ts";
import type { Target } from "./protocol.ts";
import type { Endpoint } from "./vendors.ts";

type Prices = NonNullable<Profile["prices"]>;

/** For a model that no list has: what a vendor's large model costs, so that a budget ends early and not late. */
const CAUTIOUS_PRICES = { input: 5, output: 25, cached_input: 0.5 } satisfies Prices;
const CACHE_WRITE_SURCHARGE = 0.25;
/** OpenAI's figure for these includes 128,000 tokens that only a reply may use. */
const LONGEST_GPT_PROMPT_TOKENS = 272_000;
/** The list lacks these, or has the window of an earlier model of that name. */
const LEAST_WINDOWS: [name: RegExp, tokens: number][] = [
  [/^claude-/, 200_000],
  [/^glm-4\.6$/, 200_000],
  [/^deepseek-(chat|reasoner)$/, 128_000],
];
const SNAPSHOT = /-(latest|\d{4}-\d\d-\d\d)$/;

let loaded: typeof PriceList | undefined;

/** A megabyte of data, loaded at first use. It fetches nothing unless it is told to update itself. */
function priceList(): typeof PriceList {
  const list: typeof PriceList = loaded ?? createRequire(import.meta.url)("@pydantic/genai-prices");
  loaded = list;
  return list;
}

/** Finding that the list lacks a model takes a search of all of it, so that is done once. */
const unlisted = new Set<string>();

/** By the address, where the list knows who sells there, and else by the model's name at its maker's price. */
function lookUp({ baseUrl, modelId }: Endpoint, usage: PriceList.Usage, timestamp?: Date) {
  const { calcPrice } = priceList();
  return (
    calcPrice(usage, modelId, { providerApiUrl: baseUrl, timestamp }) ??
    calcPrice(usage, bareName(modelId), { timestamp })
  );
}

/** The list lacks some makers, such as Alibaba, whose models it has at a reseller's price. */
function lookUpResold({ modelId }: Endpoint, usage: PriceList.Usage, timestamp: Date) {
  const { calcPrice, findProvider } = priceList();
  const provider = findProvider({ providerId: "openrouter" });
  const named = (name: string) => provider?.models.find(({ id }) => id.endsWith(`/${name}`));
  const resold = named(bareName(modelId)) ?? named(bareName(modelId).replace(SNAPSHOT, ""));
  return resold && calcPrice(usage, resold.id, { provider, timestamp });
}

/** No more than the size at which a prompt begins to be charged at a higher price. */
export function listedWindow(endpoint: Endpoint): number | undefined {
  const listed = lookUp(endpoint, {});
  const name = bareName(endpoint.modelId);
  const least = LEAST_WINDOWS.find(([pattern]) => pattern.test(name))?.[1];
  if (!listed?.model.context_window) return least;
  const price = listed.model_price.input_mtok;
  const dearerFrom = typeof price === "object" ? price.tiers.map(({ start }) => start) : [];
  const longest = /^gpt-[5-9]/.test(name) ? [LONGEST_GPT_PROMPT_TOKENS] : [];
  return Math.min(Math.max(listed.model.context_window, least ?? 0), ...dearerFrom, ...longest);
}

export function costOf(target: Target, usage: Usage, at: Date): Cost {
  const { estimated, inputTokens, outputTokens } = usage;
  if (target.profile.prices) return { usd: priced(usage, target.profile.prices), estimated };
  if (target.isLocal || target.modelId.endsWith(":free")) return { usd: 0, estimated };
  // The list refuses parts that are larger than their whole, which some servers report.
  const cached = Math.min(usage.cachedTokens, inputTokens);
  const written = Math.min(usage.cacheWriteTokens ?? 0, inputTokens - cached);
  const counts = {
    ...{ input_tokens: inputTokens, output_tokens: outputTokens },
    ...{ cache_read_tokens: cached, cache_write_tokens: written },
  };
  const key = `${target.baseUrl} ${target.modelId}`;
  const listed = unlisted.has(key) ? undefined : lookUp(target, counts, at);
  if (listed) return { usd: listed.total_price, estimated };
  const resold = unlisted.has(key) ? undefined : lookUpResold(target, counts, at);
  if (!resold) unlisted.add(key);
  return { usd: resold?.total_price || priced(usage, CAUTIOUS_PRICES), estimated: true };
}

function priced(usage: Usage, prices: Prices): number {
  const uncached = Math.max(0, usage.inputTokens - usage.cachedTokens);
  const fresh = uncached + (usage.cacheWriteTokens ?? 0) * CACHE_WRITE_SURCHARGE;
  const cached = usage.cachedTokens * (prices.cached_input ?? prices.input);
  return (fresh * prices.input + cached + usage.outputTokens * prices.output) / 1_000_000;
}
