import { isNotNull } from "drizzle-orm";
import { describe, expect, it } from "vitest";
import { usage } from "../../../agents/usage/tables.ts";
import { jobs } from "../../../core/jobs/tables.ts";
import { transact } from "../../../core/runtime/runtime.ts";
import { enqueue, openSession } from "../../../core/sessions/sessions.ts";
import { sessions } from "../../../core/sessions/tables.ts";
import { startApp } from "../../../src/app.ts";
import { loadSettings } from "../../../src/config.ts";
import { startMattermostEmulator } from "../../channels/mattermost/emulator.ts";
import { alert, alertSourceToml, fire } from "../../support/alerts.ts";
import { idIn, restartTool } from "../../support/approvals.ts";
import { tidyAfterTest } from "../../support/cleanup.ts";
import { install, startDutyroom, usersOf } from "../../support/dutyroom.ts";
import { gate } from "../../support/gate.ts";
import { startWithPlatforms } from "../../support/platforms.ts";
import { serve } from "../../support/program.ts";
import type { Script, ScriptedRequest } from "../../support/scripted-model/script.ts";
import { describeWith } from "../../support/servers.ts";
import { cluster, describeInBothModes } from "../../support/stores.ts";

const task = (name: string, member: string, ...after: string[]) => ({ name, member, brief: `Do ${name}.`, after });
const calling = (name: string, args = {}) => ({ toolCalls: [{ name, args }] });
const delegating = (...tasks: ReturnType<typeof task>[]) => calling("delegate", { tasks });
const jobOf = ({ turns }: ScriptedRequest) => /^\[.*?\] Do ([\w-]+)\./.exec(turns[0]?.text ?? "")?.[1];
const hasReports = ({ lastUserText }: ScriptedRequest) => lastUserText.startsWith("[Your team's reports");
const never = new Promise<never>(() => {});

/** The lead delegates the plan and then repeats what it is told. Each task is played by the script of its name. */
const team =
  (plan: ReturnType<typeof task>[], members: Record<string, Script>): Script =>
  (request) => {
    if (hasReports(request)) return `Concluded. ${request.lastUserText}`;
    const job = jobOf(request);
    return job ? members[job](request) : (request.toolResults[0] ?? delegating(...plan));
  };

const tasksIn = async (room, query = "") => (await room.api(`/api/board${query}`)).items.reverse();
const statesIn = async (room) => (await tasksIn(room)).map(({ name, state }) => `${name} ${state}`);

describeInBothModes("a team", (mode) => {
  it("works in parallel and in order, hands evidence over by number, and shows it all on the board", async () => {
    const bothBegun = gate();
    const seen: Record<string, ScriptedRequest> = {};
    const script = team(
      [task("review", "reviewer", "memory", "errors"), task("memory", "metrics"), task("errors", "logs")],
      {
        async memory(request) {
          seen.memory = request;
          await bothBegun.opened;
          return request.toolResults[0]
            ? `Memory is fine ${request.toolResults[0].slice(0, 4)}`
            : calling("host_memory");
        },
        async errors(request) {
          seen.errors = request;
          await bothBegun.opened;
          return "No errors";
        },
        review(request) {
          seen.review = request;
          return request.toolResults[0] ? "Supported [E1]" : calling("read_evidence", { numbers: [1, 9] });
        },
      },
    );
    const room = await startDutyroom({
      mode,
      script: (request) => (request.lastUserText.includes("the cart") ? "It is fine" : script(request)),
      toml: `[agents.sre]\nmembers = ["metrics", "logs", "reviewer"]`,
    });
    const asked = await room.say("why is checkout slow?");
    await expect.poll(() => Object.keys(seen).sort()).toEqual(["errors", "memory"]);
    await room.heard(({ text }) => text.includes("I have asked reviewer, metrics, logs"));
    expect((await room.ask("/board")).text).toMatch(/T1 review.*waiting · after memory, errors.*T2 memory.*running/s);
    expect((await room.ask("/board T1", { chat: "other" })).text).toContain("no such task here");
    const behind = await room.say("and the cart?", { user: "bob" });
    await room.heard(({ text }) => text.includes("so this one waits"));
    bothBegun.open();

    expect((await room.replyTo(asked)).text).toMatch(/^Concluded.*Supported \[E1\].*Memory is fine \[E1\].*No errors/s);
    expect((await room.replyTo(behind)).text).toContain("It is fine");
    expect(JSON.stringify(seen.memory.turns)).not.toContain("checkout");
    expect(seen.memory.system).toContain("You read metrics");
    expect(seen.errors.tools.sort()).toEqual(["incident_read", "read_evidence", "read_result"]);
    expect(seen.review.lastUserText).toContain("Memory is fine [E1]");
    expect(seen.review.toolResults[0]).toMatch(/^\[E1\] host_memory: .*There is no \[E9\]/s);

    const [review, memory] = await tasksIn(room);
    expect(review).toMatchObject({ state: "done", askedBy: "sre", dependsOn: [2, 3], tries: 1 });
    expect(memory.messages.map(({ kind, from }) => `${kind} ${from}`)).toEqual(["brief sre", "report metrics"]);
    // Quoted, so that no path in a model's words is respelled as a command.
    expect((await room.ask("/board T2")).text).toMatch(/> Do memory.*> Memory is fine/s);
    const { key } = await room.api("/api/keys", { name: "outsider", role: "operator" });
    expect((await room.api("/api/board", undefined, key)).items).toEqual([]);
    expect((await room.post("/api/board/1/cancel", {}, key)).status).toBe(404);
  });
});

