import { once } from "node:events";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { probeBubblewrap } from "../../../agents/tools/sandbox/bubblewrap.ts";
import { sandboxSections } from "../../../agents/tools/sandbox/config.ts";
import { examineSandbox } from "../../../agents/tools/sandbox/feature.ts";
import { programPaths } from "../../../agents/tools/sandbox/mounts.ts";
import { tempDir } from "../../support/cleanup.ts";
import { startDutyroom } from "../../support/dutyroom.ts";
import { passwordAcross } from "../../support/secrets.ts";
import { describeWith } from "../../support/servers.ts";

const limits = sandboxSections.sandbox.parse({});

/** `call` has the model use one tool, and returns what the model is told. */
async function start(toml = "") {
  let next = {};
  const room = await startDutyroom({
    toml,
    script: ({ toolResults }) => (toolResults.length > 0 ? "done" : { toolCalls: [next] }),
  });
  async function call(name, args = {}, chat = "ops") {
    next = { name, args };
    await room.ask("go", { chat });
    return room.model.requests.at(-1).toolResults[0];
  }
  return { room, call, shell: (command) => call("shell", { command }) };
}

async function serve(page) {
  const paths = [];
  const server = createServer((request, response) => {
    paths.push(request.url);
    response.writeHead(request.url === "/" ? 200 : 404, { "content-type": "text/html" }).end(page);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { host: `127.0.0.1:${server.address().port}`, paths };
}

describe("the workspace", () => {
  it("keeps a session's files over a restart, and from other sessions", async () => {
    const { room, call } = await start();
    await call("write_file", { path: "./logs/api.log", content: "ok\nERROR 超时\nok\n" });
    await room.restart();
    expect(await call("edit_file", { path: "logs/api.log", old_text: "ok", new_text: "" })).toContain("more than once");
    await call("edit_file", { path: "logs/api.log", old_text: "超时", new_text: "$& late" });
    expect(await call("read_file", { path: "logs/api.log", max_lines: 2 })).toMatch(/ERROR \$& late\n.*from_line=3/);
    expect(await call("grep", { pattern: "^error", ignore_case: true })).toContain("logs/api.log:2: ERROR");
    expect(await call("glob", { pattern: "**/*.log" })).toContain("logs/api.log (20 bytes)");
    expect(await call("glob", { pattern: "*.log" })).toContain("Nothing found");
    expect(await call("read_file", { path: "logs/api.log" }, "other")).toContain("has no file");
  });

  it("masks a password in a matching line before it shortens the line", async () => {
    const { call } = await start();
    await call("write_file", { path: "app.log", content: passwordAcross(500).replace("@", "?") });
    await call("edit_file", { path: "app.log", old_text: "?", new_text: "@" });
    const found = await call("grep", { pattern: "postgres" });
    expect(found).toContain("postgres://app:");
    expect(found).not.toContain("hunter");
  });

  it("refuses paths that leave it and files that do not fit, and bounds what it reads", async () => {
    const { call } = await start("[sandbox]\nmax_files = 2\nmax_output_kb = 1");
    const write = (path, content = "x") => call("write_file", { path, content });
    expect(await write("a/../../b")).toContain("inside the workspace");
    expect(await call("read_file", { path: join(tempDir(), "b") })).toContain("inside the workspace");
    await write("a", `${"a".repeat(2000)}!`);
    expect(await write("a/b")).toContain("both a file and a folder");
    await write("b");
    expect(await write("c")).toContain("in 2 files");
    expect(await call("read_file", { path: "c" })).toContain("has no file");
    expect(await call("read_file", { path: "a" })).toContain("cut at 1 KB");
    expect(await call("grep", { pattern: "^(a+)+$" })).toContain("Nothing found");
    expect(await call("grep", { pattern: "(?i)^A+!$" })).toContain("a:1: aaa");
    expect(await call("grep", { pattern: "a(?=!)" })).toContain("no lookarounds");
  });

  it("offers no shell without bubblewrap, and doctor says what to install", async () => {
    const { room, call } = await start();
    const folder = tempDir();
    vi.stubEnv("PATH", folder);
    onTestFinished(() => void vi.unstubAllEnvs());
    await call("glob");
    const offered = room.model.requests[0].tools;
    expect(["glob", "shell", "run_code", "fetch_url"].filter((name) => offered.includes(name))).toEqual(["glob"]);

    const examine = async () => (await examineSandbox({ sandbox: limits, server: { data_dir: folder } }))[0];
    expect(await examine()).toMatchObject({ result: "unchecked", detail: expect.stringContaining("apt install") });
    writeFileSync(join(folder, "bwrap"), "#!/bin/sh\necho No permissions >&2; exit 1", { mode: 0o755 });
    expect((await examine()).detail).toMatch(/No permissions.*user namespaces/);
  });
});

describeWith(["bubblewrap"], "sandboxed code", () => {
  it("shares the workspace with the file tools, and leaves only regular files in it", async () => {
    const { call, shell } = await start();
    const outside = join(tempDir(), "outside");
    writeFileSync(outside, "private");
    await call("write_file", { path: "in/n", content: "21" });
    const code = 'import fs from "node:fs"; fs.writeFileSync("out", String(fs.readFileSync("in/n") * 2))';
    await call("run_code", { language: "javascript", code });
    const made = await shell(`rm -r in; echo 'cat out' > run; chmod +x run; ln -s ${outside} link; mkfifo pipe`);
    expect(made).toContain("so not: link, pipe");
    expect(await shell("./run; echo; ls; exit 3")).toContain("42\nout\nrun\nIt exited with code 3.");
    expect(await call("read_file", { path: "link" })).toContain("has no file");
  });

  it("has no network, environment, capabilities or host files", async () => {
    const site = await serve("hello");
    vi.stubEnv("SOME_SETTING", "from-the-host");
    onTestFinished(() => void vi.unstubAllEnvs());
    const { room, call, shell } = await start();
    const code = `http.get("http://${site.host}/").on("error", ({ code }) => console.log(code))`;
    expect(await call("run_code", { language: "javascript", code })).toContain("ECONNREFUSED");
    expect(site.paths).toEqual([]);

    const seen = await shell(`env; grep CapEff /proc/self/status; grep ' /proc ' /proc/mounts; ls ${room.dataDir}`);
    expect(seen).toMatch(/HOME=\/tmp.*CapEff:\s0+\n.*proc ro,.*No such file/s);
    expect(seen).not.toContain("from-the-host");
  });

  it("cannot see a data folder or a config that lies among the system's programs", async () => {
    const [system, elsewhere] = [tempDir(), tempDir()];
    mkdirSync(join(system, "data"));
    for (const name of ["data/key", "config.toml", "library"]) writeFileSync(join(system, name), `<${name}>`);
    symlinkSync(join(system, "data"), join(elsewhere, "link"));
    const hidden = [join(elsewhere, "link"), join(system, "config.toml")];
    const bubblewrap = await probeBubblewrap(limits, hidden, [...programPaths(), system]);
    const argv = ["sh", "-c", `cd ${system}; cat data/key config.toml library`];
    const { output } = await bubblewrap.execute(argv, [], AbortSignal.timeout(60_000));
    expect(output.text.match(/<.*?>/g)).toEqual(["<library>"]);
  });

  it("is stopped at the time limit, and keeps what it had done", async () => {
    const { call, shell } = await start('[sandbox]\ntimeout = "2s"');
    expect(await shell("echo begun | tee note; sleep 50 & sleep 50")).toMatch(/begun\n.*time limit of 2s/);
    expect(await call("read_file", { path: "note" })).toContain("begun");
  });

  it("is told which limit it met", async () => {
    const { call, shell } = await start(
      "[sandbox]\nmemory_mb = 256\nworkspace_mb = 1\nmax_files = 5\nmax_output_kb = 1",
    );
    expect(await call("run_code", { language: "javascript", code: "Buffer.alloc(3e8)" })).toContain("256 MB of memory");
    expect(await shell("seq 2000")).toMatch(/2000\n.*limited to 1 KB/);
    expect(await shell("head -c 2000000 /dev/zero > /tmp/big")).toContain("1 MB of disk");
    expect(await shell("truncate -s 2M sparse")).toContain("none of its changes were saved");
    expect(await shell("touch 1 2 3 4 5 6")).toContain("in 5 files");
    expect(await call("glob")).toContain("Nothing found");
  });

  it("may start only so many processes", async ({ skip }) => {
    skip((await probeBubblewrap(limits, [])).runsAsRoot, "the limit does not hold for root");
    const { shell } = await start("[sandbox]\nmax_processes = 16");
    expect(await shell("sh -c 'for n in $(seq 24); do sleep 9 & done'")).toContain("At most 16 processes");
  });

  it("runs Python", async ({ skip }) => {
    skip(!(await probeBubblewrap(limits, [])).python, "python3 is not installed");
    const { call } = await start();
    const code = "import statistics; print('中位数', statistics.median([1, 5, 9]))";
    expect(await call("run_code", { language: "python", code })).toContain("中位数 5");
  });
});

describe("fetch_url", () => {
  it("reads an allowed page as text, and no other host", async () => {
    const page = `<!doctype html><script>if (a<b) x()</script><h1>Disk &amp; &#x4e2d;</h1><!-- <p>no -->
      <ul><li>See <a href="/df">this</a></ul><pre>df\n  -h</pre>`;
    const [site, other] = [await serve(page), await serve("")];
    const { call } = await start(`[web]\nallowed_hosts = ["${site.host}"]`);
    const text = await call("fetch_url", { url: `http://${site.host}/` });
    expect(text).toContain("Disk & 中\n- See this (/df)\ndf\n  -h");
    expect(text).not.toContain("x()");
    expect(await call("fetch_url", { url: `http://${site.host}/gone` })).toContain("answered 404");
    expect(await call("fetch_url", { url: `http://${other.host}/` })).toContain("not among the allowed hosts");
    expect(other.paths).toEqual([]);
  });

  it("shows no part of a password that a limit cuts through", async () => {
    const [long, refusing] = [await serve(passwordAcross(1024)), await serve(passwordAcross(500))];
    const { call } = await start(`[web]\nallowed_hosts = ["${long.host}", "${refusing.host}"]\nmax_kb = 1`);
    const page = await call("fetch_url", { url: `http://${long.host}/` });
    expect(page).toMatch(/x{964} postgres:..app:\[redacted\]@db/);
    const refusal = await call("fetch_url", { url: `http://${refusing.host}/gone` });
    expect(page + refusal).not.toContain("hunter");
    expect(refusal).toContain("postgres://app:[redacted]@db");
  });
});
