import type { Finding } from "../../../core/features/finding.ts";
import { probeBubblewrap } from "./bubblewrap.ts";
import type { SandboxConfig } from "./config.ts";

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
