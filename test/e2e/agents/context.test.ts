import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { describe, expect, it } from "vitest";
import { history } from "../../../agents/history/tables.ts";
import { usage } from "../../../agents/usage/tables.ts";
import { files } from "../../../core/files/tables.ts";
import { transact } from "../../../core/runtime/runtime.ts";
import type { Turn } from "../../../core/sessions/conversation.ts";
import { enqueue } from "../../../core/sessions/sessions.ts";
import { sessions } from "../../../core/sessions/tables.ts";
import { tidyAfterTest } from "../../support/cleanup.ts";
import { startDutyroom } from "../../support/dutyroom.ts";
import {
  type Script,
  type ScriptedRequest,
  startScriptedModel,
  type Vendor,
} from "../../support/scripted-model/server.ts";

const printer = (code: string) =>
  `[tools.logs]\ndescription = "Logs"\neffect = "read"\ncommand = ['${process.execPath}', '-e', '${code}']\n`;
const CALL = { toolCalls: [{ name: "logs" }] };
const isSummarising = ({ system }: ScriptedRequest) => system.startsWith("Summarise");
const textOf = (request?: ScriptedRequest) => request?.turns.map(({ text }) => text).join("\n");

/** The agent asks `first`, at `vendor`, and falls back on `second`, at the other vendor. */
async function start(
  vendor: Vendor,
  script: Script,
  { first = "", second = "", code = 'console.log("up")', agent = "" } = {},
) {
  const model = await startScriptedModel(script);
  tidyAfterTest(model.stop);
  const toml = [
    model.profileToml("first", vendor) + first,
    model.profileToml("second", vendor === "openai" ? "anthropic" : "openai") + second,
    `[agents.sre]\nmax_repeats = 20\nfallback_profiles = ["second"]\ntools = ["logs", "read_result"]\n${agent}`,
    '[worker]\nshutdown_grace = "1ms"',
    printer(code),
  ].join("\n");
  const room = await startDutyroom({ toml });
  const stages = async () => {
    await room.settle();
    return (await room.mirror()).flatMap((line) => (line.type === "context.compacted" ? line.stage : []));
  };
  return { room, model, stages };
}

describe.each(["openai", "anthropic"] as const)("with %s first", (vendor) => {
  it("keeps the prefix and hands reasoning back, also after a restart", async () => {
    const { room, model } = await start(
      vendor,
      ({ toolResults }) =>
        toolResults.length > 0 ? { text: "Fine", usage: null } : { ...CALL, reasoning: "private thought" },
      { first: "prices = { input = 1, output = 1 }" },
    );
    await room.ask("one");
    await room.restart();
    await room.ask("two");
    // Anthropic's cache marks move along, and are not part of what is cached.
    const bytes = (value) => JSON.stringify(value, (key, inner) => (key === "cache_control" ? undefined : inner));
    const sent = model.requests.map(({ raw }) => bytes([raw.tools, raw.system, raw.messages]).slice(0, -2));
    expect(sent).toHaveLength(4);
    for (const at of [1, 2, 3]) expect(sent[at].slice(0, sent[at - 1].length)).toBe(sent[at - 1]);
    expect(sent[2]).toContain("private thought");
    expect(model.refusals).toEqual([]);
    const estimated = (await room.app.runtime.db.select().from(usage)).filter((row) => row.estimated);
    expect(estimated.map((row) => row.inputTokens > 100)).toEqual([true, true]);
  });

  it("falls back in mid-run without the thinking, rests the vendor, and returns to it", async () => {
    const { room, model } = await start(vendor, (request) => {
      if (request.vendor !== vendor) return "From the fallback";
      return model.requests.length === 1 ? { ...CALL, reasoning: "private thought" } : { text: "Half", cut: true };
    });
    for (const question of ["a", "b", "c", "d"]) expect((await room.ask(question)).text).toContain("From the fallback");
    expect(model.requests.filter((request) => request.vendor === vendor)).toHaveLength(4);
    expect(model.requests[2].toolResults).toEqual([`up\n(ran on ${hostname()})`]);
    expect(JSON.stringify(model.requests[2].raw)).not.toContain("private thought");
    expect(await room.app.runtime.db.select().from(usage)).toHaveLength(8);
    model.script = (request) => request.vendor;
    room.clock.advance("1m");
    expect((await room.ask("e")).text).toBe(vendor);
    expect(model.refusals).toEqual([]);
  });

  it("compacts in the middle of a long run and keeps the question", async () => {
    const { room, model, stages } = await start(vendor, () => (model.requests.length < 15 ? CALL : "Done"), {
      first: "context_window = 8000",
      code: 'console.log("word ".repeat(800))',
    });
    model.contextWindow = 6000;
    expect((await room.ask("why is it slow")).text).toBe("Done");
    expect(textOf(model.requests.at(-1))).toContain("why is it slow");
    expect(await stages()).toContain("outline");
    expect(model.refusals).toEqual([]);
    const stored = await room.app.runtime.db.select().from(history);
    const whole = `${"word ".repeat(800).trim()}\n(ran on ${hostname()})`;
    expect(stored.filter(({ turn }) => turn.text === whole)).toHaveLength(14);
  });
});

