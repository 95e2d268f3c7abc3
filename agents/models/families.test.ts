import { describe, expect, it } from "vitest";
import type { Turn } from "../../core/sessions/conversation.ts";
import { providerBench, resultOf, user } from "../../test/support/scripted-model/ask.ts";
import type { Vendor } from "../../test/support/scripted-model/server.ts";

const { server, ask, failureOf, modelOf, sent } = await providerBench();

const calls = ["a", "b"].map((id) => ({ id, name: "disk", args: {} }));
/** As a fallback, a summary or an API client leaves it. */
const FOREIGN: Turn[] = [
  user("Hello"),
  { role: "assistant", text: "Hello.", toolCalls: [] },
  user("Why?"),
  { role: "assistant", text: "", toolCalls: calls },
  ...calls.map((call) => resultOf(call)),
];
const budget = (budget_tokens: number) => ({ thinking: { type: "enabled", budget_tokens } });
const schema = { type: "object", properties: { n: { type: "integer", minimum: 1 } }, required: ["n"] };

const MODELS: [Vendor, string, object?][] = [
  ["responses", "gpt-5.6-sol"],
  ["responses", "gpt-5.4", { reasoning_effort: "low" }],
  ["anthropic", "claude-sonnet-4-6"],
  ["anthropic", "claude-sonnet-4-6", budget(16_000)],
  ["anthropic", "claude-opus-4-7"],
  ["anthropic", "claude-sonnet-5-5"],
  ["openai", "claude-sonnet-5"],
  ["openai", "deepseek-flash"],
  ["anthropic", "deepseek-flash"],
  ["openai", "gemini-3.5-flash"],
  ["openai", "kimi-k2.6"],
];

describe.each(MODELS)("%s %s with %j", (vendor, model_id, extra_params = {}) => {
  const profile = { model_id, extra_params, temperature: 0.2, top_p: 0.9 };

  it.each(
    Object.entries({
      "others' turns": { turns: FOREIGN },
      "a forced call": { forcedCall: {} },
      "a format": { format: { schema }, tools: [] },
      "a client's sampling": { sampling: { temperature: 1.5, outputLimit: 300 } },
    }),
  )("takes %s at the first request", async (_, request) => {
    expect((await ask(vendor, "Hi", { profile, ...request })).turn.text).toBe("Hi");
    expect(server.refusals).toEqual([]);
  });
});

it.each([
  ["openai", "deepseek-flash", { turns: FOREIGN }],
  ["anthropic", "deepseek-flash", { turns: FOREIGN }],
  ["openai", "gemini-3.5-flash", { turns: FOREIGN }],
  ["openai", "kimi-k2.6", { turns: FOREIGN }],
  ["anthropic", "claude-opus-4-7", { sampling: { temperature: 0 } }],
  ["openai", "kimi-k2.6", { sampling: { temperature: 0 } }],
  ["openai", "gpt-5", {}],
] as const)("learns from one refusal what %s %s wants behind an alias", async (vendor, behind, request) => {
  server.aliases = { ours: behind };
  const model = modelOf(vendor, { model_id: "ours" });
  for (const _ of [1, 2]) await ask(vendor, "Hi", { model, ...request });
  expect(server.refusals.splice(0)).toHaveLength(1);
});

it("keeps reasoning from a server that has no field for it", async () => {
  const refusal = { status: 400, error: "property 'reasoning_content' is unsupported" };
  const script = ({ raw }) => (JSON.stringify(raw).includes("reasoning_content") ? refusal : "Hi");
  expect((await ask("openai", script, { turns: FOREIGN, profile: { model_id: "kimi-k2" } })).turn.text).toBe("Hi");
});

it.each([
  ["responses", "gpt-5.4", { temperature: 0.2, top_p: 0.9 }],
  ["anthropic", "claude-sonnet-4-6", { temperature: 0.2 }],
] as const)("still sends %s %s the sampling that it takes", async (vendor, model_id, taken) => {
  await ask(vendor, "Hi", { profile: { model_id, temperature: 0.2, top_p: 0.9 } });
  expect(sent()).toMatchObject(taken);
});

describe("Gemini 3", () => {
  const profile = { model_id: "gemini-3.5-flash" };
  const signatures = () => JSON.stringify(sent().messages).match(/(?<="thought_signature":")[^"]+/g);

  it("gets its own signatures back, and the stand-in for others' calls and for one that it refuses", async () => {
    const { turn } = await ask("openai", { toolCalls: [{ id: "c", name: "disk" }, { name: "cpu" }] }, { profile });
    const turns = [...FOREIGN, turn, ...turn.toolCalls.map((call) => resultOf(call))];
    const standIn = "skip_thought_signature_validator";
    await ask("openai", "Full", { turns, profile });
    expect(signatures()).toEqual([standIn, standIn, btoa("signed c")]);

    const altered = JSON.parse(JSON.stringify(turns).replace(btoa("signed c"), "bad"));
    await ask("openai", "Full", { turns: altered, profile });
    expect(signatures()).toEqual(Array(4).fill(standIn));
    expect(server.refusals.splice(0)).toEqual(["Corrupted thought signature."]);

    await ask("openai", "Full", { turns });
    expect(signatures()).toBeNull();
  });

  it("is charged for the thinking that it counts only in the total", async () => {
    const usage = { prompt_tokens: 50, completion_tokens: 5, total_tokens: 955 };
    const chunks = [{ choices: [{ delta: { content: "Hi" }, finish_reason: "stop" }], usage }];
    expect((await ask("openai", { chunks }, { profile })).usage.outputTokens).toBe(905);
  });
});

