import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fromPackageRoot } from "../../core/db/package-root.ts";
import { tempDir } from "./cleanup.ts";

interface Entry {
  pid: number;
  prompt?: string;
  answer?: string;
  mode?: string;
  cancelled?: true;
}

const PROGRAM = `command = ${JSON.stringify([process.execPath, fromPackageRoot("test/support/acp-agent.js")])}`;

/** An external agent, `coder`, and what it has noted. `keys` join its own table, and `acp` the table under that. */
export function coder({ keys = "", acp = "", reach = PROGRAM } = {}) {
  const folder = tempDir();
  const file = join(folder, "diary");
  const diary = (): Entry[] =>
    (existsSync(file) ? readFileSync(file, "utf8") : "")
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  return {
    toml: `[agents.coder]\n${keys}\n[agents.coder.acp]\n${reach}\ncwd = '${folder}'\n${acp}\n`,
    diary,
    prompts: () => diary().flatMap(({ prompt }) => prompt ?? []),
    answers: () => diary().flatMap(({ answer }) => answer ?? []),
    pids: () => [...new Set(diary().map(({ pid }) => pid))],
    /** Of the process that noted something last. */
    pid: () => diary().at(-1)?.pid ?? Number.NaN,
  };
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
