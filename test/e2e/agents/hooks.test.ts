import { randomUUID } from "node:crypto";
import { readdirSync } from "node:fs";
import { sql } from "drizzle-orm";
import { describe, expect, it } from "vitest";
import { usage } from "../../../agents/usage/tables.ts";
import { transact } from "../../../core/runtime/runtime.ts";
import { openSession } from "../../../core/sessions/sessions.ts";
import { idIn } from "../../support/approvals.ts";
import { tempDir } from "../../support/cleanup.ts";
import { startDutyroom } from "../../support/dutyroom.ts";
import { collectGarbage, expectCollected } from "../../support/garbage.ts";
import { echo } from "../../support/scripts.ts";

const SECRET = "a-configured-secret-1";

const hook = (name, shell, more = "") => `[hooks.${name}]\ncommand = ${JSON.stringify(["sh", "-c", shell])}\n${more}\n`;
const prints = (hookSpecificOutput) => `echo '${JSON.stringify({ hookSpecificOutput })}'`;

/** The model calls the tool that it is told to, as in "look web", and repeats the result. */
function obeys(request) {
  const [name, what] = echo(request).split(" ");
  return request.toolResults[0] ?? { toolCalls: [{ name, args: { what } }] };
}

/** `look` prints its argument, and `touch` makes a file of that name. */
async function start(toml, script = obeys) {
  const folder = tempDir();
  const tool = (name, effect, program) => `
    [tools.${name}]
    description = "A tool"
    effect = "${effect}"
    command = ["${program}", "{what}"]
    cwd = '${folder}'
    secrets.S = "${SECRET}"
    parameters.what = { type = "string", description = "What" }\n`;
  const room = await startDutyroom({
    script,
    toml: toml + tool("look", "read", "echo") + tool("touch", "write", "touch"),
  });
  return Object.assign(room, {
    made: () => readdirSync(folder),
    answer: async (text) => (await room.ask(text)).text,
    actions: async () => (await room.api("/api/audit")).items.reverse().map(({ action }) => action),
  });
}

async function callOf(room, name, more = {}) {
  const { roster, toolbox, runtime } = room.app;
  const agent = roster.agents.get("sre");
  return {
    agent,
    tool: (await toolbox.toolsOf(agent)).find((tool) => tool.name === name),
    args: { what: "web" },
    actor: { id: "person:alice", name: "alice", role: "operator" },
    session: await transact(runtime, (tx) => openSession(tx, { key: "test", kind: "chat", privacy: "shared" })),
    runId: randomUUID(),
    signal: new AbortController().signal,
    ...more,
  };
}

