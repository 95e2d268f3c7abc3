import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { fromPackageRoot } from "../../../core/db/package-root.ts";
import { tempDir } from "../../support/cleanup.ts";
import { startDutyroom } from "../../support/dutyroom.ts";
import { KEY_BODY, KEY_LINES, keyPartsIn } from "../../support/secrets.ts";
import { describeWith } from "../../support/servers.ts";
import { serveOnLoopback } from "../../support/tool-room.ts";

const COLOURED = "\u001b[36mpassword \u001b[0m=zebrazebra";
const QUOTED = `password="${"zebra ".repeat(40)}"`;
const KEY = KEY_LINES.join("\n");
const stamped = (lines) => lines.map((line) => `${new Date(Date.now() - 5000).toISOString()} ERROR ${line}`).join("\n");

function fileOf(text, name = "output") {
  const path = join(tempDir(), name);
  writeFileSync(path, `${text}\n`);
  return path;
}

const printing = (text, how = "") => JSON.stringify(["sh", "-c", `cat '${fileOf(text)}' ${how}`]);
const tool = (command) => `[tools.look]\ndescription = "Look"\neffect = "read"\ncommand = ${command}\n`;

/** Has the model make the call and repeat its result. Returns the answer, once no reader is found to have a secret. */
async function answerWithout(toml, name, args = {}, question = "look") {
  const room = await startDutyroom({
    toml,
    script: ({ toolResults }) => toolResults[0]?.slice(-3000) ?? { toolCalls: [{ name, args }] },
  });
  const { text } = await room.ask(question);
  await room.settle();
  const readers = {
    model: room.model.requests.map(({ raw }) => raw),
    chat: room.receiver.received,
    mirror: await room.mirror(),
    audit: await room.api("/api/audit"),
    log: room.logs,
  };
  for (const [reader, seen] of Object.entries(readers)) {
    expect(JSON.stringify(seen), reader).not.toContain("zebra");
    expect(keyPartsIn(JSON.stringify(seen)), reader).toEqual([]);
  }
  return text;
}

describe("a secret reaches neither model, chat, mirror nor audit log", () => {
  it.each([
    ["behind a colour", [COLOURED]],
    ["a key with a stamp on each line", KEY_LINES],
  ])("from a log: %s", async (_what, lines) => {
    const toml = `[sources.logs]\ntype = "log_files"\npaths = ['${fileOf(stamped(lines), "cart.log")}']`;
    expect(await answerWithout(toml, "log_search")).toContain("redacted");
  });

  it.each([
    ["behind a colour", printing(COLOURED)],
    ["a key on a failing tool's stderr", printing(KEY, ">&2; exit 1")],
    ["the middle of a stamped key", printing(stamped(KEY_BODY.slice(3, 9)))],
  ])("from an operator's tool: %s", async (_what, command) => {
    expect(await answerWithout(tool(command), "look")).toContain("redacted");
  });

  it("from output that the limit cuts through", async () => {
    const command = printing(`${`${"x".repeat(999)}\n`.repeat(16_000).slice(100)}${QUOTED}`);
    expect(await answerWithout(tool(command), "look")).toContain("bytes of output were left out");
  });

  it("from a hook whose complaint the limit cuts through", async () => {
    const complaint = `${QUOTED}\n${COLOURED}\n${"x".repeat(2 ** 20 - 150)}`;
    const hook = `[hooks.PreToolUse.gate]\ncommand = ${printing(complaint, ">&2; exit 2")}`;
    expect(await answerWithout(tool('["true"]') + hook, "look")).toContain("redacted");
  });

  it("from the last words of an external agent", async () => {
    const toml = `[agents.coder.acp]\ncwd = "."\ncommand = ${printing(KEY, ">&2; exit 7")}`;
    expect(await answerWithout(toml, "look", {}, "@coder hello")).toMatch(/exited with code 7.*redacted/);
  });

  it("from the last words of an MCP server", async () => {
    const [command, ...args] = JSON.parse(printing(`${KEY}\n${COLOURED}`, ">&2; exit 7"));
    const room = await startDutyroom({
      toml: `[mcp_servers.odd]\ncommand = "${command}"\nargs = ${JSON.stringify(args)}`,
    });
    await room.app.toolbox.toolsOf(room.app.roster.agents.get("sre"));
    await expect.poll(() => JSON.stringify(room.logs)).toContain("Its last output: [redacted]\\npassword =[redacted]");
    expect(keyPartsIn(JSON.stringify(room.logs))).toEqual([]);
  });

  it("from a page that the limit cuts through", async () => {
    const url = await serveOnLoopback((_request, response) =>
      response.end(`${COLOURED}\n${"x".repeat(930)} ${QUOTED}`),
    );
    const toml = `[web]\nallowed_hosts = ["${new URL(url).host}"]\nmax_kb = 1`;
    expect(await answerWithout(toml, "fetch_url", { url })).toMatch(/redacted.*x password=.*redacted/s);
  });

  it("from an API's answer that the limit cuts through", async () => {
    const body = `${"x".repeat(256 * 1024 - 100)} ${QUOTED}${"y".repeat(50_000)}`;
    const url = await serveOnLoopback((_request, response) => response.end(body));
    const toml = `[apis.deploys]\ndocument_file = '${fromPackageRoot("test/support/deploys-api.yaml")}'
      base_url = "${url}"\noperations = ["getService"]\nstartup_wait = "1m"`;
    expect(await answerWithout(toml, "deploys__getService", { name: "cart", "X-Key": "any" })).toContain("redacted");
  });
});

describeWith(["bubblewrap"], "a secret that sandboxed code makes", () => {
  const secret = "printf 'pass%s=\"' word; for n in $(seq 40); do printf 'ze%s ' bra; done; echo '\"'";

  it("is masked where the limit cuts through it", async () => {
    const command = `${secret}; printf %0900d 0`;
    expect(await answerWithout("[sandbox]\nmax_output_kb = 1", "shell", { command })).toContain("redacted");
  });

  it("cannot be guessed by searching or editing its file", async () => {
    const calls = [
      { name: "shell", args: { command: `(${secret}) > app.env` } },
      { name: "grep", args: { pattern: "zebr" } },
      { name: "edit_file", args: { path: "app.env", old_text: 'zebra "', new_text: "" } },
    ];
    const room = await startDutyroom({
      script: ({ toolResults: { length } }) => (length < calls.length ? { toolCalls: [calls[length]] } : "done"),
    });
    await room.ask("go");
    const [, searched, edited] = room.model.requests.at(-1).toolResults;
    expect(searched).toContain("Nothing found");
    expect(edited).toContain("is not in the file");
  });
});
