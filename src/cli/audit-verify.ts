import type { Verdict } from "../../core/audit/verify.ts";
import { printable } from "../terminal.ts";
import type { Flags } from "./flags.ts";
import { withClient } from "./with-client.ts";

function inWords({ verified, problem, warnings }: Verdict): string {
  const finding = problem ? `✗ ${problem.message}` : `✓ The audit log is intact. Entries checked: ${verified}.`;
  return printable([finding, ...warnings.map((warning) => `! ${warning}`)].join("\n"));
}

export async function run({ config, json }: Flags): Promise<void> {
  await withClient(config, async (client) => {
    const verdict = await client.json<Verdict>("/api/audit/verify");
    console.log(json ? JSON.stringify(verdict) : inWords(verdict));
    if (!verdict.ok) process.exitCode = 1;
  });
}