describe("a client's demands", () => {
  it.each([
    ["openai", "required", { type: "function", function: { name: "disk" } }],
    ["responses", "required", { type: "function", name: "disk" }],
    ["anthropic", { type: "any" }, { type: "tool", name: "disk" }],
  ] as const)("force a call in the words of %s, unless tools are forbidden", async (vendor, any, named) => {
    for (const forcedCall of [{}, { name: "disk" }]) await ask(vendor, "Hi", { forcedCall });
    expect(server.requests.map(({ raw }) => raw.tool_choice)).toEqual([any, named]);
    await ask(vendor, "Hi", { forcedCall: {}, forbidTools: true });
    expect(server.requests[2].toolsForbidden).toBe(true);
  });

  it.each([
    ["responses", "gpt-5.4", { text: { format: { type: "json_schema", schema, strict: true } } }],
    ["openai", "gpt-4o", { response_format: { type: "json_schema", json_schema: { schema, strict: true } } }],
    ["anthropic", "claude-sonnet-4-6", { output_config: { format: { schema: { required: ["n"] } } } }],
  ] as const)("hold %s %s to a schema beside its tools", async (vendor, model_id, body) => {
    await ask(vendor, "{}", { format: { schema, strict: true }, profile: { model_id } });
    expect(server.requests).toMatchObject([{ raw: body, tools: ["disk", "cpu"] }]);
  });

  it.each([
    ["openai", "llama", { response_format: { type: "json_schema" } }],
    ["openai", "deepseek-flash", { response_format: { type: "json_object" } }],
    ["ollama", "llama", { format: schema }],
  ] as const)("hold %s %s to a format only once it is done with tools", async (vendor, model_id, body) => {
    for (const outranksTools of [false, true]) {
      await ask(vendor, "{}", { format: { schema, outranksTools }, profile: { model_id } });
    }
    expect(server.requests).toMatchObject([{ tools: ["disk", "cpu"] }, { tools: [], raw: body }]);
    expect(server.requests[0].raw).not.toHaveProperty(Object.keys(body));
  });

  it("ask for any object in JSON mode, which Anthropic lacks", async () => {
    const format = { schema: { type: "object" } };
    await ask("responses", "{}", { format, profile: { model_id: "gpt-5.4" } });
    expect(sent().text).toEqual({ format: { type: "json_object" } });
    await ask("anthropic", "{}", { format, profile: { model_id: "claude-sonnet-4-6" } });
    expect(sent()).not.toHaveProperty("output_config");
  });

  it("are left to the prompt when refused, for that request alone", async () => {
    const model = modelOf("openai", { model_id: "qwen-plus", extra_params: { enable_thinking: true } });
    expect((await ask("openai", "Hi", { model, forcedCall: {} })).turn.text).toBe("Hi");
    expect(server.refusals.splice(0)).toHaveLength(1);
    const script = ({ raw }) => (raw.response_format ? { status: 400, error: "Invalid schema" } : "{}");
    for (const reply of [script, "{}"]) await ask("openai", reply, { model, format: { schema }, tools: [] });
    expect(server.requests.slice(1).map(({ raw }) => "response_format" in raw)).toEqual([true, false, true]);
  });
});

describe("room for an answer", () => {
  it.each([
    ["responses", "gpt-5.6-sol", { reasoning: { effort: "low" }, max_output_tokens: 32_000 }],
    ["anthropic", "claude-sonnet-5", { output_config: { effort: "low" } }],
    ["openai", "deepseek-flash", { thinking: { type: "disabled" } }],
    ["openai", "llama", { chat_template_kwargs: { enable_thinking: false }, max_tokens: 32_000 }],
    ["ollama", "qwen3:14b", { think: false }],
  ] as const)("is made when %s %s only thinks, and both requests are paid for", async (vendor, model_id, body) => {
    const thought = { reasoning: "hm", cutOff: true, usage: { outputTokens: 8000 } };
    const script = () => (server.requests.length === 1 ? thought : "Disk full");
    const model = modelOf(vendor, { model_id });
    const { turn, heard } = await ask(vendor, script, { model });
    expect([turn.text, heard.spentInVain]).toMatchObject(["Disk full", [{ outputTokens: 8000, estimated: false }]]);
    expect(sent()).toMatchObject(body);
    await ask(vendor, "Hi", { model });
    expect(sent()).toEqual(server.requests[0].raw);
  });

  it("is asked for in words where thinking cannot be switched off, within a limit that the profile sets", async () => {
    const replies = [{ text: "<think>hm" }, { status: 400, error: "Unknown field" }, { text: "Disk full" }];
    await ask("openai", () => replies[server.requests.length - 1], { profile: { output_limit: 900 } });
    expect(server.requests[2]).toMatchObject({ lastUserText: expect.stringContaining("Think briefly") });
    expect(server.requests.map(({ raw }) => raw.max_tokens)).toEqual([900, 900, 900]);
  });

  it("is given up after the second try", async () => {
    expect((await failureOf("openai", { reasoning: "hm", cutOff: true })).message).toContain("Raise output_limit");
    expect(server.requests).toHaveLength(2);
  });

  it("is taken from Claude's budget for thinking", async () => {
    await ask("anthropic", "Hi", { profile: { output_limit: 16_000, extra_params: budget(16_000) } });
    expect(sent()).toMatchObject({ max_tokens: 16_000, ...budget(11_904) });
  });

  it("is less where the server allows no more", async () => {
    const script = ({ raw }) => (raw.max_tokens > 8192 ? { status: 400, error: "Invalid max_tokens value" } : "Hi");
    const model = modelOf("openai", { model_id: "deepseek-flash" });
    await ask("openai", script, { model });
    expect(model.outputLimit).toBe(8192);
  });
});
