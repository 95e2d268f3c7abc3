import { describe, expect, it, vi } from "vitest";
import { providerBench, resultOf, user, VENDORS } from "../../test/support/scripted-model/ask.ts";

const { server, ask, start, failureOf } = await providerBench();

describe.each(VENDORS)("a reply through the %s SDK", (vendor) => {
  it("calls tools, takes their results and answers", async () => {
    const first = await ask(vendor, {
      text: "Looking.",
      toolCalls: [{ name: "disk", args: { path: "/" } }, { name: "cpu" }],
    });
    expect(first.turn.toolCalls).toMatchObject([
      { name: "disk", args: { path: "/" } },
      { name: "cpu", args: {} },
    ]);
    expect(first.heard).toMatchObject({ text: "Looking.", calls: first.turn.toolCalls });
    const turns = [user("Why?"), first.turn, ...first.turn.toolCalls.map((call) => resultOf(call, `${call.name} ok`))];
    const second = await ask(vendor, (request) => `${request.lastUserText} ${request.toolResults}`, { turns });
    expect(second).toMatchObject({ turn: { text: "Why? disk ok,cpu ok" }, cutOff: false, promptTruncated: false });
  });

  it("announces complete calls, and no broken one, while the stream is still open", async () => {
    let release = () => {};
    const holdAfterToolCalls = new Promise<void>((resolve) => {
      release = resolve;
    });
    const toolCalls = [{ name: "disk", args: '{"path":"/v' }, { name: "cpu" }];
    const { heard, replied } = start(vendor, { toolCalls, holdAfterToolCalls });
    await vi.waitFor(() => expect(heard.calls).toMatchObject([{ name: "cpu" }]), 10_000);
    release();
    expect((await replied).turn.toolCalls[1]).toEqual(heard.calls[0]);
    expect(heard.calls).toHaveLength(1);
  });

  it("marks broken arguments and invented names, and the conversation goes on", async () => {
    const toolCalls = [
      { name: "disk", args: '{"query":"up' },
      { name: "disk", args: "[1]" },
      { name: "made.up tool", args: "" },
    ];
    const { turn } = await ask(vendor, { toolCalls });
    expect(turn.toolCalls.map((call) => [call.args, call.malformed])).toEqual([
      [{}, '{"query":"up'],
      [{}, "[1]"],
      [{}, undefined],
    ]);
    const turns = [user("Why?"), turn, ...turn.toolCalls.map((call) => resultOf(call))];
    expect((await ask(vendor, "Sorry", { turns })).turn.text).toBe("Sorry");
  });

  it("does not take arguments lost to the output limit for no arguments", async () => {
    const { turn, cutOff } = await ask(vendor, { toolCalls: [{ name: "disk", args: "" }], cutOff: true });
    expect([cutOff, turn.toolCalls[0]?.malformed]).toEqual([true, "(cut off)"]);
  });

  it.each([
    [["<th", "ink>hm</thi", "nk>Disk full"], "Disk full", 0],
    [["Let me see", "</th", "ink>\n\nDisk full"], "Disk full", 1],
    [["a <", " b, <th", "ead> and <"], "a < b, <thead> and <", 0],
    [["The log has `</think>` and <think> in it"], "The log has `</think>` and <think> in it", 0],
    [["磁盘\ud83d", "\udd25\u0000"], "磁盘🔥", 0],
  ])("shows the reader only the answer in %j", async (text, answer, restarts) => {
    const { turn, heard } = await ask(vendor, { text });
    expect([turn.text, heard.text, heard.restarts]).toEqual([answer, answer, restarts]);
  });

  it.each([{ cut: true }, { cut: "reset" as const }, { error: "Overloaded" }])(
    "fails with half the answer on %j",
    async (how) => {
      expect(await failureOf(vendor, { text: "The disk is", ...how })).toMatchObject({
        fault: "unavailable",
        partialText: "The disk is",
      });
    },
  );

  it.each(["idle_timeout", "timeout"])("gives up on a stalled stream after %s", async (key) => {
    const failure = await failureOf(vendor, { text: "The", cut: "stall" }, { profile: { [key]: "400ms" } });
    expect(failure).toMatchObject({ fault: "unavailable", message: expect.stringContaining(`raise ${key}.`) });
  });

  it("leaves nothing in a turn that the store would refuse", async () => {
    const { turn } = await ask(vendor, {
      reasoning: "h\u0000m",
      text: "a\ud83d",
      toolCalls: [{ name: "disk", args: { path: "\u0000" } }],
    });
    expect(turn.vendor).toBeDefined();
    expect(JSON.stringify(turn)).not.toMatch(/\\u(0000|d83d)/);
  });

  it("does not take silence or bare reasoning for an answer", async () => {
    expect((await failureOf(vendor, " \n")).fault).toBe("unavailable");
    expect((await failureOf(vendor, "<think>hm")).fault).toBe("unavailable");
    expect((await failureOf(vendor, { reasoning: "hm", cutOff: true })).message).toContain("Raise output_limit");
  });

  it("hangs up and throws the caller's reason when stopped", async () => {
    const stop = new AbortController();
    const { heard, replied } = start(vendor, { text: "The", cut: "stall" }, { signal: stop.signal });
    await vi.waitFor(() => expect(heard.text).toBe("The"), 10_000);
    stop.abort("stopped by Ann");
    await expect(replied).rejects.toBe("stopped by Ann");
    await vi.waitFor(() => expect(server.requests.at(-1)?.signal.aborted).toBe(true), 10_000);
    expect(heard.spentInVain).toMatchObject([{ estimated: true }]);
  });

  it("counts the prompt of a reply that is stopped before its first word", async () => {
    const stop = new AbortController();
    const script = () => {
      stop.abort("stopped");
      return { cut: "stall" as const };
    };
    const { heard, replied } = start(vendor, script, { signal: stop.signal, turns: [user("log ".repeat(1000))] });
    await expect(replied).rejects.toBe("stopped");
    expect(heard.spentInVain[0].inputTokens).toBeGreaterThan(1000);
  });

  it("counts all that had arrived when a reply broke off, and nothing for a refusal", async () => {
    const words = "disk ".repeat(100);
    const toolCalls = [{ name: "disk", args: `{"q":"${words}` }];
    const broken = start(vendor, { reasoning: words, text: words, toolCalls, cut: true });
    await expect(broken.replied).rejects.toThrow("ended before");
    expect(broken.heard.spentInVain[0].outputTokens).toBeGreaterThan(400);
    const refused = start(vendor, { status: 500 });
    await expect(refused.replied).rejects.toThrow("HTTP 500");
    expect(refused.heard.spentInVain).toEqual([]);
  });

  it("reports the vendor's usage, or an estimate when there is none", async () => {
    const usage = { inputTokens: 900, cachedTokens: 600, outputTokens: 7 };
    expect((await ask(vendor, { text: "Hi", usage })).usage).toEqual({ ...usage, estimated: false });
    const guess = (await ask(vendor, { text: "Hi", reasoning: "hm ".repeat(400), usage: null })).usage;
    expect(guess.estimated).toBe(true);
    expect(guess.inputTokens).toBeGreaterThan(20);
    expect(guess.outputTokens).toBeGreaterThan(300);
  });

  it("flags a server that dropped most of the prompt", async () => {
    const turns = [user("error: disk full\n".repeat(3000))];
    expect((await ask(vendor, { text: "Hi", usage: { inputTokens: 2048 } }, { turns })).promptTruncated).toBe(true);
    expect((await ask(vendor, "Hi", { turns })).promptTruncated).toBe(false);
  });
});
