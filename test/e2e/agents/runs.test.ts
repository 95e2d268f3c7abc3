import { describe, expect, it } from "vitest";
import { alert, alertSourceToml, fire } from "../../support/alerts.ts";
import { startDutyroom } from "../../support/dutyroom.ts";
import { gate } from "../../support/gate.ts";
import { awaitLog, calling, probes } from "../../support/probes.ts";
import { describeInBothModes } from "../../support/stores.ts";
import { serveOnLoopback, startToolRoom } from "../../support/tool-room.ts";

const once = (reply) => (request) => (request.toolResults.length > 0 ? "Done." : reply);
const findings = async (room) => (await room.heard(({ kind }) => kind === "findings")).text;

describe("tool calls", () => {
  it("finishes overlapping reads before the model's stream ends, and runs each once", async () => {
    const [{ tool, log }, stream] = [probes(), gate()];
    const room = await startDutyroom({
      script: once({ ...calling("a", "b"), holdAfterToolCalls: stream.opened }),
      toml: tool("a", `${awaitLog}; echo a >> log`) + tool("b", "echo b >> log"),
    });
    const id = await room.say("look");
    await expect.poll(log).toEqual(["b", "a"]);
    stream.open();
    expect((await room.replyTo(id)).text).toBe("Done.");
    expect(log()).toEqual(["b", "a"]);
  });

  it("runs writes in order after the stream, and a later read after them", async () => {
    const [{ tool, log }, stream] = [probes(), gate()];
    const room = await startDutyroom({
      script: once({ ...calling("before", "slow", "quick", "after"), holdAfterToolCalls: stream.opened }),
      toml: `${tool("before", "echo before >> log")}${tool("after", "echo after >> log")}
        ${tool("slow", "sleep 0.2; echo slow >> log", "write")}${tool("quick", "echo quick >> log", "write")}
        [approvals]\nmode = "yolo"`,
    });
    const id = await room.say("fix");
    await expect.poll(log).toEqual(["before"]);
    stream.open();
    await room.replyTo(id);
    expect(log()).toEqual(["before", "slow", "quick", "after"]);
  });

  it("drops the results of an attempt that was retried, though the call's id is the same", async () => {
    const [{ tool, log }, stream] = [probes(), gate()];
    const toolCalls = [{ name: "count", args: {}, id: "call_0" }];
    const replies = [{ toolCalls, holdAfterToolCalls: stream.opened, cut: true }, { toolCalls }];
    const room = await startDutyroom({
      script: ({ toolResults }) => replies.shift() ?? toolResults.join(),
      toml: tool("count", "echo x >> log; echo run $(wc -l < log)"),
    });
    const id = await room.say("look");
    await expect.poll(log).toHaveLength(1);
    stream.open();
    expect((await room.replyTo(id)).text).toMatch(/^run 2/);
  });

  it("asks people about an early read only if the finished reply makes it", async () => {
    const [{ tool, log }, stream] = [probes(), gate()];
    const replies = [{ ...calling("dropped", "free"), holdAfterToolCalls: stream.opened, cut: true }, calling("kept")];
    const room = await startDutyroom({
      script: () => replies.shift() ?? "Done.",
      toml: `${tool("dropped", "true")}${tool("kept", "true")}${tool("free", "echo x >> log")}
        [policies.private]\ndecision = "ask"\ntools = ["dropped", "kept"]`,
    });
    const id = await room.say("look");
    await expect.poll(log).toHaveLength(1);
    stream.open();
    await room.replyTo(id);
    expect((await room.api("/api/approvals")).items).toMatchObject([{ tool: "kept" }]);
  });

  it("does not rest a tool for the model's slips", async () => {
    const url = await serveOnLoopback((_request, response) => void response.writeHead(404).end());
    const room = await startToolRoom(`[limits]\ntool_failures = 1\n[web]\nallowed_hosts = ["${new URL(url).host}"]`);
    await room.use("write_file", { path: "a", content: "a" });
    for (const [name, args, words] of [
      ["read_file", { path: "absent" }, "has no file"],
      ["edit_file", { path: "a", old_text: "b", new_text: "c" }, "not in the file"],
      ["grep", { pattern: "(" }, "must be a valid regular expression"],
      ["read_result", { id: crypto.randomUUID() }, "has no result"],
      ["fetch_url", { url }, "answered 404"],
    ]) {
      await room.use(name, args);
      expect(await room.use(name, args)).toContain(words);
    }
  });

  it("lists failed checks under the answer, but not slips or calls that then worked", async () => {
    const { tool } = probes();
    const slips = { toolCalls: [{ name: "invented" }, { name: "flaky", args: '{"query":"up' }] };
    const replies = [slips, calling("flaky", "logs"), calling("flaky")];
    const room = await startDutyroom({
      script: () => replies.shift() ?? "All is well.",
      toml: `${tool("flaky", "[ -e seen ] || ! touch seen")}${tool("logs", "sleep 20")}[limits.tool_timeouts]\n"log*" = "50ms"`,
    });
    expect((await room.ask("look")).text).toMatch(/^All is well\.\n\n⚠️ Could not check: `logs`.*within 50ms\.$/);
    expect(room.model.requests[1]?.toolResults.join()).toMatch(/no tool named invented.*not a JSON object/);
  });

  it("rests a broken tool and tries it again later, but not one that answers with a failure", async () => {
    const { tool, log } = probes();
    const room = await startDutyroom({
      script: once(calling("dead", "inactive")),
      toml: `${tool("dead", "echo dead >> log; exit 1")}${tool("inactive", "echo inactive | tee -a log; exit 3")}
        [limits]\ntool_failures = 1`,
    });
    await room.ask("one");
    expect((await room.ask("two")).text).toContain("dead keeps failing");
    room.clock.advance("31s");
    await room.ask("three");
    expect(log().sort()).toEqual(["dead", "dead", "inactive", "inactive", "inactive"]);
  });

  it("labels half an answer as half", async () => {
    const room = await startDutyroom({ script: () => ({ text: "The cause is", cut: true }) });
    expect((await room.ask("why?")).text).toMatch(/half an answer.*The cause is/s);
  });
});

