import { readFile } from "node:fs/promises";
import { runProcess } from "../../../core/util/process.ts";

/** How long CPU use is watched for. */
export const SAMPLE_MS = 500;

/** The number on the line that starts with `key`, as the kernel's tables and vm_stat print them. */
export function numberAfter(table: string, key: string): number | undefined {
  const digits = new RegExp(`^${key}:?\\s+(\\d+)`, "m").exec(table)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** Empty for a file that is not there: processes exit, and cgroup layouts differ. */
export const readIfPresent = (path: string): Promise<string> => readFile(path, "utf8").catch(() => "");

export async function outputOf(argv: string[], signal: AbortSignal): Promise<string> {
  const env = { PATH: "/usr/bin:/bin:/usr/sbin:/sbin", LC_ALL: "C" };
  const { exitCode, stdout, stderr } = await runProcess({ argv, env, maxOutputBytes: 2 ** 22, signal });
  if (exitCode !== 0) throw new Error(`${argv[0]} failed: ${stderr.text.trim()}`);
  return stdout.text;
}