it("compacts from auto_compact_threshold, and not before", async () => {
  async function stagesAt(threshold: number) {
    const { room, model, stages } = await start("openai", () => (model.requests.length < 8 ? CALL : "Done"), {
      first: "context_window = 40000",
      code: 'console.log("word ".repeat(800))',
      agent: `auto_compact_threshold = ${threshold}`,
    });
    expect((await room.ask("why is it slow")).text).toBe("Done");
    return stages();
  }
  expect(await stagesAt(0.5)).toEqual([]);
  expect(await stagesAt(0.15)).not.toEqual([]);
});

it("does not hold a bad request against a vendor, and still asks when all are resting", async () => {
  const { room, model } = await start("openai", () => ({ status: 400 }));
  for (const question of ["a", "b", "c"]) await room.ask(question);
  model.script = ({ vendor }) => vendor;
  expect((await room.ask("d")).text).toBe("openai");
  model.script = () => ({ status: 429, headers: { "retry-after": "60" } });
  for (const question of ["e", "f", "g"]) await room.ask(question);
  model.script = () => "Back";
  expect((await room.ask("h")).text).toBe("Back");
});

it("labels the first vendor's half answer when the fallback fails too", async () => {
  const { room } = await start("openai", ({ vendor }) =>
    vendor === "openai" ? { text: "The cause is", cut: true } : { status: 400 },
  );
  expect((await room.ask("why?")).text).toMatch(/half an answer.*The cause is/s);
});

it("collapses calls in a long run, and still counts its steps after a restart", async () => {
  const { room, model, stages } = await start("openai", () => "", {
    first: "context_window = 4000",
    code: 'console.log("word ".repeat(100))',
  });
  let steps = 0;
  model.script = ({ toolsForbidden }) => {
    if (toolsForbidden) return "So far, so good";
    return ++steps === 29
      ? { cut: "stall" }
      : { toolCalls: [{ name: "read_result", args: { id: randomUUID() } }, ...(steps % 2 ? CALL.toolCalls : [])] };
  };
  const id = await room.say("why is it slow");
  await expect.poll(() => steps).toBe(29);
  expect(textOf(model.requests.at(-1))).toContain("[logs was called; result left out]");
  await room.restart();
  expect((await room.replyTo(id)).text).toMatch(/So far, so good.*step limit/s);
  expect(steps).toBe(31);
  expect(await stages()).toContain("collapse");
  expect(model.refusals).toEqual([]);
});

it("pays for a refused signature once", async () => {
  const { room, model } = await start("anthropic", ({ raw }) =>
    JSON.stringify(raw).includes("stale")
      ? { status: 400, error: "Invalid `signature` in `thinking` block" }
      : { text: "Fine", reasoning: model.requests.length === 1 ? "stale" : "fresh" },
  );
  for (const question of ["a", "b", "c"]) expect((await room.ask(question)).text).toBe("Fine");
  expect(model.requests).toHaveLength(4);
  expect(JSON.stringify(model.requests[3].raw)).toContain("fresh");
});