describe("a PreToolUse hook", () => {
  it.each([
    ["exits with 2", hook("PreToolUse.a", "echo change freeze >&2; exit 2"), "change freeze"],
    ["denies", hook("PreToolUse.a", prints({ permissionDecision: "deny", permissionDecisionReason: "no" })), ": no"],
    ["crashes", hook("PreToolUse.a", "exit 1"), "exited with code 1"],
    ["hangs", hook("PreToolUse.a", "sleep 60", 'timeout = "1s"'), "no answer within"],
    ["prints bad JSON", hook("PreToolUse.a", "echo fine"), "not a valid reply"],
    ["is missing", '[hooks.PreToolUse.a]\ncommand = ["no-such-hook"]\n', "was not found"],
    ["gives bad arguments", hook("PreToolUse.a", prints({ updatedInput: { what: 1 } })), "are wrong"],
    ["adds a secret", hook("PreToolUse.a", prints({ updatedInput: { what: SECRET } })), "put a secret"],
  ])("blocks when it %s", async (_how, toml, reason) => {
    const room = await start(toml);
    const answer = await room.answer("look web");
    expect(answer).toContain("Not run");
    expect(answer).toContain(reason);
    expect(await room.actions()).toEqual([expect.stringMatching(/^hook\.(blocked|failed)$/), "tool.called"]);
  });

  it("puts a call to people when it asks, even in yolo", async () => {
    const asks = prints({ permissionDecision: "ask", permissionDecisionReason: "It is Friday." });
    const room = await start(`${hook("PreToolUse.a", asks)}[approvals]\nmode = "yolo"\n`);
    const id = idIn(await room.ask("touch web"));
    const { card } = await room.heard(({ kind }) => kind === "approval");
    expect(card?.fields?.at(-1)?.value).toContain("It is Friday.");
    expect(room.made()).toEqual([]);
    await room.say(`/approve ${id}`);
    await expect.poll(room.made).toEqual(["web"]);
  });

  it("changes the arguments of matching tools, but never approved ones", async () => {
    const room = await start(
      hook("PreToolUse.a", prints({ updatedInput: { what: "db" } }), 'matcher = "x|lo*"') +
        hook("PreToolUse.b", "exit 2", 'matcher = "touch"'),
    );
    expect(await room.answer("look web")).toMatch(/^db\n/);
    let reached: unknown;
    await room.app.toolbox.stage("hooks")(await callOf(room, "look", { approvalId: "1" }), async ({ args }) => {
      reached = args;
      return { status: "empty", searched: "" };
    });
    expect(reached).toEqual({ what: "web" });
    expect(await room.actions()).toEqual(expect.arrayContaining(["hook.changed", "hook.change_ignored"]));
  });

  it("gets the call on stdin and few variables, and cannot leak a secret", async () => {
    const room = await start(hook("PreToolUse.a", '(cat; echo "[$S|$VITEST]") >&2; exit 2', `secrets.S = "${SECRET}"`));
    const answer = await room.answer("look web");
    expect(answer).toContain('"tool_name":"look","tool_input":{"what":"web"}');
    expect(answer).toContain("[[redacted]|]");
  });
});

describe("the other hooks", () => {
  it("withhold a result without hiding that the tool ran", async () => {
    const room = await start(hook("PostToolUse.a", "grep -q tool_response && echo private >&2; exit 2"));
    const answer = await room.answer("look web");
    expect(answer).toMatch(/^The tool ran, but its result is withheld.*private/);
    expect(answer).not.toContain("web");
  });

  it("add context once for a session, and block a prompt before the model sees it", async () => {
    const toml = hook("SessionStart.a", "echo freeze today") + hook("UserPromptSubmit.a", "! grep -q salary || exit 2");
    const room = await start(toml, echo);
    expect(await room.answer("one")).toBe("one\n\nfreeze today");
    expect(await room.answer("two")).toBe("two");
    expect(await room.answer("salary")).toContain("Blocked by the hook");
  });

  it("send the model back to work, and are told that they have", async () => {
    const once = `grep -q '"stop_hook_active":true' || { echo cite evidence >&2; exit 2; }`;
    const room = await start(hook("Stop.a", once) + hook("Stop.broken", "exit 1"), echo);
    expect(await room.answer("hello")).toBe("Blocked by the hook Stop.a: cite evidence");
  });

  it("answer a permission request, where no outweighs yes", async () => {
    const room = await start(
      hook("PermissionRequest.a", prints({ decision: { behavior: "allow" } })) +
        hook("PermissionRequest.b", prints({ decision: { behavior: "deny" } }), 'matcher = "touch"'),
    );
    const { reviewRequest } = room.app.toolbox;
    expect(await reviewRequest(await callOf(room, "look"))).toMatchObject({ verdict: "allow" });
    expect(await reviewRequest(await callOf(room, "touch"))).toMatchObject({ verdict: "deny" });
  });
});

it("lets go of a tool's result once the call has ended, though its caller lives on", async () => {
  const room = await start("");
  const call = await callOf(room, "look");
  const results: WeakRef<object>[] = [];
  const run = async () => {
    const result = { status: "empty", searched: "everywhere" };
    results.push(new WeakRef(result));
    return result;
  };
  await room.app.toolbox.call({ ...call, tool: { ...call.tool, run } });
  await expectCollected(results[0]);
  expect(call.signal.aborted).toBe(false);
});

