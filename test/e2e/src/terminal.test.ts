import { spawn } from "node:child_process";
import { once } from "node:events";
import { stripVTControlCharacters } from "node:util";
import { expect, it } from "vitest";
import { fromPackageRoot } from "../../../core/db/package-root.ts";
import { conversationAt } from "../../../src/cli/conversation.ts";
import { Client } from "../../../src/client/client.ts";
import { leaveCard } from "../../../src/client/local-server.ts";
import { Turn, type Viewer } from "../../../src/turn/turn.ts";
import { alert, alertSourceToml, fire } from "../../support/alerts.ts";
import { idIn, restarter, restartTool } from "../../support/approvals.ts";
import { tempDir, tidyAfterTest } from "../../support/cleanup.ts";
import { coder } from "../../support/coder.ts";
import { ADMIN_TOKEN, type Dutyroom, startDutyroom } from "../../support/dutyroom.ts";
import { runProgram } from "../../support/program.ts";
import { echo } from "../../support/scripts.ts";

const [CTRL_C, CTRL_D, UP] = ["\x03", "\x04", "\x1b[A"];

const envOf = (room: Dutyroom) => ({ DUTYROOM_URL: room.app.url ?? "", DUTYROOM_API_KEY: ADMIN_TOKEN });

/** The built program on a real terminal, which util-linux's `script` provides. */
function inTerminal(command: string, env: Record<string, string>) {
  const line = `exec '${process.execPath}' '${fromPackageRoot("dist/src/main.js")}' ${command}`;
  const child = spawn("script", ["-qec", line, "/dev/null"], {
    env: { PATH: process.env.PATH, TERM: "xterm", ...env },
  });
  tidyAfterTest(async () => void child.kill("SIGKILL"));
  let [raw, readTo] = ["", 0];
  child.stdout.setEncoding("utf8").on("data", (text) => {
    raw += text;
  });
  const shown = () => stripVTControlCharacters(raw);
  return {
    raw: () => raw,
    exited: once(child, "close").then(([code]) => code),
    /** Waits for each text in turn, after what was last waited for, and then types. */
    async after(texts: string[], keys = "") {
      for (const text of texts) {
        await expect.poll(() => shown().slice(readTo)).toContain(text);
        readTo = shown().indexOf(text, readTo) + text.length;
      }
      child.stdin.write(keys);
    },
  };
}

