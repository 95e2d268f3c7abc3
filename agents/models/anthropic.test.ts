import { expect, it } from "vitest";
import { providerBench, resultOf, user } from "../../test/support/scripted-model/ask.ts";
import { anthropicBlock } from "../../test/support/scripted-model/server.ts";

const { server, ask, failureOf } = await providerBench();

const profile = { extra_params: { thinking: { type: "enabled", budget_tokens: 1024 } } };
const sent = () => server.requests[server.requests.length - 1].raw;
const message = (stop_reason: string, ...blocks: object[][]) => ({
  chunks: [
    { type: "message_start", message: { usage: { input_tokens: 100, cache_creation_input_tokens: 10 } } },
    ...blocks.flat(),
    { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 5 } },
    { type: "message_stop" },
  ],
});

async function storedThinking() {
  const { turn, heard } = await ask(
    "anthropic",
    { reasoning: "Perhaps the disk", text: "Looking.", toolCalls: [{ name: "disk" }] },
    { profile },
  );
  expect(heard.text).toBe("Looking.");
  return JSON.stringify([user("Why?"), turn, resultOf(turn.toolCalls[0])]);
}

it("replays signed thinking to the model that made it, and to no other", async () => {
  const turns = JSON.parse(await storedThinking());
  await ask("anthropic", "Full", { turns, profile });
  expect(sent()).toMatchObject(profile.extra_params);
  expect(sent().messages[1].content).toMatchObject([
    { thinking: "Perhaps the disk" },
    { text: "Looking." },
    { name: "disk" },
  ]);
  await ask("anthropic", "Full", { turns, profile: { ...profile, model_id: "another" } });
  expect(JSON.stringify(sent())).not.toContain("Perhaps");
});

it("keeps redacted blocks in their place, and sends the turn's text as it now is", async () => {
  const redacted = (data: string) => ({ type: "redacted_thinking", data });
  const reply = message(
    "tool_use",
    anthropicBlock(0, redacted("one")),
    anthropicBlock(1, { type: "text", text: "hunter2" }),
    anthropicBlock(2, redacted("two")),
    anthropicBlock(3, { type: "tool_use", id: "a", name: "disk", input: { n: 1 } }),
  );
  const { turn } = await ask("anthropic", reply);
  await ask("anthropic", "Full", { turns: [user("Why?"), { ...turn, text: "[masked]" }, resultOf(turn.toolCalls[0])] });
  expect(sent().messages[1].content).toEqual([
    redacted("one"),
    { type: "text", text: "[masked]" },
    redacted("two"),
    { type: "tool_use", id: "a", name: "disk", input: { n: 1 } },
  ]);
});

it("strips thinking and tries once more when its signature is refused", async () => {
  const stored = await storedThinking();
  const altered = JSON.parse(stored.replace("Perhaps", "Surely"));
  expect((await ask("anthropic", "Full", { turns: altered, profile })).turn.text).toBe("Full");
  expect(server.refusals.splice(0)).toEqual([expect.stringContaining("Invalid `signature`")]);

  server.requests.length = 0;
  const failure = await failureOf(
    "anthropic",
    { status: 400, error: "Invalid signature" },
    { turns: JSON.parse(stored) },
  );
  expect([failure.fault, server.requests.length]).toEqual(["bad_request", 2]);
});

it("resumes a turn paused for a server tool, and adds up its usage", async () => {
  const search = { type: "server_tool_use", id: "srvtoolu_1", name: "web_search", input: {} };
  const found = { type: "web_search_tool_result", tool_use_id: "srvtoolu_1", content: [] };
  const replies = [
    message("pause_turn", anthropicBlock(0, search, { type: "input_json_delta", partial_json: '{"query":"ENOSPC"}' })),
    message("end_turn", anthropicBlock(0, found), anthropicBlock(1, { type: "text", text: "Disk full" })),
  ];
  const server_tools = [{ type: "web_search_20250305", name: "web_search", max_uses: 2 }];
  const reply = await ask("anthropic", () => replies[server.requests.length - 1], { profile: { server_tools } });
  expect(sent().tools).toContainEqual(server_tools[0]);
  expect(sent().messages[1]).toEqual({ role: "assistant", content: [{ ...search, input: { query: "ENOSPC" } }] });
  expect(reply).toMatchObject({
    turn: { text: "Disk full", toolCalls: [] },
    usage: { inputTokens: 220, cacheWriteTokens: 20, outputTokens: 10 },
  });
});

it("ends a turn that is paused again and again as cut off", async () => {
  const paused = message(
    "pause_turn",
    anthropicBlock(0, { type: "text", text: "Searching." }),
    anthropicBlock(1, { type: "server_tool_use" }),
  );
  expect((await ask("anthropic", paused)).cutOff).toBe(true);
});

it("sets cache breakpoints on the system prompt and the last two user messages", async () => {
  const said = { role: "assistant" as const, text: "Hm", toolCalls: [] };
  const turns = [user("1"), said, user("2"), said, user("3")];
  const marked = () =>
    [...sent().system, ...sent().messages.flatMap(({ content }) => content)]
      .filter((block) => block.cache_control)
      .map((block) => block.text);
  await ask("anthropic", "Hi", { turns });
  expect(marked()).toEqual(["You are on call.", "2", "3"]);
  await ask("anthropic", "Hi", { turns, profile: { supports_prompt_cache: false } });
  expect(marked()).toEqual([]);
});
