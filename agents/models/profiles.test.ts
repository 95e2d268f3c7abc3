import { afterEach, describe, expect, it, vi } from "vitest";
import { providerBench, resultOf, user, VENDORS } from "../../test/support/scripted-model/ask.ts";
import { createModel, profileSchema, profilesFromEnv } from "./profiles.ts";
import { endpointOf } from "./vendors.ts";

const { server, ask } = await providerBench();
const modelOf = (table: object) => createModel("main", profileSchema.parse(table));

afterEach(() => vi.unstubAllEnvs());

describe("a profile", () => {
  const proxy = "https://llm.example/v1";

  it.each([
    [{ provider: "DeepSeek" }, "chat_completions", "https://api.deepseek.com/v1", "deepseek-flash"],
    [{ provider: "qwen" }, "chat_completions", "https://dashscope.aliyuncs.com/compatible-mode/v1", "qwen-plus"],
    [
      { provider: "glm", base_url: "https://open.bigmodel.cn/api/anthropic" },
      "anthropic",
      "https://open.bigmodel.cn/api/anthropic",
      "glm-4.7",
    ],
    [{ provider: "my_anthropic", base_url: `${proxy}/`, model_id: "m" }, "anthropic", proxy, "m"],
    [{ provider: "ollama", model_id: "m" }, "ollama", "http://127.0.0.1:11434/v1", "m"],
    [{ base_url: "http://gpu.example:11434/v1", model_id: "m" }, "ollama", "http://gpu.example:11434/v1", "m"],
    [{ provider: "openai" }, "responses", "https://api.openai.com/v1", "gpt-5.4"],
    [{ base_url: "https://api.openai.com/v1", model_id: "gpt-4o" }, "responses", "https://api.openai.com/v1", "gpt-4o"],
    [{ provider: "openai", api: "chat_completions" }, "chat_completions", "https://api.openai.com/v1", "gpt-5.4"],
    [{ provider: "openai", base_url: proxy }, "responses", proxy, "gpt-5.4"],
    [{ provider: "openai", base_url: proxy, model_id: "llama" }, "chat_completions", proxy, "llama"],
    [{ base_url: proxy, model_id: "gpt-5.6-sol" }, "responses", proxy, "gpt-5.6-sol"],
    [{ base_url: proxy, model_id: "openai/gpt-5.6-sol" }, "chat_completions", proxy, "openai/gpt-5.6-sol"],
    [{ base_url: proxy, model_id: "gpt-5.4" }, "chat_completions", proxy, "gpt-5.4"],
    [
      { base_url: proxy, model_id: "gpt-5.4", extra_params: { reasoning_effort: "low" } },
      "responses",
      proxy,
      "gpt-5.4",
    ],
    [
      { provider: "openai", model_id: "gpt-4o", extra_params: { seed: 1 } },
      "chat_completions",
      "https://api.openai.com/v1",
      "gpt-4o",
    ],
  ])("works out the endpoint of %j", (table, api, baseUrl, modelId) => {
    expect(endpointOf(profileSchema.parse({ ...table, api_key: "key" }))).toMatchObject({ api, baseUrl, modelId });
  });

  it.each([
    [{ provider: "deepsek" }, "base_url", "use one of anthropic, openai, deepseek"],
    [{ provider: "deepseek" }, "api_key", 'api_key_env = "DEEPSEEK_API_KEY"'],
    [{ base_url: "https://api.openai.com/v1" }, "api_key", "OPENAI_API_KEY"],
    [{ provider: "ollama" }, "model_id", "is needed"],
    [{ provider: "ollama", base_url: "gpu", model_id: "m" }, "base_url", "must be a URL"],
    [{ provider: "glm", api_key: "sk-…abc" }, "api_key", "copy it again"],
    [
      { provider: "glm", api_key: "key", server_tools: [{ type: "t", name: "n" }] },
      "server_tools",
      "only with Anthropic",
    ],
    [{ provider: "glm", api_key: "key", context_window: 4096, output_limit: 8000 }, "output_limit", "lower it"],
  ])("refuses %j with a remedy", (table, key, remedy) => {
    expect(profileSchema.safeParse(table).error?.issues).toMatchObject([
      { path: [key], message: expect.stringContaining(remedy) },
    ]);
  });

  it("comes from the environment when there is no config", () => {
    expect(profilesFromEnv({ OPENAI_API_KEY: " " })).toEqual({});
    expect(
      profilesFromEnv({ OPENAI_API_KEY: "a", ANTHROPIC_API_KEY: "b\n", ANTHROPIC_BASE_URL: server.url }),
    ).toMatchObject({
      openai: { provider: "openai", api_key: "a" },
      anthropic: { provider: "anthropic", api_key: "b", base_url: server.url },
    });
    expect(() => profilesFromEnv({ OPENAI_API_KEY: "a", OPENAI_BASE_URL: "nowhere" })).toThrow(
      "OPENAI_BASE_URL must be a URL",
    );
  });

  it("can be fake, which echoes and says what it is", async () => {
    const listener = { onText: vi.fn(), onRestart() {}, onToolCall() {} };
    const { turn } = await modelOf({ provider: "fake" }).reply(
      { system: "", turns: [user("one"), user("two")], tools: [] },
      listener,
      new AbortController().signal,
    );
    expect(turn.text).toMatch(/not a real model.*two$/);
    expect(listener.onText).toHaveBeenCalledWith(turn.text);
  });
});

