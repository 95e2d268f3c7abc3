import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { tempDir } from "./cleanup.ts";

/** A write tool, `restart`, that adds a line to a file each time it runs, and then runs the shell text `after`. */
export function restartTool({ keys = "", after = "echo restarted $1" } = {}) {
  const file = join(tempDir(), "runs");
  const command = ["sh", "-c", `echo "$1" >> '${file}'; ${after}`, "sh", "{name}"];
  return {
    toml: `[tools.restart]
description = "Restart a service"
command = ${JSON.stringify(command)}
parameters = { name = { default = "db" }, copies = { type = "integer", required = false } }
${keys}
`,
    runs: () => (existsSync(file) ? readFileSync(file, "utf8").trimEnd().split("\n") : []),
  };
}

/** Proposes to restart the question's last word, and repeats what it is told. */
export function restarter({ lastUserText, toolResults }) {
  if (lastUserText.includes("Do not make the call again")) return "All is well now";
  if (toolResults.length > 0) return toolResults.join("\n");
  return { toolCalls: [{ name: "restart", args: { name: lastUserText.split(" ").at(-1) } }] };
}

export const idIn = ({ text }: { text: string }) => /\/approve ([a-z\d-]+)/.exec(text)?.[1] ?? `no id in ${text}`;