describe("a task", () => {
  it("is reassigned after two failures, and an API client's or an errand's one result is the real answer", async () => {
    const plan = [task("flaky", "logs"), task("doomed", "logs"), task("sum", "summariser", "doomed")];
    const script = team(plan, {
      flaky: ({ system }) => (system.includes("You read logs") ? { status: 400 } : "Found by the stand-in"),
      doomed: () => ({ status: 400 }),
    });
    const room = await startDutyroom({ script, toml: `[agents.sre]\nmembers = ["logs", "summariser"]` });
    const { text } = await room.api("/api/messages", { text: "look" });
    expect(text).toMatch(/^Concluded.*Found by the stand-in.*Partial:.*doomed: failed; sum: skipped/s);
    const [flaky] = await tasksIn(room);
    expect(flaky).toMatchObject({ member: "sre", tries: 3, state: "done" });
    expect(flaky.messages.map(({ kind }) => kind)).toEqual(["brief", "failure", "failure", "notice", "report"]);
    expect((await tasksIn(room, "?state=failed")).map(({ name }) => name)).toEqual(["doomed"]);

    const { runtime } = room.app;
    await transact(runtime, async (tx) => {
      const { id } = await openSession(tx, { key: "nightly", kind: "chat", privacy: "shared" });
      await enqueue(tx, id, {
        ...{ kind: "task", prompt: "look", checks: [], agent: "sre", reportTo: id, reportAs: "report" },
        ...{ actor: { id: "schedule:nightly", name: "nightly", role: "viewer" }, errand: { reader: "test", id: "1" } },
      });
    });
    const results = async () => (await runtime.db.select().from(jobs)).map(({ payload }) => payload.text.en);
    await expect.poll(results).toEqual([expect.stringMatching(/^Concluded.*Found by the stand-in/s)]);
  });

  it("keeps within its share of the budget, and within the limits on depth and number", async () => {
    const tooMany = ["a", "b", "c"].map((name) => task(name, "sre"));
    const script = team([task("spend", "metrics"), task("nest", "sre")], {
      spend: () => ({ ...calling("host_memory"), usage: { inputTokens: 39_900, outputTokens: 100 } }),
      nest: ({ toolResults }) =>
        [delegating(...tooMany), delegating(task("deep", "sre", "deep")), delegating(task("deep", "sre"))][
          toolResults.length
        ],
      deep: ({ toolResults }) => toolResults[0] ?? delegating(task("deeper", "sre")),
    });
    const toml = `[agents.sre]\nmembers = ["metrics", "sre"]\nmax_tasks = 2\nmax_run_tokens = 100000\n`;
    const room = await startDutyroom({
      toml,
      async script(request) {
        const reply = await script(request);
        return {
          usage: { inputTokens: 900, outputTokens: 100 },
          ...(typeof reply === "string" ? { text: reply } : reply),
        };
      },
    });
    expect((await room.ask("look")).text).toMatch(/token limit.*may go no deeper/s);
    const [spend, nest, deep, ...more] = await tasksIn(room);
    expect(spend).toMatchObject({ share: { tokens: 29_700 }, spent: { tokens: 40_000, estimated: true } });
    expect(nest.spent.tokens).toBe(6000);
    expect([deep.parentId, deep.share.tokens, more]).toEqual([nest.id, 16_020, []]);
    expect((await room.ask("/cost")).text).toContain("This conversation: 48,000 tokens");
    const told = room.model.requests.flatMap(({ toolResults }) => toolResults).join();
    expect(told).toMatch(/may delegate 2 more tasks.*A cycle/s);
  });

  it("has no more rights than its asker, and its proposals reach the chat that asked", async () => {
    const restart = restartTool();
    const script: Script = (request) => {
      if (request.lastUserText.includes("Do not make the call again")) return "Checked";
      const fix = () => request.toolResults[0] ?? calling("restart", { name });
      return team([task("fix", "fixer")], { fix })(request);
    };
    const room = await startDutyroom({
      script,
      toml: `${restart.toml}[agents.sre]\nmembers = ["fixer"]\n[agents.fixer]\napproval_mode = "yolo"
        [policies.ledger]\ndecision = "deny"\ntools = ["restart"]\nagents = ["sre"]\nargs = { name = "ledger" }`,
    });
    let name = "ledger";
    expect((await room.ask("mend it")).text).toContain("The policy ledger denies this");
    name = "web";
    await room.ask("/plan on");
    expect((await room.ask("mend it")).text).toContain("plan mode");
    await room.ask("/plan off");
    await room.ask("mend it");
    const card = await room.heard(({ kind, chat }) => kind === "approval" && chat === "ops");
    expect(restart.runs()).toEqual([]);
    await room.say(`/approve ${idIn(card)}`);
    await expect.poll(restart.runs).toEqual(["web"]);
  });

  it("is not tried again once it has made a change", async () => {
    const restart = restartTool();
    const fix: Script = ({ toolResults }) => (toolResults[0] ? { status: 400 } : calling("restart"));
    const toml = `${restart.toml}[approvals]\nmode = "yolo"\n[agents.sre]\nmembers = ["fixer"]\n[agents.fixer]`;
    const room = await startDutyroom({ script: team([task("fix", "fixer")], { fix }), toml });
    expect((await room.ask("mend it")).text).toContain("not tried again");
    expect(restart.runs()).toEqual(["db"]);
  });

  it("is cancelled with all beneath it by /stop or the API, and by the incident's end unless a person asked", async () => {
    const script = team([task("nest", "sre"), task("sum", "summariser", "nest")], {
      nest: () => delegating(task("slow", "sre")),
      slow: () => never,
    });
    const toml = `${alertSourceToml(["hook:ops"])}[agents.sre]\nmembers = ["sre", "summariser"]`;
    const room = await startDutyroom({ script, toml });
    const underWay = () => expect.poll(async () => (await statesIn(room)).at(-1)).toBe("slow running");
    const latest = () => room.settle().then(async () => (await statesIn(room)).slice(-3));
    const allCancelled = ["nest cancelled", "sum cancelled", "slow cancelled"];

    const stopped = await room.say("look");
    await underWay();
    await room.ask("/stop");
    expect((await room.replyTo(stopped)).text).toContain("Stopped before I had an answer");
    expect(await latest()).toEqual(allCancelled);

    const trimmed = await room.say("look", { chat: "other" });
    await underWay();
    expect(await room.api("/api/board/4/cancel", {})).toMatchObject({ state: "cancelled" });
    expect((await room.replyTo(trimmed)).text).toContain("Concluded");
    expect(await latest()).toEqual(["nest cancelled", "sum skipped", "slow cancelled"]);
    expect(await room.api("/api/board/4/cancel", {})).toMatchObject({ error: { code: "task_ended" } });

    const firing = alert("Slow");
    await fire(room, firing);
    await underWay();
    const asked = await room.say("#1 and what else?");
    await expect.poll(async () => (await statesIn(room)).slice(11)).toEqual(["slow running"]);
    await fire(room, { ...firing, status: "resolved", endsAt: room.clock.now().toISOString() });
    await expect.poll(async () => (await statesIn(room)).slice(6, 9)).toEqual(allCancelled);
    expect((await statesIn(room)).slice(9)).toEqual(["nest running", "sum waiting", "slow running"]);
    await room.api("/api/board/10/cancel", {});
    expect((await room.replyTo(asked)).text).toContain("Concluded");
  });
});

