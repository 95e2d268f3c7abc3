import { expect, it } from "vitest";
import { providerBench, resultOf, user } from "../../test/support/scripted-model/ask.ts";

const { server, ask, failureOf, sent } = await providerBench();

it.each([
  [{}, 32_000],
  [{ context_window: 16_000 }, 16_000],
  [{ extra_params: { options: { num_ctx: 8000 } } }, 8000],
])("asks with %j for a window of %i, and that nothing be cut", async (profile, num_ctx) => {
  await ask("ollama", "Hi", { profile });
  expect(sent()).toMatchObject({ options: { num_ctx, num_predict: num_ctx / 4 }, truncate: false, shift: false });
});

it("calls tools, and gets its thinking back with their results", async () => {
  const toolCalls = [1, 1].map((n) => ({ name: "disk", args: { n } }));
  const usage = { inputTokens: 70, outputTokens: 9 };
  const first = await ask("ollama", { reasoning: "Perhaps 磁盘", toolCalls, usage });
  expect(first).toMatchObject({ turn: { text: "", toolCalls }, usage: { ...usage, estimated: false } });
  const asked = { role: "user" as const, text: "Why?", images: [{ mediaType: "image/png", base64: "aGk=" }] };
  await ask("ollama", "Full", { turns: [asked, first.turn, ...first.turn.toolCalls.map((call) => resultOf(call))] });
  expect(sent().messages).toMatchObject([
    { role: "system" },
    { images: ["aGk="] },
    { thinking: "Perhaps 磁盘", tool_calls: [{ function: { arguments: { n: 1 } } }, {}] },
    ...Array(2).fill({ role: "tool", tool_name: "disk", content: "97%" }),
  ]);
});

it("translates extra_params that were written for Chat Completions", async () => {
  const extra_params = { reasoning_effort: "none", max_tokens: 50, seed: 1, stop: "END", keep_alive: "1h" };
  await ask("ollama", "Hi", { profile: { extra_params, temperature: 0 }, forbidTools: true });
  expect(sent()).toMatchObject({
    ...{ think: false, keep_alive: "1h" },
    options: { num_predict: 50, seed: 1, stop: ["END"], temperature: 0 },
  });
  expect(sent()).not.toHaveProperty("tools");
});

it("understands its errors, before a reply and within one", async () => {
  server.contextWindow = 100;
  expect((await failureOf("ollama", "Hi", { turns: [user("log ".repeat(200))] })).fault).toBe("overflow");
  expect(server.refusals.splice(0)).toHaveLength(1);
  expect(await failureOf("ollama", { text: "The", error: "runner died" })).toMatchObject({
    ...{ fault: "unavailable", partialText: "The" },
    message: expect.stringContaining("runner died"),
  });
  const tooLarge = { status: 500, error: "model requires more system memory (21 GiB) than is available (8 GiB)" };
  expect((await failureOf("ollama", tooLarge)).message).toContain("Lower context_window");
});

it("speaks Chat Completions to a proxy that passes on nothing else", async () => {
  server.lacks = { ollama: { status: 404 } };
  await ask("ollama", "Hi");
  expect(server.requests).toMatchObject([{ vendor: "openai" }]);
});