describe("limits", () => {
  const { tool } = probes();
  const tools = tool("a", "echo disk 91") + tool("b", "exit 1");

  it.each([
    ["a repeated call", ["a"], "max_repeats = 3", 3, "repeating"],
    ["a cycle", ["a", "b"], "max_repeats = 2", 4, "repeating"],
    ["the step cap", ["a", "b"], "max_steps = 2", 2, "step limit"],
    ["tokens running low", ["a"], "max_run_tokens = 2200", 2, "token limit"],
  ])("has the model sum up after %s", async (_name, names, keys, steps, why) => {
    const usage = { inputTokens: 900, outputTokens: 100 };
    const room = await startDutyroom({
      script: ({ toolsForbidden, toolResults }) =>
        toolsForbidden ? "So far: disk." : { ...calling(names[toolResults.length % names.length]), usage },
      toml: `${tools}[agents.sre]\n${keys}`,
    });
    expect((await room.ask("look")).text).toMatch(new RegExp(`^So far: disk.*${why}`, "s"));
    expect(room.model.requests).toHaveLength(steps + 1);
  });

  it.each([
    ["money", "max_run_usd = 0.5", "cost limit"],
    ["time", 'max_run_time = "2s"', "time limit"],
  ])("sums up by code once the run's %s is gone", async (_name, keys, why) => {
    const room = await startDutyroom({
      script: ({ toolResults }) =>
        toolResults.length > 0 ? { cut: "stall" } : { ...calling("a"), usage: { inputTokens: 1000, outputTokens: 1 } },
      profile: "prices = { input = 1000, output = 1000 }",
      toml: `${tools}[agents.sre]\n${keys}`,
    });
    expect((await room.ask("look")).text).toMatch(new RegExp(`${why}.*disk 91`, "s"));
  });
});

