import { readdir } from "node:fs/promises";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { Evidence } from "../../../core/tools/tool.ts";
import { showBytes } from "../../analysis/amounts.ts";
import { numberAfter, outputOf, readIfPresent, SAMPLE_MS } from "./readings.ts";

/** Linux reports CPU time in hundredths of a second, whatever the kernel's own tick. */
const TICK_MS = 10;

interface Running {
  pid: number;
  name: string;
  /** Of one core. */
  cpuPercent: number;
  memoryBytes: number;
}

export async function readProcesses(by: "cpu" | "memory", limit: number, signal: AbortSignal): Promise<Evidence> {
  const running =
    process.platform === "linux"
      ? await linuxProcesses(signal)
      : macProcesses(await outputOf(["ps", "-A", "-o", "pid=,pcpu=,rss=,ucomm="], signal));
  if (running.length === 0) throw new Error("no process is visible; check that /proc is mounted");

  running.sort((a, b) => (by === "cpu" ? b.cpuPercent - a.cpuPercent : 0) || b.memoryBytes - a.memoryBytes);
  const lines = running.slice(0, limit).map(({ pid, name, cpuPercent, memoryBytes }) => {
    // npm and others rename themselves to their command line, so only the first word is safe to show.
    const [program] = name.split(/\s/);
    return `${program} (pid ${pid}): ${Math.round(cpuPercent)}% of a core, ${showBytes(memoryBytes)}`;
  });
  const measure = by === "cpu" ? "CPU" : "memory";
  return {
    text: [`Processes on ${hostname()}: top ${lines.length} of ${running.length} by ${measure}`, ...lines].join("\n"),
    query: `processes by current ${measure} use`,
  };
}

/** ps would give each process's average since it started, which hides one that has just begun to spin. */
async function linuxProcesses(signal: AbortSignal): Promise<Running[]> {
  const pids = (await readdir("/proc")).filter((entry) => /^\d+$/.test(entry)).map(Number);
  const before = [];
  for (const pid of pids) before.push(await cpuTimeOf(pid));
  await sleep(SAMPLE_MS, undefined, { signal });

  const running: Running[] = [];
  for (const start of before) {
    const end = start && (await cpuTimeOf(start.pid));
    if (!start || !end) continue;
    const residentKib = numberAfter(await readIfPresent(`/proc/${end.pid}/status`), "VmRSS") ?? 0;
    const cpuPercent = (100 * Math.max(0, end.cpuMs - start.cpuMs)) / (end.atMs - start.atMs);
    running.push({ pid: end.pid, name: end.name, cpuPercent, memoryBytes: residentKib * 1024 });
  }
  return running;
}

async function cpuTimeOf(pid: number) {
  const stat = linuxStat(await readIfPresent(`/proc/${pid}/stat`));
  return stat && { pid, ...stat, atMs: performance.now() };
}

export function linuxStat(line: string): { name: string; cpuMs: number } | undefined {
  // The name may itself hold spaces and brackets.
  const [, name, rest] = /^\d+ \((.*)\) (.*)$/s.exec(line) ?? [];
  if (name === undefined || rest === undefined) return undefined;
  const [userTicks, systemTicks] = rest.split(" ").slice(11, 13);
  return { name, cpuMs: (Number(userTicks) + Number(systemTicks)) * TICK_MS };
}

export function macProcesses(table: string): Running[] {
  return [...table.matchAll(/^ *(\d+) +([\d.]+) +(\d+) +(.+?) *$/gm)].map(([, pid, cpu, residentKib, name = ""]) => ({
    pid: Number(pid),
    name,
    cpuPercent: Number(cpu),
    memoryBytes: Number(residentKib) * 1024,
  }));
}
