import { once } from "node:events";
import { createServer } from "node:net";
import { describe, expect, it, onTestFinished } from "vitest";
import { runProcess } from "./process.ts";

const run = (script, request = {}) =>
  runProcess({
    argv: [process.execPath, "-e", script],
    env: {},
    maxOutputBytes: 100,
    signal: new AbortController().signal,
    ...request,
  });

describe("runProcess", { timeout: 30_000 }, () => {
  it("passes input on, and returns the output with the exit code", async () => {
    const result = await run("process.stdin.pipe(process.stdout); process.exitCode = 3", { stdin: "值班" });
    expect(result).toMatchObject({ exitCode: 3, stdout: { text: "值班", omittedBytes: 0 } });
  });

  it("survives a program that ignores its input", async () => {
    expect((await run("", { stdin: "x".repeat(2 ** 22) })).exitCode).toBe(0);
  });

  it("keeps the start of stdout and the end of stderr, in whole characters", async () => {
    const script = `const text = "始" + "中".repeat(99998) + "终"; process.stdout.write(text); process.stderr.write(text)`;
    const { stdout, stderr } = await run(script, { maxOutputBytes: 8 });
    expect(stdout).toEqual({ text: "始中", omittedBytes: 299_994 });
    expect(stderr).toEqual({ text: "中终", omittedBytes: 299_994 });
  });

  it("kills the program's children too on abort", async () => {
    const server = createServer().listen(0, "127.0.0.1");
    onTestFinished(() => void server.close());
    await once(server, "listening");
    const grandchild = `require("net").connect(${server.address().port}, "127.0.0.1")`;
    const stop = new AbortController();
    const running = run(`child_process.spawn(process.execPath, ["-e", '${grandchild}'])`, { signal: stop.signal });
    const [socket] = await once(server, "connection");
    const died = once(socket.resume(), "close");
    stop.abort(new Error("stopped"));
    await expect(running).rejects.toThrow("stopped");
    await died;
  });

  it("returns when the program exits, and leaves a daemon that it started alive", async () => {
    const { stdout } = await run("", { argv: ["/bin/sh", "-c", "/bin/sleep 60 & echo $!"] });
    expect(stdout.text).toMatch(/^\d+\n$/);
    expect(process.kill(Number(stdout.text))).toBe(true);
  });

  it("starts nothing once aborted", async () => {
    await expect(run("", { signal: AbortSignal.abort(new Error("too late")) })).rejects.toThrow("too late");
  });

  it("tells a missing program from a missing folder", async () => {
    await expect(run("", { argv: ["/no/such/program"] })).rejects.toThrow("program /no/such/program was not found");
    await expect(run("", { cwd: "/no/such/folder" })).rejects.toThrow("folder /no/such/folder does not exist");
  });
});