describe("triage", () => {
  it("lets chatter in an incident's thread pass but remembers it, and answers when unsure or broken", async () => {
    const triaged: string[] = [];
    const script: Script = ({ system, lastUserText }) => {
      if (!system.includes("ANSWER or IGNORE")) return `Heard ${lastUserText.replace(/\s*\[.*?\] /g, " then ").trim()}`;
      const said = JSON.parse(lastUserText).at(-1).text.split("] ").at(-1);
      triaged.push(said);
      return { coffee: "IGNORE", why: "ANSWER", vague: "I would not ignore it" }[said] ?? { status: 400 };
    };
    const { room, mm } = await startWithPlatforms(
      { mm: startMattermostEmulator },
      {
        script,
        toml: ({ mm }) =>
          `${alertSourceToml([`mm:${mm.groups[0]}`], "investigate = false")}[agents.sre]\ntriage_profile = "main"`,
      },
    );
    await fire(room, alert("Slow"));
    const { ref: thread } = await mm.seen("Slow");
    await room.settle();
    await mm.say("coffee", { mention: false, thread });
    await expect.poll(() => triaged).toEqual(["coffee"]);
    await room.settle();
    expect((await room.mirror()).filter(({ type }) => type === "model.replied")).toHaveLength(1);
    expect(await room.app.runtime.db.$count(usage)).toBe(1);
    for (const text of ["why", "vague", "broken", "direct"]) {
      await mm.say(text, { mention: text === "direct", thread });
      await mm.seen(`then ${text}`);
    }
    await mm.seen("then coffee then why");
    expect(mm.emulator.posts.filter(({ text }) => text.includes("Heard"))).toHaveLength(4);
    expect(triaged).toEqual(["coffee", "why", "vague", "broken"]);
  });
});

