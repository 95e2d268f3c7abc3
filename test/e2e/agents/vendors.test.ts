import { expect, it } from "vitest";
import { type Dutyroom, startDutyroom } from "../../support/dutyroom.ts";
import { gate } from "../../support/gate.ts";

const TOOL = '[tools.disk]\ndescription = "Reads the disk"\neffect = "read"\ncommand = ["echo", "97%"]\n';

/** Puts a vendor's own model behind the profile. */
const runOn = (room: Dutyroom, provider: string, modelId: string) =>
  room.restart((toml) => toml.replace("openai_compatible", provider).replace("scripted-openai", modelId));

const spent = async (room: Dutyroom) => (await room.api("/api/usage")).overall;

it("carries OpenAI's reasoning from step to step, across a restart in the middle of a run", async () => {
  const restarted = gate();
  const room = await startDutyroom({
    toml: TOOL,
    async script({ toolResults }) {
      if (toolResults.length === 0) return { reasoning: "Perhaps the disk", toolCalls: [{ name: "disk" }] };
      await restarted.opened;
      return "The disk is full.";
    },
  });
  await runOn(room, "openai", "gpt-5.6-sol");
  const asked = await room.say("Why?");
  await expect.poll(() => room.model.requests).toHaveLength(2);
  await room.restart();
  restarted.open();
  expect((await room.replyTo(asked)).text).toContain("The disk is full.");
  const [, before, after] = room.model.requests;
  expect(after.raw.input).toContainEqual(expect.objectContaining({ type: "reasoning" }));
  expect(after.raw.input).toEqual(before.raw.input);
  expect(room.model.refusals).toEqual([]);
  expect(JSON.stringify(await room.mirror())).not.toMatch(/encrypted_content|Perhaps/);
});

it.each(["deepseek-flash", "gemini-3.5-flash"])("has %s carry on from another model's turns", async (modelId) => {
  const room = await startDutyroom({
    toml: TOOL,
    script: ({ toolResults }) => (toolResults.length === 0 ? { toolCalls: [{ name: "disk" }] } : "Full."),
  });
  await room.ask("Why?");
  await runOn(room, "openai_compatible", modelId);
  expect((await room.ask("And now?")).text).toContain("Full.");
  expect([room.model.requests.at(-1)?.model, room.model.refusals]).toEqual([modelId, []]);
});

it.each([
  ["gpt-5.4", 2.5, false],
  ["unheard-of", 5, true],
])("stops %s at a budget in dollars, and says whether the cost is an estimate", async (modelId, usd, estimated) => {
  const room = await startDutyroom({
    script: () => ({ text: "ok", usage: { inputTokens: 200_000, outputTokens: 1 } }),
    toml: "[limits]\ndaily_usd = 0.4",
  });
  await runOn(room, "openai", modelId);
  await room.ask("one");
  expect((await room.ask("two")).text).toMatch(/No model was used.*daily.*usd/);
  expect((await room.ask("/cost")).text.includes("estimated")).toBe(estimated);
  expect(await spent(room)).toMatchObject({ usd: expect.closeTo(usd / 5), estimatedCalls: Number(estimated) });
  expect((await room.api("/api/budgets")).all.estimated).toBe(estimated);
  const replied = (await room.mirror()).find(({ type }) => type === "model.replied");
  expect(replied.costEstimated ?? false).toBe(estimated);
});

it.each(["/stop", "its time limit"])("records the cost of an answer that %s ends", async (how) => {
  const room = await startDutyroom({
    script: () => ({ text: "The disk ".repeat(50), cut: "stall" }),
    profile: "prices = { input = 1000, output = 1000 }",
    toml: how === "/stop" ? "" : '[agents.sre]\nmax_run_time = "2s"',
  });
  const asked = await room.say("Why?");
  await expect.poll(() => room.model.requests).toHaveLength(1);
  if (how === "/stop") await room.say("/stop");
  await room.replyTo(asked);
  const { calls, estimatedCalls, inputTokens, tokens, usd } = await spent(room);
  expect([calls, estimatedCalls, usd]).toEqual([1, 1, expect.closeTo(tokens / 1000)]);
  expect(inputTokens).toBeGreaterThan(100);
});
