import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect } from "vitest";
import { fromPackageRoot } from "../../core/db/package-root.ts";
import { tempDir, tidyAfterTest } from "./cleanup.ts";

/** The built program as its own process, with an empty home and none of this machine's variables. */
export function launch(args: string[], env: Record<string, string> = {}, main = fromPackageRoot("dist/src/main.js")) {
  const home = env.HOME ?? tempDir();
  // Optimising the embedded database's WebAssembly takes longer than such a process lives.
  const child = spawn(process.execPath, ["--liftoff-only", main, ...args], {
    cwd: home,
    env: { PATH: process.env.PATH, HOME: home, ...env },
  });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      output[stream] += text;
    });
  }
  const exited = once(child, "close").then(([code]) => ({ code, ...output }));
  const kill = (signal: NodeJS.Signals = "SIGKILL") => {
    child.kill(signal);
    return exited;
  };
  tidyAfterTest(async () => void (await kill()));
  return { child, output, exited, kill };
}

export function runProgram(args: string[], env?: Record<string, string>, input = "") {
  const { child, exited } = launch(args, env);
  child.stdin.end(input);
  return exited;
}

export async function serve(args: string[], env?: Record<string, string>, main?: string) {
  const program = launch(["serve", ...args], env, main);
  await expect.poll(() => program.output.stderr, { timeout: 90_000 }).toContain('"msg":"Ready"');
  return { ...program, url: /serving on (\S+)/.exec(program.output.stdout)?.[1] };
}