it("lets an operator choose the model", async () => {
  const { room } = await start("openai", ({ vendor }) => vendor);
  expect((await room.ask("/model second", { user: "vera" })).text).toContain("operator");
  expect((await room.ask("/model third")).text).toContain("no profile");
  await room.ask("/model second");
  expect((await room.ask("/model", { user: "vera" })).text).toContain("scripted-anthropic");
  expect((await room.ask("who")).text).toBe("anthropic");
  await room.ask("/model default");
  expect((await room.ask("who")).text).toBe("openai");
});

it("fits one huge message to a smaller fallback", async () => {
  const { room, model } = await start("openai", ({ vendor }) => (vendor === "openai" ? { status: 503 } : "Read"), {
    second: "context_window = 3000",
  });
  expect((await room.ask(`start ${"word ".repeat(3000)}end`)).text).toBe("Read");
  expect(model.requests[1].lastUserText).toMatch(/start .*characters left out.*end$/s);
  expect(model.requests[1].lastUserText.length).toBeLessThan(6000);
});

it("only clips old results where that makes enough room", async () => {
  const { room, model, stages } = await start("openai", () => "OK", { first: "context_window = 16000" });
  await room.ask("the first question");
  const { db } = room.app.runtime;
  const [{ id: sessionId }] = await db.select().from(sessions);
  const turns: Turn[] = [
    { role: "user", text: "read the logs" },
    { role: "assistant", text: "", toolCalls: [{ id: "c", name: "logs", args: {} }] },
    { role: "tool", callId: "c", name: "logs", text: `first ${"word ".repeat(20_000)}last`, failed: false },
    { role: "assistant", text: "Read", toolCalls: [] },
  ];
  const runId = randomUUID();
  await db.insert(history).values(turns.map((turn) => ({ sessionId, runId, turn })));
  await room.ask("and now");
  expect(await stages()).toEqual(["clip"]);
  const seen = model.requests.at(-1);
  expect(textOf(seen)).toMatch(/the first question.*first (word ){100}.*(word ){50}last.*and now/s);
  expect(textOf(seen).length).toBeLessThan(3000);
});

it("compacts and retries when the vendor's window is smaller than configured", async () => {
  const { room, model } = await start("openai", ({ vendor }) => ({ text: vendor, usage: { inputTokens: 10 } }));
  model.contextWindow = 4000;
  for (const _ of [1, 2]) expect((await room.ask("word ".repeat(1800))).text).toBe("openai");
  expect(model.refusals).toHaveLength(1);
  expect(JSON.stringify(room.logs)).toContain("drop part of the prompt");
});

describe("a session of 1,000 turns", () => {
  async function longSession(summary, agent = "") {
    const started = await start("openai", (request) => (isSummarising(request) ? summary : "OK"), { agent });
    await started.room.ask("the first question");
    const { db } = started.room.app.runtime;
    const [{ id: sessionId }] = await db.select().from(sessions);
    const rows = Array.from({ length: 500 }, (_, at) => [
      { role: "user" as const, text: `question ${at} ${"word ".repeat(20)}` },
      { role: "assistant" as const, text: "OK", toolCalls: [] },
    ]).flatMap((turns) => turns.map((turn) => ({ sessionId, runId: randomUUID(), turn })));
    await db.insert(history).values(rows);
    return started;
  }

  it("is summarised once, and /new forgets the summary", async () => {
    const { room, model, stages } = await longSession("The disk was full");
    await room.ask("a");
    await room.restart();
    await room.ask("b");
    expect(model.requests.filter(isSummarising).map(textOf)).toEqual([expect.stringContaining("the first question")]);
    expect(textOf(model.requests.at(-1))).toMatch(/The disk was full.*question 499/s);
    expect(await stages()).toEqual(["summary"]);
    await room.ask("/new");
    await room.ask("c");
    expect(textOf(model.requests.at(-1))).not.toContain("disk");
  });

  it("is summarised by the compactor_profile", async () => {
    const { room, model } = await longSession("The disk was full", 'compactor_profile = "second"');
    await room.ask("a");
    expect(model.requests.filter(isSummarising).map(({ vendor }) => vendor)).toEqual(["anthropic"]);
    expect(model.requests.at(-1)?.vendor).toBe("openai");
    expect(textOf(model.requests.at(-1))).toContain("The disk was full");
  });

  it("says what is missing while the summariser is down, and /compact makes up for it", async () => {
    const { room, model } = await longSession({ status: 500 });
    expect((await room.ask("a")).text).toBe("OK");
    expect(textOf(model.requests.at(-1))).toContain("with no summary");
    expect((await room.ask("/compact")).text).toContain("nothing has changed");
    model.script = () => "The disk was full";
    expect((await room.ask("/compact")).text).toMatch(/saving \d+/);
    expect(textOf(model.requests.at(-1))).toContain("the first question");
  });
});

