import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { idIn, restarter, restartTool } from "../../support/approvals.ts";
import { tempDir } from "../../support/cleanup.ts";
import { coder } from "../../support/coder.ts";
import { startDutyroom } from "../../support/dutyroom.ts";
import { describeInBothModes } from "../../support/stores.ts";

const VERA = { user: "vera" };
const SPARED = "only an operator can stop it";

/** The write goes on until `finish`. */
async function start({ toml = "", ...plan } = {}) {
  const done = join(tempDir(), "done");
  const tool = restartTool({ after: `until [ -e '${done}' ]; do sleep 0.05; done; echo restarted $1` });
  const room = await startDutyroom({ script: restarter, toml: tool.toml + toml, ...plan });
  return Object.assign(room, {
    begun: () => expect.poll(tool.runs).toEqual(["api"]),
    async finish() {
      await room.app.runtime.background.runNow("guard:renew");
      writeFileSync(done, "");
    },
    finished: () => room.heard(({ text }) => text.includes("restarted api")),
  });
}

describeInBothModes("a viewer's /stop", (mode) => {
  it.each(["alice", "vera"])("leaves an approved write alone that %s asked for", async (user) => {
    const room = await start({ mode });
    await room.ask(`/approve ${idIn(await room.ask("restart api", { user }))}`, { user: "bob" });
    await room.begun();
    expect((await room.ask("/stop", VERA)).text).toContain(SPARED);
    await room.finish();
    await room.finished();
  });

  it.each(["restart api", "/run restart name=api"])("leaves an operator's allowed write alone: %s", async (text) => {
    const room = await start({ mode, toml: '[approvals]\nmode = "yolo"' });
    await room.say(text);
    await room.begun();
    expect((await room.ask("/stop", VERA)).text).toContain(SPARED);
    await room.finish();
    await room.finished();
  });

  it("withdraws the viewer's own request, and nobody else's", async () => {
    const room = await start({ mode });
    const theirs = idIn(await room.ask("restart api"));
    await room.ask("restart web", VERA);
    await room.settle();
    expect((await room.ask("/stop", VERA)).text).toMatch(new RegExp(`withdrawn: 1.*${SPARED}`));
    expect((await room.api("/api/approvals")).items).toMatchObject([{ id: theirs }]);
  });
});

it("lets a viewer stop a run that changes nothing", async () => {
  const room = await start({ script: () => ({ cut: "stall" }) });
  const asked = await room.say("think for ever");
  await expect.poll(() => room.model.requests).toHaveLength(1);
  expect((await room.ask("/stop", VERA)).text).toBe("Stopping.");
  expect((await room.replyTo(asked)).text).toMatch(/stopped/i);
});

it("leaves an external agent alone that carries out an approved step", async () => {
  const agent = coder();
  const room = await startDutyroom({ toml: agent.toml });
  await room.ask(`/approve ${idIn(await room.ask("@coder fix it slowly"))}`);
  await expect.poll(agent.answers).toEqual(["allow_once"]);
  expect((await room.ask("/stop", VERA)).text).toMatch(/^A change that is under way/);
  expect((await room.ask("/stop")).text).toBe("Stopping.");
});

it("leaves a team alone while one of its members writes", async () => {
  const tasks = [{ name: "mend", member: "sre", brief: "Restart api" }];
  const script = ({ lastUserText, toolResults }) => {
    if (toolResults.length > 0 || lastUserText.startsWith("[Your team's")) return toolResults[0] ?? lastUserText;
    const isLead = lastUserText.endsWith("mend it");
    return { toolCalls: [isLead ? { name: "delegate", args: { tasks } } : { name: "restart", args: { name: "api" } }] };
  };
  const room = await start({ script, toml: '[approvals]\nmode = "yolo"\n[agents.sre]\nmembers = ["sre"]' });
  await room.say("mend it");
  await room.begun();
  expect((await room.ask("/stop", VERA)).text).toMatch(/^A change that is under way/);
  await room.finish();
  await room.finished();
});

it("lets an operator stop an approved write", async () => {
  const room = await start();
  await room.ask(`/approve ${idIn(await room.ask("restart api"))}`);
  await room.begun();
  await room.ask("/stop", { user: "bob" });
  await room.heard(({ text }) => text.includes("it was stopped while it ran"));
});

it("leaves an approved write alone when a viewer's key stops its run, as the console and editors do", async () => {
  const script = (request) => (request.lastUserText.endsWith("think") ? { cut: "stall" } : restarter(request));
  const room = await start({ script });
  const { key } = await room.api("/api/keys", { name: "wall", role: "viewer" });
  const id = idIn(await room.api("/api/messages", { text: "restart api", session: "s" }, key));
  await room.api(`/api/approvals/${id}/approve`, {});
  await room.begun();
  const run = await room.api("/api/runs", { text: "think", session: "s" }, key);
  expect(await room.api(`/api/runs/${run.id}/stop`, {}, key)).toEqual({ stopped: true });
  expect((await room.api("/api/messages", { text: "/stop", session: "s" }, key)).text).toContain(SPARED);
  await room.finish();
  const outcomes = async () => (await room.api("/api/approvals?state=approved")).items;
  await expect.poll(outcomes).toMatchObject([{ outcome: { status: "ok" } }]);
});