describeInBothModes("daily budgets", (mode) => {
  it("stops one person, then everyone, shows the spend, and starts afresh the next day", async () => {
    const room = await startDutyroom({
      mode,
      script: () => ({ text: "ok", usage: { inputTokens: 900, outputTokens: 100 } }),
      toml: `${alertSourceToml(["hook:alerts"])}[limits]\nperson_daily_tokens = 1000\ndaily_tokens = 2000`,
    });
    await room.ask("one");
    expect((await room.ask("two")).text).toMatch(/No model was used.*person.*daily/);
    expect((await room.ask("three", { user: "bob" })).text).toBe("ok");
    await fire(room, alert("DiskFull"));
    expect(await findings(room)).toMatch(/No model was used.*budget is spent/);
    expect((await room.ask("/cost")).text).toMatch(/conversation: 2,000 tokens, estimated, \$0\.01.*You today: 1,000/s);
    expect((await room.api("/api/usage?by=person")).items).toMatchObject([
      { key: "person:alice", tokens: 1000, usd: 0.007, unpricedCalls: 0, estimatedCalls: 1 },
      { key: "person:bob", tokens: 1000 },
    ]);
    expect((await room.api("/api/usage?by=schedule")).items).toEqual([]);
    expect((await room.get("/api/usage?by=moon")).status).toBe(400);
    room.clock.advance("1d");
    expect((await room.ask("four")).text).toBe("ok");
  });
});

it("counts dollars, and keeps the alerts' budget apart from each person's", async () => {
  const room = await startDutyroom({
    script: () => ({ text: "ok", usage: { inputTokens: 900, outputTokens: 100 } }),
    profile: "prices = { input = 1000, output = 1000 }",
    toml: `${alertSourceToml(["hook:alerts"])}[limits]\nperson_daily_usd = 0.5\nalert_daily_usd = 1.5`,
  });
  const reports = () => room.seenIn("alerts").flatMap(({ kind, text }) => (kind === "findings" ? text : []));
  for (const [at, name] of ["A", "B", "C"].entries()) {
    await fire(room, alert(name));
    await expect.poll(reports).toHaveLength(at + 1);
  }
  expect(reports().map((text) => /No model was used.*alert.*daily.*usd/.test(text))).toEqual([false, false, true]);
  expect((await room.ask("one")).text).toBe("ok");
  expect((await room.ask("two")).text).toMatch(/No model was used.*person.*daily.*usd/);
});

describe("an investigation", () => {
  const source = alertSourceToml(["hook:ops"]);

  it("is labelled unverified with no check behind it, and cannot ask questions", async () => {
    const room = await startDutyroom({ script: () => "It is DNS.", toml: source });
    await fire(room, alert("DiskFull"));
    expect(await findings(room)).toMatch(/It is DNS.*Unverified/s);
    expect(room.model.requests[0]?.tools).not.toContain("ask_user");
  });

  it("lists its checks, those from before a restart included", async () => {
    const replies = [calling("df"), { cut: "stall" }];
    const room = await startDutyroom({
      script: () => replies.shift() ?? "The disk.",
      toml: `${source}${probes().tool("df", "echo 91")}[worker]\nshutdown_grace = "1ms"`,
    });
    await fire(room, alert("DiskFull"));
    await expect.poll(() => room.model.requests).toHaveLength(2);
    await room.restart();
    expect(await findings(room)).toMatch(/The disk.*Checked.*echo 91/s);
  });

  it("keeps its measurements when it is stopped in the middle of a tool", async () => {
    const { tool, log } = probes();
    const replies = [calling("df"), calling("hang")];
    const room = await startDutyroom({
      script: () => replies.shift() ?? "",
      toml: source + tool("df", "echo disk 91") + tool("hang", "echo started >> log; sleep 60"),
    });
    await fire(room, alert("DiskFull"));
    await expect.poll(log).toEqual(["started"]);
    await room.ask("/stop #1");
    expect(await findings(room)).toMatch(/Stopped.*disk 91/s);
  });
});

it("answers a plain message without reading the tables of teams, evidence or questions", async () => {
  const room = await startDutyroom({ script: () => "Hello." });
  const { db } = room.app.runtime;
  const tables = ["team_tasks", "evidence", "questions"];
  for (const table of tables) await db.execute(`alter table ${table} rename to absent_${table}`);
  try {
    expect((await room.ask("hi")).text).toBe("Hello.");
  } finally {
    for (const table of tables) await db.execute(`alter table absent_${table} rename to ${table}`);
  }
});
