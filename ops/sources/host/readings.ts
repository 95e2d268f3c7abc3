import { readFile } from "node:fs/promises";
import { runProcess } from "../../../core/util/process.ts";

/** How long CPU use is watched for. */
export const SAMPLE_MS = 500;

export const percent = (part: number, whole: number): number => (whole > 0 ? Math.round((100 * part) / whole) : 0);

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function showBytes(bytes: number): string {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  const amount = bytes / 1024 ** power;
  return `${Number(amount.toFixed(amount < 100 ? 1 : 0))} ${units[power]}`;
}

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
