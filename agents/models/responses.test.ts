import { describe, expect, it } from "vitest";
import { providerBench, resultOf, user } from "../../test/support/scripted-model/ask.ts";
import { responseItem } from "../../test/support/scripted-model/server.ts";

const { server, ask, failureOf, modelOf, sent } = await providerBench();

const profile = { provider: "openai", model_id: "gpt-5.6-sol" };
const protocols = () => server.requests.map(({ vendor }) => vendor);
const completed = { type: "response.completed", response: {} };

async function storedStep() {
  const { turn } = await ask(
    "openai",
    { reasoning: "hm", text: "Looking.", toolCalls: [{ name: "disk" }] },
    { profile },
  );
  return JSON.parse(JSON.stringify([user("Why?"), turn, resultOf(turn.toolCalls[0])]));
}

describe("reasoning", () => {
  it("is stored nowhere but here, and goes back in its place to the model that made it alone", async () => {
    const turns = await storedStep();
    await ask("openai", "Full", { turns, profile });
    expect(sent()).toMatchObject({ store: false, include: ["reasoning.encrypted_content"] });
    expect(sent().input).toMatchObject([
      { role: "user" },
      { type: "reasoning" },
      { role: "assistant", content: "Looking.", phase: "commentary" },
      { type: "function_call" },
      { type: "function_call_output" },
    ]);
    await ask("openai", "Full", { turns, profile: { ...profile, model_id: "gpt-5.6-luna" } });
    expect(JSON.stringify(sent().input)).not.toContain("encrypted_content");
    await ask("anthropic", "Full", { turns });
    expect(JSON.stringify(sent())).not.toContain("encrypted_content");
  });

  it("is left out when the call that it led to is", async () => {
    const reasoning = { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "e" };
    const items = [{ type: "message" }, reasoning, { type: "function_call" }];
    const vendor = { model: "openai/gpt-5.6-sol", data: { items } };
    const turns = [user("Why?"), { role: "assistant" as const, text: "Hm.", toolCalls: [], vendor }, user("And?")];
    await ask("openai", "Full", { turns, profile });
    expect(sent().input).toHaveLength(3);
  });

  it("is dropped once OpenAI cannot read it, as after a change of account", async () => {
    const turns = await storedStep();
    turns[1].vendor.data.items[0].encrypted_content = "another account's";
    expect(await ask("openai", "Full", { turns, profile })).toMatchObject({ refusedAuthor: "openai/gpt-5.6-sol" });
    expect(server.refusals.splice(0)).toEqual([expect.stringContaining("could not be verified")]);
    expect(protocols()).toEqual(["responses", "responses"]);
  });

  it("is not asked of a model that has none", async () => {
    await ask("openai", "Hi", { profile: { ...profile, model_id: "gpt-4o", temperature: 0 } });
    expect(server.requests).toMatchObject([{ vendor: "responses", raw: { temperature: 0 } }]);
  });
});

it("translates extra_params that were written for Chat Completions", async () => {
  const extra_params = {
    ...{ reasoning_effort: "high", max_completion_tokens: 5000, verbosity: "low", seed: 1, temperature: 0 },
    response_format: { type: "json_schema", json_schema: { name: "a", schema: { type: "object" } } },
    tool_choice: { type: "function", function: { name: "disk" } },
  };
  await ask("openai", "Hi", { profile: { ...profile, model_id: "gpt-5.4", extra_params } });
  expect(sent()).toMatchObject({
    ...{ reasoning: { effort: "high" }, max_output_tokens: 5000, tool_choice: { type: "function", name: "disk" } },
    text: { verbosity: "low", format: { type: "json_schema", name: "a" } },
  });
});

it("stops at a client's stop sequence, which this API lacks", async () => {
  const sampling = { stop: ["END", "never"], outputLimit: 1 };
  const { turn, heard } = await ask("responses", { text: ["one E", "N", "D two"] }, { sampling });
  expect([turn.text, heard.text]).toEqual(["one ", "one "]);
  expect((await ask("responses", { text: ["one E", "N"] }, { sampling })).turn.text).toBe("one EN");
});

