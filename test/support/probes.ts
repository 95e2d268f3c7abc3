import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { tempDir } from "./cleanup.ts";

/** Operator's tools that run shell scripts in one folder, where `log` shows what they did. */
export function probes() {
  const folder = tempDir();
  const log = join(folder, "log");
  return {
    tool: (name: string, script: string, effect = "read") =>
      `[tools.${name}]\ndescription = "x"\neffect = "${effect}"\ncwd = '${folder}'\ncommand = ["sh", "-c", '${script}']\n`,
    log: () => (existsSync(log) ? readFileSync(log, "utf8").split("\n").slice(0, -1) : []),
  };
}

/** Waits for content, since `>>` makes the file before it writes. */
export const awaitLog = "until [ -s log ]; do sleep 0.02; done";

export const calling = (...names: string[]) => ({ toolCalls: names.map((name) => ({ name, args: {} })) });
