import { describe, expect, it } from "vitest";
import { providerBench, resultOf, user } from "../../test/support/scripted-model/ask.ts";
import { openAiChunk } from "../../test/support/scripted-model/server.ts";

const { server, ask, failureOf } = await providerBench();

const piece = (header: object, name?: string, json?: unknown) =>
  openAiChunk({ tool_calls: [{ ...header, function: { name, arguments: json } }] });
const finish = openAiChunk({}, "stop");
const sentMessages = () => server.requests.at(-1)?.raw.messages;

describe("tool calls in fragments", () => {
  it.each(
    Object.entries({
      "both say index 0": [
        piece({ index: 0, id: "a" }, "disk", '{"n":'),
        piece({ index: 0 }, "", "1}"),
        piece({ index: 0, id: "b" }, "cpu", '{"n"'),
        piece({ index: 0 }, "", ":2}"),
      ],
      "carry no index": [
        piece({ id: "a" }, "disk", '{"n":'),
        piece({}, "", "1}"),
        piece({ id: "b" }, "cpu"),
        piece({}, "", '{"n":2}'),
      ],
      "interleave by index": [
        piece({ index: 0, id: "a" }, "disk"),
        piece({ index: 1, id: "b" }, "cpu", '{"n":'),
        piece({ index: 0 }, "", '{"n":1}'),
        piece({ index: 1 }, "", "2}"),
      ],
      "interleave by id": [
        piece({ index: 0, id: "a" }, "disk"),
        piece({ index: 0, id: "b" }, "cpu"),
        piece({ index: 0, id: "a" }, "", '{"n":1}'),
        piece({ index: 0, id: "b" }, "", '{"n":2}'),
      ],
      "get their name and id late": [
        piece({ index: 0, id: "a" }, "", '{"n":1}'),
        piece({ index: 0, id: "" }, "disk"),
        piece({ index: 1 }, "cpu"),
        piece({ index: 1, id: "b" }, "", '{"n":2}'),
      ],
      "restate their headers": [
        piece({ index: 0, id: "a" }, "disk", '{"n":'),
        piece({ index: 0, id: "a" }, "disk", "1}"),
        piece({ index: 1, id: "b" }, "cpu", '{"n":2}'),
        piece({ index: 1, id: "b" }, "cpu", '{"n":2}'),
      ],
      "never get an id": [
        piece({ index: 0 }, "disk", '{"n":1}'),
        piece({ index: 0 }, "cpu", '{"n":'),
        piece({ index: 0 }, "cpu", "2}"),
      ],
      "come already parsed": [piece({ id: "a" }, "disk", { n: 1 }), piece({ id: "b" }, "cpu", { n: 2 })],
    }),
  )("keeps apart two calls that %s", async (_, pieces) => {
    const { turn, heard } = await ask("openai", { chunks: [...pieces, finish] });
    const id = expect.stringMatching(/./);
    expect(turn.toolCalls).toEqual([
      { id, name: "disk", args: { n: 1 } },
      { id, name: "cpu", args: { n: 2 } },
    ]);
    expect(turn.toolCalls[0].id).not.toBe(turn.toolCalls[1].id);
    expect(heard.calls).toEqual(turn.toolCalls);
  });

  it("does not let an early result pass for a call that changed afterwards", async () => {
    const { turn, heard } = await ask("openai", {
      chunks: [piece({ id: "a" }, "disk", "{}"), piece({}, "", '{"n":1}'), finish],
    });
    expect(turn.toolCalls).toMatchObject([{ malformed: '{}{"n":1}' }]);
    expect(turn.toolCalls[0].id).not.toBe(heard.calls[0].id);
  });
});

describe("reasoning", () => {
  it("stays out of the chat, and after a restart goes back only to the model that made it", async () => {
    const { turn, heard } = await ask("openai", { reasoning: "Perhaps the disk", toolCalls: [{ name: "disk" }] });
    expect(heard.text + turn.text).toBe("");
    const turns = JSON.parse(JSON.stringify([user("Why?"), turn, resultOf(turn.toolCalls[0])]));
    await ask("openai", "Full", { turns });
    expect(sentMessages()).toContainEqual(expect.objectContaining({ reasoning_content: "Perhaps the disk" }));
    await ask("openai", "Full", { turns, profile: { model_id: "deepseek-reasoner" } });
    expect(sentMessages()).toContainEqual(expect.objectContaining({ reasoning_content: " " }));
    await ask("anthropic", "Full", { turns });
    expect(JSON.stringify(sentMessages())).not.toContain("Perhaps");
  });

  it("returns the opaque extras on a call unchanged", async () => {
    const extra_content = { google: { thought_signature: "c2ln" } };
    const { turn } = await ask("openai", { chunks: [piece({ id: "a", extra_content }, "disk", "{}"), finish] });
    await ask("openai", "Full", { turns: [user("Why?"), turn, resultOf(turn.toolCalls[0])] });
    expect(sentMessages()).toContainEqual(
      expect.objectContaining({ tool_calls: [expect.objectContaining({ extra_content })] }),
    );
  });
});

describe("the end of a stream", () => {
  const said = openAiChunk({ content: "Full" });

  it("keeps the last usage seen, wherever it came", async () => {
    const chunks = [
      { choices: [], usage: { prompt_tokens: 50, completion_tokens: 1, prompt_cache_hit_tokens: 20 } },
      { ...said, usage: { completion_tokens: 9 } },
      { ...finish, usage: null },
      { choices: null },
    ];
    expect((await ask("openai", { chunks })).usage).toEqual({
      inputTokens: 50,
      cachedTokens: 20,
      outputTokens: 9,
      estimated: false,
    });
  });

  it("keeps a finished answer when the connection breaks before the usage", async () => {
    expect(await ask("openai", { chunks: [said, finish], cut: "reset" })).toMatchObject({
      turn: { text: "Full" },
      usage: { estimated: true },
    });
  });

  it.each([
    [null, "unavailable"],
    ["insufficient_system_resource", "unavailable"],
    ["content_filter", "bad_request"],
  ])("is no answer when the finish reason is %s", async (reason, fault) => {
    expect(await failureOf("openai", { chunks: [said, openAiChunk({}, reason)] })).toMatchObject({
      fault,
      partialText: "Full",
    });
  });
});
