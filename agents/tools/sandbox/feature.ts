import type { Tool } from "../../../core/tools/tool.ts";
import type { Parts } from "../../agents.ts";
import type { ToolSource } from "../../toolbox/call.ts";
import { probeBubblewrap } from "./bubblewrap.ts";
import { codeTools } from "./code-tools.ts";
import { fileTools } from "./file-tools.ts";

/** Also those that this machine cannot offer, since another worker may. */
export const sandboxToolNames = ({ runtime, config }: Parts): string[] => [
  ...fileTools(runtime.db, config.sandbox).map(({ name }) => name),
  "shell",
  "run_code",
];

/** The file tools, and `shell` and `run_code` where bubblewrap works. That is tried once, when tools are first listed. */
export function openSandbox({
  runtime: { db, log },
  config: { sandbox: limits },
  dataDir,
  configFiles,
}: Parts): ToolSource {
  async function discover(): Promise<Tool[]> {
    const bubblewrap = await probeBubblewrap(limits, [dataDir, ...configFiles]);
    if (!("problem" in bubblewrap)) return [...fileTools(db, limits), ...codeTools(db, limits, bubblewrap)];
    log.info({ reason: bubblewrap.problem }, "shell and run_code are not offered");
    return fileTools(db, limits);
  }
  let tools: Promise<Tool[]> | undefined;
  return () => {
    tools ??= discover();
    return tools;
  };
}
