import { defineFeature } from "../../../core/features/feature.ts";
import type { Finding } from "../../../core/features/finding.ts";
import type { Runtime } from "../../../core/runtime/runtime.ts";
import type { Tool } from "../../../core/tools/tool.ts";
import type { ToolContribution } from "../../toolbox/contribution.ts";
import { probeBubblewrap } from "./bubblewrap.ts";
import { codeTools } from "./code-tools.ts";
import { type SandboxConfig, sandboxSections } from "./config.ts";
import { fileTools } from "./file-tools.ts";

export const sandboxFeature = defineFeature({
  config: sandboxSections,
  probe: { subject: "sandbox", run: examineSandbox },
  open,
});

/** The file tools, and `shell` and `run_code` where bubblewrap works. That is tried once, when tools are first listed. */
function open(
  { db, log }: Runtime,
  { sandbox: limits, server }: SandboxConfig,
  { configFiles }: { configFiles: string[] },
): ToolContribution {
  const files = fileTools(db, limits);
  async function discover(): Promise<Tool[]> {
    const bubblewrap = await probeBubblewrap(limits, [server.data_dir, ...configFiles]);
    if (!("problem" in bubblewrap)) return [...files, ...codeTools(db, limits, bubblewrap)];
    log.info({ reason: bubblewrap.problem }, "shell and run_code are not offered");
    return files;
  }
  let tools: Promise<Tool[]> | undefined;
  return {
    toolsFor() {
      tools ??= discover();
      return tools;
    },
    toolNames: [...files.map(({ name }) => name), "shell", "run_code"],
  };
}

/** The sandbox is optional, so its absence is advice and never a failure. */
export async function examineSandbox({ sandbox, server }: SandboxConfig): Promise<Finding[]> {
  const found = await probeBubblewrap(sandbox, [server.data_dir]);
  if ("problem" in found) {
    return [
      { subject: "sandbox", result: "unchecked", detail: `shell and run_code are not offered: ${found.problem}` },
    ];
  }
  const lines = [
    `shell and run_code work, with JavaScript ${found.python ? "and Python" : "only; install python3 for Python"}`,
    ...(found.runsAsRoot ? ["max_processes does not hold for root. Run Dutyroom as another user."] : []),
  ];
  return [{ subject: "sandbox", result: "ok", detail: lines.join("\n") }];
}
