import { describe, expect, it, vi } from "vitest";
import { providerBench, user, VENDORS } from "./ask.ts";

const { server, ask, start } = await providerBench();

async function expectRefusal(path: string, messages: object[], complaint: string) {
  const response = await fetch(server.url + path, {
    method: "POST",
    headers: {
      authorization: `Bearer ${server.apiKey}`,
      "x-api-key": server.apiKey,
      "anthropic-version": "2023-06-01",
    },
    body: JSON.stringify({ model: "scripted-openai", max_tokens: 9, stream: true, messages }),
  });
  expect(response.status).toBe(400);
  expect(await response.json()).toMatchObject({
    error: { type: "invalid_request_error", message: expect.stringContaining(complaint) },
  });
  expect(server.refusals.splice(0)).toHaveLength(1);
}

describe("as OpenAI", () => {
  const calls = (id: string, name = "disk", json = "{}") => ({
    role: "assistant",
    tool_calls: [{ id, type: "function", function: { name, arguments: json } }],
  });
  const result = (id: string) => ({ role: "tool", tool_call_id: id, content: "97%" });

  it.each([
    ["must be followed by tool messages", [calls("a")]],
    ["must be a response", [result("a")]],
    ["JSON", [calls("a", "disk", '{"q'), result("a")]],
    ["function.name", [calls("a", "a.b"), result("a")]],
    ["Duplicate", [calls("a"), result("a"), calls("a"), result("a")]],
    ["content or tool_calls", [{ role: "assistant" }]],
  ])("it refuses with %j", (complaint, messages) => expectRefusal("/v1/chat/completions", messages, complaint));

  it("it demands its reasoning back", async () => {
    await ask("openai", { reasoning: "hm", toolCalls: [{ id: "r", name: "disk" }] });
    await expectRefusal("/v1/chat/completions", [calls("r"), result("r")], "reasoning_content");
  });
});

describe("as Anthropic", () => {
  const says = (text: string) => ({ role: "user", content: [{ type: "text", text }] });
  const calls = (id: string) => ({ role: "assistant", content: [{ type: "tool_use", id, name: "disk", input: {} }] });
  const result = (id: string) => ({
    role: "user",
    content: [{ type: "tool_result", tool_use_id: id, content: "97%" }],
  });

  it.each([
    ["without `tool_result`", [says("q"), calls("a"), says("r")]],
    ["unexpected `tool_use_id`", [result("a")]],
    ["must match pattern", [says("q"), calls("a:0"), result("a:0")]],
    ["non-whitespace", [says(" ")]],
    ["must alternate", [calls("a"), result("a")]],
  ])("it refuses with %j", (complaint, messages) => expectRefusal("/v1/messages", messages, complaint));
});

it("holds 300 requests at once, and answers the half whose clients stay", async () => {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  const clients = Array.from({ length: 300 }, (_, index) => {
    const leave = new AbortController();
    const options = { turns: [user(`${index}`)], signal: leave.signal };
    const { replied } = start(VENDORS[index % 2], (request) => released.then(() => request.lastUserText), options);
    return { leave, outcome: replied.then(({ turn }) => turn.text, String) };
  });
  await vi.waitFor(() => expect(server.requests.length).toBe(300), 25_000);
  for (const { leave } of clients.slice(150)) leave.abort("left");
  release();
  expect(await Promise.all(clients.map(({ outcome }) => outcome))).toEqual(
    clients.map((_, index) => (index < 150 ? `${index}` : "left")),
  );
});