describeWith(["postgres", "redis"], "a three-member investigation", () => {
  it.each([32, 1])("finishes after kill -9 of its worker, with concurrency = %i", async (concurrency) => {
    const killed = gate();
    let isMidway = false;
    const member: Script = async (request) => {
      if (request.toolResults.length === 0) return calling("incident_read", { id: 1 });
      isMidway = true;
      await killed.opened;
      return `Report on ${jobOf(request)}`;
    };
    const plan = [task("memory", "metrics"), task("errors", "logs"), task("deploys", "changes", "errors")];
    const installation = await install({
      mode: cluster,
      script: team(plan, { memory: member, errors: member, deploys: member }),
      toml: `${alertSourceToml(["hook:ops"])}[worker]\nconcurrency = ${concurrency}
        [agents.sre]\nmembers = ["metrics", "logs", "changes"]`,
    });
    const file = installation.writeConfig();
    const [gateway, doomed] = await Promise.all([
      startApp(await loadSettings(file, installation.env), { role: "gateway", logTo: { write() {} } }),
      serve(["--config", file, "--role", "worker"], installation.env),
    ]);
    tidyAfterTest(gateway.stop);
    const users = usersOf(installation, () => gateway.url);
    await fire(users, alert("Slow"));
    await expect.poll(() => isMidway).toBe(true);
    await doomed.kill();
    killed.open();

    // Stands for the ten seconds in which the dead worker's leases run out.
    await gateway.runtime.db
      .update(sessions)
      .set({ leasedUntil: new Date(0) })
      .where(isNotNull(sessions.leasedUntil));
    const heir = await startApp(await loadSettings(file, installation.env), { role: "worker", logTo: { write() {} } });
    tidyAfterTest(heir.stop);
    const { kind, text } = await users.heard(({ text }) => text.includes("Concluded"));
    expect(kind).toBe("findings");
    expect(text).toMatch(/Report on memory.*Report on errors.*Report on deploys/s);
    expect((await tasksIn(users)).map(({ state, tries }) => `${state} ${tries}`)).toEqual(Array(3).fill("done 1"));
    const { requests, refusals } = installation.model;
    expect([requests.filter((request) => !jobOf(request)).length, refusals]).toEqual([2, []]);
  });
});