it("takes a call that comes whole, and keeps two messages apart", async () => {
  const said = (index: number, delta: string) =>
    responseItem(index, { type: "message" }, [{ type: "response.output_text.delta", delta }]);
  const call = responseItem(2, { type: "function_call", call_id: "a", name: "disk", arguments: '{"n":1}' });
  expect(
    (await ask("responses", { chunks: [...said(0, "One."), ...said(1, "Two."), ...call, completed] })).turn,
  ).toEqual({
    ...{ role: "assistant", text: "One.\n\nTwo." },
    toolCalls: [{ id: "a", name: "disk", args: { n: 1 } }],
  });
});

it.each([
  [{ type: "response.failed", response: { error: { code: "context_length_exceeded", message: "No" } } }, "overflow"],
  [{ type: "response.failed", response: { error: { code: "server_error", message: "No" } } }, "unavailable"],
  [{ type: "error", code: "rate_limit_exceeded", message: "No" }, "rate_limited"],
  [{ type: "response.incomplete", response: { incomplete_details: { reason: "content_filter" } } }, "bad_request"],
])("understands the ending %j", async (event, fault) => {
  expect((await failureOf("responses", { chunks: [{ type: "response.created" }, event] })).fault).toBe(fault);
});

describe("behind a proxy", () => {
  it.each([
    { status: 404 },
    { status: 405 },
    { status: 403 },
    { status: 400, error: "messages is required" },
    { status: 500, error: "not implemented" },
    { status: 200, error: { page: "home" } },
    { status: 401, error: "You have insufficient permissions. Missing scopes: api.responses.write." },
  ])("Chat Completions is spoken from then on, if the Responses API gets %j", async (answer) => {
    server.lacks = { responses: answer };
    const model = modelOf("openai", { provider: "openai", model_id: "gpt-5.4" });
    expect((await ask("openai", "Hi", { model })).learnt).toEqual([expect.stringContaining("chat_completions")]);
    server.lacks = {};
    expect((await ask("openai", "Hi", { model })).learnt).toEqual([]);
    expect(protocols()).toEqual(["openai", "openai"]);
  });

  it("Chat Completions stands in while the Responses API fails, and leaves no trace", async () => {
    server.lacks = { responses: { status: 500 } };
    const model = modelOf("openai", profile);
    await ask("openai", "Hi", { model });
    expect(server.refusals.splice(0)).toHaveLength(1);
    server.lacks = {};
    await ask("openai", "Hi", { model });
    expect(protocols()).toEqual(["openai", "responses"]);
    expect(sent()).not.toHaveProperty("reasoning");
  });

  it("a passing fault, or a refusal after the API has worked, is no reason to leave it", async () => {
    const model = modelOf("openai", profile);
    await failureOf("openai", { status: 503 }, { model });
    await ask("openai", "Hi", { model });
    await failureOf("openai", { status: 400 }, { model });
    expect(protocols()).toEqual(["responses", "responses", "responses"]);
  });

  it("an alias for a model that refuses tools in Chat Completions gets the Responses API", async () => {
    server.aliases = { ours: "gpt-5.6-sol" };
    const model = modelOf("openai", { model_id: "ours" });
    for (const _ of [1, 2]) await ask("openai", "Hi", { model });
    expect(protocols()).toEqual(["responses", "responses"]);
    expect(server.refusals.splice(0)).toHaveLength(2);
  });

  it.each([profile, { ...profile, api: "chat_completions" }, { model_id: "ours" }])(
    "reasoning is switched off for %j where that is the only way to have tools",
    async (table) => {
      Object.assign(server, { lacks: { responses: { status: 404 } }, aliases: { ours: "gpt-5.6-sol" } });
      const model = modelOf("openai", table);
      expect((await ask("openai", "Hi", { model })).learnt).toContainEqual(expect.stringContaining("reasoning is off"));
      server.refusals.length = 0;
      await ask("openai", "Hi", { model });
      expect(server.requests[1]).toMatchObject({ tools: ["disk", "cpu"], raw: { reasoning_effort: "none" } });
    },
  );

  it("a profile that names its API speaks no other", async () => {
    server.lacks = { responses: { status: 404 } };
    expect((await failureOf("responses", "Hi")).message).toContain("HTTP 404");
    expect(server.requests).toEqual([]);
  });
});