describe.each(VENDORS)("a request to %s", (vendor) => {
  it("carries the profile's settings", async () => {
    const profile = {
      temperature: 0,
      top_p: 0.5,
      output_limit: 99,
      headers: { "X-Team": "sre" },
      extra_params: { service_tier: "auto" },
    };
    const limitName = vendor === "responses" ? "max_output_tokens" : "max_tokens";
    await ask(vendor, "Hi", { profile, forbidTools: true });
    expect(server.requests).toMatchObject([
      {
        system: "You are on call.",
        tools: ["disk", "cpu"],
        toolsForbidden: true,
        headers: { "x-team": "sre" },
        raw: { temperature: 0, top_p: 0.5, [limitName]: 99, service_tier: "auto" },
      },
    ]);
  });

  it("carries nothing from variables meant for other programs", async () => {
    for (const name of [
      "OPENAI_API_KEY",
      "OPENAI_ORG_ID",
      "OPENAI_PROJECT_ID",
      "ANTHROPIC_API_KEY",
      "ANTHROPIC_AUTH_TOKEN",
    ])
      vi.stubEnv(name, "ambient");
    for (const prefix of ["OPENAI", "ANTHROPIC"]) {
      vi.stubEnv(`${prefix}_BASE_URL`, `${server.url}/ambient`);
      vi.stubEnv(`${prefix}_CUSTOM_HEADERS`, "x-other: ambient");
    }
    await ask(vendor, "Hi");
    expect(JSON.stringify(server.requests[0].headers)).not.toContain("ambient");
  });

  it("carries images and calls, or words in their place for a model that takes neither", async () => {
    const images = [{ mediaType: "image/png", base64: "aGk=" }];
    const call = { id: "a", name: "disk", args: {} };
    const turns = [
      { role: "user" as const, text: "", images },
      { role: "assistant" as const, text: "", toolCalls: [call] },
      resultOf(call),
    ];
    await ask(vendor, "Hi", { turns });
    await ask(vendor, "Hi", { turns, profile: { supports_images: false, supports_tools: false } });
    expect(server.requests).toMatchObject([
      { images, toolResults: ["97%"] },
      { images: [], tools: [], toolResults: [], lastUserText: expect.stringContaining("97%") },
    ]);
    expect(server.requests[1].turns[0].text).toContain("cannot see images");
  });
});

it("leaves out the parameters that a server refuses", async () => {
  await ask("openai", "Hi", { profile: { model_id: "gpt-5", supports_stream_usage: false } });
  expect(Object.keys(server.requests[0].raw)).toEqual([
    "model",
    "max_completion_tokens",
    "tools",
    "messages",
    "stream",
  ]);
});
