import { describe, expect, it } from "vitest";
import { startApp } from "../../../src/app.ts";
import { loadSettings } from "../../../src/config.ts";
import { alert, alertSourceToml, fire } from "../../support/alerts.ts";
import { tidyAfterTest } from "../../support/cleanup.ts";
import { install, startDutyroom, usersOf } from "../../support/dutyroom.ts";
import { gate } from "../../support/gate.ts";
import { calling, probes } from "../../support/probes.ts";
import { echo, recite } from "../../support/scripts.ts";
import { describeInBothModes } from "../../support/stores.ts";

async function heldRoom(plan = {}, script = recite) {
  const { open, opened } = gate();
  const room = await startDutyroom({ script: (request) => opened.then(() => script(request)), ...plan });
  return { room, open, asked: () => expect.poll(() => room.model.requests).toHaveLength(1) };
}

describeInBothModes("speaking during a run", (mode) => {
  it("tells each waiting person once, and takes a steer in once, even after the answer was written", async () => {
    const { room, open, asked } = await heldRoom({ mode });
    const first = await room.say("slow");
    await asked();
    await room.say("two", { user: "bob" });
    const last = await room.say("three", { user: "bob" });
    expect((await room.ask("/steer try the db")).text).toContain("Noted");
    room.clock.advance("3s");
    await room.heard(({ text }) => text.includes("queued"));
    await room.app.runtime.background.runAll();
    open();
    expect((await room.replyTo(first)).text).toBe("slow, try the db");
    expect((await room.replyTo(last)).text).toBe("slow, try the db, two, three");
    await room.settle();
    expect(room.seenIn("ops").filter(({ replyTo }) => !replyTo)).toMatchObject([{ kind: "notice" }]);
    expect(room.seenIn("ops").filter(({ kind }) => kind === "answer")).toHaveLength(3);
  });

  it.runIf(mode.name === "cluster")("stops a tool that another worker is running", async () => {
    const { tool, log } = probes();
    const toml = tool("hang", "echo started >> log; sleep 60");
    const installation = await install({ mode, script: () => calling("hang"), toml });
    const settings = await loadSettings(installation.writeConfig(), installation.env);
    const logTo = { write() {} };
    const apps = [
      await startApp(settings, { role: "gateway", logTo }),
      await startApp(settings, { role: "worker", logTo }),
    ];
    for (const app of apps) tidyAfterTest(app.stop);
    const users = usersOf(installation, () => apps[0]?.url);
    const id = await users.say("look");
    await expect.poll(log).toEqual(["started"]);
    await users.ask("/stop");
    expect((await users.replyTo(id)).text).toContain("Stopped");
  });
});

describe("/steer", () => {
  it("is an ordinary message when nothing runs, or when the run ends first", async () => {
    const { room, open, asked } = await heldRoom({}, echo);
    const first = await room.say("slow");
    await asked();
    await room.ask("/steer too late");
    await room.ask("/stop");
    await room.replyTo(first);
    open();
    await room.heard(({ kind, text }) => kind === "answer" && text === "too late");
    expect(await room.ask("/steer idle")).toMatchObject({ kind: "answer", text: "idle" });
  });

  it("reaches an incident's investigation", async () => {
    const { room, open, asked } = await heldRoom({ toml: alertSourceToml(["hook:ops"]) }, echo);
    await fire(room, alert("DiskFull"));
    await asked();
    await room.ask("/steer #1 we deployed at two");
    open();
    expect((await room.heard(({ kind }) => kind === "findings")).text).toContain("we deployed at two");
  });

  it("passes the UserPromptSubmit hook", async () => {
    const toml = '[hooks.UserPromptSubmit.a]\ncommand = ["sh", "-c", "! grep -q salary || exit 2"]';
    const { room, open, asked } = await heldRoom({ toml });
    await room.say("look");
    await asked();
    await room.ask("/steer tell me a salary");
    open();
    await room.heard(({ text }) => text.includes("Blocked by the hook"));
    expect(JSON.stringify(room.model.requests.map(({ turns }) => turns))).not.toContain("salary");
  });

  it("lowers the run to a viewer's role", async () => {
    const { tool, log } = probes();
    const toml = `${tool("restart", "echo ran >> log", "write")}[approvals]\nmode = "yolo"`;
    const { room, open, asked } = await heldRoom({ toml }, ({ lastUserText, toolResults }) =>
      lastUserText.endsWith("restart") && toolResults.length === 0 ? calling("restart") : "Done.",
    );
    const first = await room.say("look");
    await asked();
    await room.ask("/steer restart", { user: "vera" });
    open();
    await room.replyTo(first);
    expect(log()).toEqual([]);
    await room.ask("restart");
    expect(log()).toEqual(["ran"]);
  });
});

describe("ask_user", () => {
  const args = { question: "Which cluster?", choices: ["east", "west"] };
  const script = (request) => (echo(request) === "check" ? { toolCalls: [{ name: "ask_user", args }] } : echo(request));

  it("continues from a button after a restart, and tells a second press that it is stale", async () => {
    const room = await startDutyroom({ script });
    const question = await room.ask("check");
    expect(question.text).toMatch(/Which cluster\?.*1\. east.*2\. west/s);
    const west = question.card?.actions?.[1]?.command ?? "";
    await room.restart();
    expect((await room.ask(west.replace(/2$/, "9"))).text).toContain("1 to 2");
    expect((await room.ask(west)).text).toBe("west (in answer to: Which cluster?)");
    expect((await room.ask(west)).text).toContain("no longer open");
  });

  it("gives an API client the question as its reply", async () => {
    const room = await startDutyroom({ script });
    expect((await room.api("/api/messages", { text: "check" })).text).toMatch(/Which cluster\?.*2\. west/s);
    await room.api("/api/messages", { text: "2" });
    expect(JSON.stringify(room.model.requests[1]?.turns)).toContain("2. west");
  });

  it("continues from a typed number with the choices in view", async () => {
    const room = await startDutyroom({ script });
    const question = await room.ask("check");
    await room.ask("2");
    expect(JSON.stringify(room.model.requests[1]?.turns)).toContain("2. west");
    expect((await room.ask(question.card?.actions?.[0]?.command ?? "")).text).toContain("no longer open");
  });
});

it("tells the model that a stopped request is no longer wanted", async () => {
  const room = await startDutyroom({
    script: ({ lastUserText }) => (lastUserText.includes("disk") ? lastUserText : { text: "Well", cut: "stall" }),
  });
  const stopped = await room.say("restart the api");
  await expect.poll(() => room.model.requests).toHaveLength(1);
  await room.say("/stop");
  await room.replyTo(stopped);
  await room.ask("is the disk ok?");
  const shown = room.model.requests[1].turns.map(({ text }) => text).join("\n");
  expect(shown).toMatch(/restart the api\s+\[That request was stopped.*is the disk ok/s);
});