it("digests a large result, and lets only its own conversation read it", async () => {
  const { room, model } = await start("openai", ({ toolResults }) => (toolResults.length > 0 ? "Seen" : CALL), {
    code: 'for (let n = 0; n < 1500; n++) console.log(n === 700 ? "OOM killed" : "took " + n + " ms ok")',
  });
  await room.ask("logs?");
  const [shown] = model.requests[1].toolResults;
  expect(shown).toContain("1499 × took # ms ok");
  expect(shown.length).toBeLessThan(6000);
  const id = /result ([\da-f-]{36})/.exec(shown)?.[1];
  const toolCalls = [
    { id, search: "oom" },
    { id, offset: 12_000 },
  ].map((args) => ({ name: "read_result", args }));
  model.script = ({ toolResults }) => (toolResults.length > 0 ? "Seen" : { toolCalls });
  await room.ask("more");
  expect(model.requests[3].toolResults).toEqual([
    expect.stringMatching(/Matching lines: 1\noffset \d+: OOM killed/),
    expect.stringContaining("took 1499 ms"),
  ]);
  await room.ask("more", { chat: "other" });
  expect(model.requests[5].toolResults[0]).toContain("has no result");
});

it("lets the model search the middle of a long attachment", async () => {
  const { room, model } = await start("openai", ({ toolResults, lastUserText }) => {
    const id = /result ([\da-f-]{36})/.exec(lastUserText)?.[1];
    return toolResults[0] ?? { toolCalls: [{ name: "read_result", args: { id, search: "oom" } }] };
  });
  await room.ask("/new");
  const { runtime } = room.app;
  const [session] = await runtime.db.select().from(sessions);
  const content = Buffer.from(`${"fine\n".repeat(5000)}OOM killed\n${"fine\n".repeat(5000)}`);
  await transact(runtime, async (tx) => {
    const file = { id: randomUUID(), name: "app.log", mediaType: "text/plain", content, createdAt: tx.now };
    await tx.insert(files).values(file);
    await enqueue(tx, session.id, {
      ...{ kind: "message", text: "why?", attachments: [file.id], agent: "sre", live: false },
      actor: { id: "person:alice", name: "alice", role: "operator" },
      origin: { channel: "hook", chat: "ops" },
    });
  });
  await room.heard((body) => body.text.includes("offset 25000: OOM killed"));
  expect(model.requests[0].lastUserText).toContain("10000 × fine");
});

it("counts every line of an operator tool's 11 MB of output", async () => {
  const { room, model } = await start("openai", ({ toolResults }) => (toolResults.length > 0 ? "Seen" : CALL), {
    code: 'console.log("GET /orders took 12 ms and was answered from the cache\\n".repeat(200000) + "OOM killed")',
  });
  await room.ask("logs?");
  expect(model.requests[1].toolResults[0]).toMatch(
    /11000010 bytes in 200001 lines.*200000 × GET.*OOM killed\n\(ran on .+\)$/s,
  );
});