it.runIf(process.platform === "linux")("chats, approves, cancels, remembers and joins an incident", async () => {
  const tool = restartTool();
  const room = await startDutyroom({
    toml: alertSourceToml(["hook:ops"], "investigate = false") + tool.toml,
    script(asked) {
      if (echo(asked) === "wait") return { text: "Looking **hard** now", cut: "stall" };
      const isChange = /^restart|Do not make the call again/.test(echo(asked));
      return isChange ? restarter(asked) : `You said **${echo(asked)}**\x1b]0;title\x07`;
    },
  });
  const env = { ...envOf(room), HOME: tempDir() };
  const chat = inTerminal("chat", env);
  await chat.after(["> "], "restart api\r");
  await chat.after(['"name": "api"', "[y/N]"], "y\r");
  await chat.after(["✓ restart", "restarted api", "All is well now", "> "], "restart db\r");
  await chat.after(["[y/N]"], CTRL_C);
  await chat.after(["✗ restart", "> "], "wait\r");
  await chat.after(["Looking hard"], CTRL_C);
  await chat.after(["Stopped before I had an answer.", "> "], "hello\r");
  await chat.after(["You said hello", "> "], CTRL_D);
  expect([await chat.exited, tool.runs(), (await room.api("/api/approvals")).items]).toEqual([0, ["api"], []]);
  expect(chat.raw()).toContain("\x1b[1mhello");
  expect(chat.raw()).not.toContain("\x1b]");

  await fire(room, alert("DiskFull"));
  await room.heard(({ kind }) => kind === "alert");
  const joined = inTerminal("chat --incident 1", { ...env, NO_COLOR: "1" });
  await joined.after(["You are in #1", "#1> "], `${UP}\r`);
  await joined.after(["You said **hello**", "#1> "]);
  await room.heard(({ kind, text }) => kind === "relay" && text.includes("You said"));
  await room.say("#1 any news");
  await joined.after(["alice:** ", "any news", "#1> "], "/exit\r");
  expect(await joined.exited).toBe(0);
  expect(joined.raw().replaceAll("\x1b", "§")).not.toMatch(/§\[\d+m/);
});

it("asks about piped input, and leaves a script's approvals open", async () => {
  const tool = restartTool();
  const room = await startDutyroom({
    toml: tool.toml,
    script: (asked) => (/restart/.test(asked.lastUserText) ? restarter(asked) : "It is **full**\x1b[2J\x9b"),
  });
  const env = envOf(room);
  const log = `${"GET /cart 200\n".repeat(100_000)}no space left on device\n`;
  const [why, proposed, binary, lost] = await Promise.all([
    runProgram(["ask", "why?"], env, log),
    runProgram(["ask", "restart api", "--json"], env),
    runProgram(["ask", "why?"], env, "\0\x01\x02".repeat(50)),
    runProgram(["ask", "why?"], { ...env, DUTYROOM_URL: new URL(env.DUTYROOM_URL).host }),
  ]);
  expect(why).toEqual({ code: 0, stdout: "It is **full**\n", stderr: "" });
  expect(JSON.stringify(room.model.requests.map(({ lastUserText }) => lastUserText))).toContain("no space left");
  expect(binary).toMatchObject({ code: 2, stderr: expect.stringContaining("neither text nor an image") });
  expect(lost).toMatchObject({ code: 2, stderr: expect.stringContaining("must be a whole address") });

  const reply = JSON.parse(proposed.stdout);
  expect(reply).toMatchObject({ tools: [{ tool: "restart", status: "waiting" }], approvals: [{ id: idIn(reply) }] });
  expect(tool.runs()).toEqual([]);
  const approved = await runProgram(["ask", `/approve ${idIn(reply)}`], env);
  expect([approved.stdout, tool.runs()]).toEqual([expect.stringMatching(/^restarted api.*All is well now/s), ["api"]]);
});

it("asks no viewer to approve, never calls an open request withdrawn, and outlives a restart", async () => {
  const toml = alertSourceToml(["hook:ops"], "investigate = false") + restartTool().toml;
  const room = await startDutyroom({ toml, script: restarter });
  const pending = async () => (await room.api("/api/approvals")).items;
  /** Ctrl-C comes as soon as the turn asks, or says that it waits. */
  async function interrupted(client: Client, text: string) {
    const cancelled = new AbortController();
    const seen = { text: "", wasAsked: false, status: "" };
    const viewer: Viewer = {
      text(delta) {
        seen.text += delta;
        if (seen.text.includes("waits for an operator")) cancelled.abort();
      },
      call: ({ status }) => Object.assign(seen, { status }),
      async decide() {
        seen.wasAsked = true;
        cancelled.abort();
        return undefined;
      },
    };
    await new Turn(conversationAt(client, { session: "terminal" }), viewer, cancelled.signal).take({ text });
    return seen;
  }
  const { key } = await room.api("/api/keys", { name: "viewer", role: "viewer" });
  const viewed = await interrupted(new Client({ url: room.app.url ?? "", key }), "restart api");
  expect(viewed.wasAsked).toBe(false);

  const dataDir = tempDir();
  const card = () => ({ url: room.app.url ?? "", key: room.app.keys.localKey });
  const local = new Client(card(), dataDir);
  await room.restart();
  await leaveCard(dataDir, card());
  await fire(room, alert("DiskFull"));
  await room.heard(({ kind }) => kind === "alert");
  expect(await interrupted(local, "#1 restart db")).toMatchObject({ wasAsked: true, status: "waiting" });
  expect(await pending()).toContainEqual(expect.objectContaining({ args: { name: "db" } }));
});

it("puts the requests of a team's members to the asker, even one that holds up the reply", async () => {
  const [agent, tool] = [coder(), restartTool()];
  const room = await startDutyroom({
    toml: `${agent.toml}${tool.toml}[agents.sre]\nmembers = ["coder", "fixer"]\n[agents.fixer]`,
    script(asked) {
      const member = /ask the (\w+)$/.exec(asked.lastUserText)?.[1];
      if (asked.lastUserText.includes("reports follow")) return asked.lastUserText;
      if (!member) return restarter({ ...asked, lastUserText: `${asked.lastUserText} web` });
      return {
        toolCalls: [{ name: "delegate", args: { tasks: [{ name: member, member, brief: "Prepare the fix" }] } }],
      };
    },
  });
  const client = new Client({ url: room.app.url, key: ADMIN_TOKEN });
  const asked: string[] = [];
  const viewer: Viewer = { text() {}, call() {}, decide: async ({ tool }) => asked.push(tool) && "approve" };
  const take = (text: string) =>
    new Turn(conversationAt(client, { session: "terminal" }), viewer, new AbortController().signal).take({ text });

  expect((await take("ask the coder")).text).toContain("The fix is ready.");
  expect((await room.ask("/status")).text).toContain("Agent coder: external");
  await take("ask the fixer");
  expect([asked, agent.answers(), tool.runs()]).toEqual([["coder_edit", "restart"], ["allow_once"], ["web"]]);
});