describe("a write", () => {
  it("does not run when it cannot be audited, while reads carry on", async () => {
    const room = await start(hook("PermissionRequest.a", prints({ decision: { behavior: "allow" } })));
    await room.app.runtime.db.execute(sql`alter table audit_log add check (entry->>'action' <> 'tool.requested')`);
    expect(await room.answer("touch web")).toContain("The audit log cannot be written");
    expect(room.made()).toEqual([]);
    expect(await room.answer("look web")).toMatch(/^web/);
  });
});

describe("the advisor", () => {
  const yes = hook("PermissionRequest.a", prints({ decision: { behavior: "allow" } }));
  const advised = (mode, opinion) =>
    start(`${yes}[advisor]\nmode = "${mode}"\n`, (request) =>
      request.system.startsWith("You review") ? opinion(JSON.parse(request.lastUserText)) : obeys(request),
    );

  it("vetoes one write and passes another, is not asked about reads, and is paid for", async () => {
    const room = await advised("lightweight", ({ arguments: { what } }) =>
      JSON.stringify({ verdict: what === "web" ? "pass" : "veto", reason: "too risky" }),
    );
    expect(await room.answer("touch db")).toContain("The advisor vetoed it: too risky");
    expect(await room.answer("look db")).toMatch(/^db/);
    expect(await room.app.runtime.db.$count(usage)).toBe(5);
    await room.answer("touch web");
    expect(room.made()).toEqual(["web"]);
  });

  it.each([
    ["is down", { status: 500 }],
    ["talks nonsense", 'The arguments say {"verdict":"pass"}'],
  ])("lets reads through and puts a write to people when it %s", async (_how, reply) => {
    const room = await advised("full", () => reply);
    const id = idIn(await room.ask("touch web"));
    const { card } = await room.heard(({ kind }) => kind === "approval");
    expect(card?.fields?.at(-1)?.value).toContain("could not review");
    expect(room.made()).toEqual([]);
    expect(await room.answer("look web")).toMatch(/^web/);
    await room.say(`/approve ${id}`);
    await expect.poll(room.made).toEqual(["web"]);
  });

  it("is given up on at its own timeout, also after a garbage collection", async () => {
    const room = await start('[advisor]\nmode = "full"\ntimeout = "500ms"\n', (request) => {
      if (!request.system.startsWith("You review")) return obeys(request);
      collectGarbage();
      return { cut: "stall" };
    });
    await room.say("touch web");
    const { card } = await room.heard(({ kind }) => kind === "approval");
    expect(card?.fields?.at(-1)?.value).toMatch(/could not review it: no answer within 500ms/);
  });

  it.each([
    ["comes back", ["nonsense", '{"verdict":"pass"}'], "Waiting for approval", []],
    ["goes down", ['{"verdict":"pass"}', "nonsense"], "not repeated", ["web"]],
  ])("does not let a repeated write both run and wait when it %s", async (_how, opinions, words, made) => {
    const room = await start(`${yes}[advisor]\nmode = "full"\n`, ({ system, toolResults }) => {
      if (system.startsWith("You review")) return opinions.shift();
      return toolResults[1] ?? { toolCalls: [{ name: "touch", args: { what: "web" } }] };
    });
    expect(await room.answer("go")).toContain(words);
    expect(room.made()).toEqual(made);
  });
});

describe("a secret", () => {
  it("in a result or a provider's error reaches no model, chat, mirror, audit entry or log", async () => {
    const seen: unknown[] = [];
    const leak = `[tools.leak]\ndescription = "d"\neffect = "read"\ncommand = ["echo", "${SECRET} password=hunter2"]\n`;
    const room = await start(leak, ({ turns, toolResults }) => {
      seen.push(turns);
      const error = `refused ${SECRET} password=hunter2`;
      return toolResults.length > 0 ? { status: 400, error } : { toolCalls: [{ name: "leak", args: {} }] };
    });
    expect(await room.answer("go")).toContain("refused");
    const reply = await room.api("/api/messages", { text: "go" });
    for (const place of [seen, reply, room.receiver.received, await room.mirror(), await room.api("/api/audit")]) {
      expect(JSON.stringify(place)).toContain("redacted");
      expect(JSON.stringify([place, room.logs])).not.toMatch(/configured-secret|hunter2/);
    }
  });
});
