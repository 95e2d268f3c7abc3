import { appendFileSync } from "node:fs";
import { expect, it } from "vitest";
import { idIn, restarter, restartTool } from "../../support/approvals.ts";
import { type Installation, install, usersOf } from "../../support/dutyroom.ts";
import { serve } from "../../support/program.ts";
import { describeWith } from "../../support/servers.ts";
import { cluster, describeInBothModes, tempDir } from "../../support/stores.ts";

function startRole(installation: Installation, role: string, toml = "") {
  const file = installation.writeConfig(role === "all" ? {} : { dataDir: tempDir() });
  appendFileSync(file, `\n${toml}`);
  return serve(["--config", file, "--role", role], installation.env);
}

describeInBothModes("kill -9 during a write", (mode) => {
  it("runs neither an approved nor an allowed one twice, and says that the outcome is unknown", async () => {
    const tool = restartTool({ after: "sleep 20" });
    const allowWeb = '[policies.web]\ndecision = "allow"\ntools = ["restart"]\nargs = { name = "web" }';
    const installation = await install({ mode, script: restarter, toml: tool.toml + allowWeb });
    let server = await startRole(installation, "all");
    const users = usersOf(installation, () => server.url);
    const id = idIn(await users.ask("restart api"));
    await users.say(`/approve ${id}`);
    const resumed = await users.say("restart web", { chat: "dev" });
    await expect.poll(() => tool.runs().sort()).toEqual(["api", "web"]);

    await server.kill();
    server = await startRole(installation, "all");
    for (const where of ["ops", "dev"]) {
      await users.heard(({ chat, kind, text }) => chat === where && kind === "notice" && text.includes("is unknown"));
    }
    expect((await users.replyTo(resumed)).text).toContain("is unknown");
    expect((await users.ask(`/approve ${id}`)).text).toContain("changed nothing");
    expect(tool.runs().sort()).toEqual(["api", "web"]);
  });
});

describeWith(["postgres", "redis"], "run_on", () => {
  it("runs a tool only on the labelled worker, where /stop reaches it, and says when there is none", async () => {
    const tool = restartTool({ keys: 'run_on = "db"', after: 'echo "by $PPID."' });
    const probe = restartTool({
      keys: 'run_on = "db"\neffect = "read"',
      after: '[ "$1" = slow ] && exec sleep 25; echo "by $PPID."',
    });
    const toml = tool.toml + probe.toml.replace("tools.restart", "tools.probe");
    const installation = await install({ mode: cluster, script: restarter, toml });
    const [gateway] = await Promise.all([startRole(installation, "gateway"), startRole(installation, "worker")]);
    const users = usersOf(installation, () => gateway.url);
    expect((await users.ask("/run probe")).text).toContain("No worker labelled db");
    const id = idIn(await users.ask("restart api"));

    // With its one place taken by a slow call, it leaves every later /run to the other worker, which must hand it over.
    const labelled = await startRole(installation, "worker", '[worker]\nlabels = ["db"]\nconcurrency = 1');
    const byLabelled = `by ${labelled.child.pid}.`;
    const slow = await users.say("/run probe name=slow", { chat: "dev" });
    await expect.poll(probe.runs).toEqual(["slow"]);
    expect((await users.ask("/run probe")).text).toContain(byLabelled);
    await users.say("/stop", { chat: "dev" });
    expect((await users.replyTo(slow)).text).toContain("stopped");

    await users.say(`/approve ${id}`);
    await users.heard(({ text }) => text.includes("restart") && text.includes(byLabelled));
    expect(tool.runs()).toEqual(["api"]);
  });
});
