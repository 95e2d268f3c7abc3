import { cpus, hostname, loadavg } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { Evidence } from "../../../core/tools/tool.ts";
import { counted, percent } from "../../analysis/amounts.ts";
import { SAMPLE_MS } from "./readings.ts";

export async function readCpu(signal: AbortSignal): Promise<Evidence> {
  const before = cpuTimes();
  if (before.cores === 0) throw new Error("the system reports no CPUs; check that /proc is mounted");
  await sleep(SAMPLE_MS, undefined, { signal });
  const after = cpuTimes();

  const busy = Math.min(100, percent(after.busyMs - before.busyMs, after.totalMs - before.totalMs));
  const [load1, load5, load15] = loadavg().map((load) => Number(load.toFixed(2)));
  return {
    text:
      `CPU on ${hostname()}: ${busy}% busy, load ${load1} on ${counted(after.cores, "core")}\n` +
      `Load was ${load5} over 5 minutes, ${load15} over 15`,
    query: `CPU time over ${SAMPLE_MS} ms, and load averages`,
    reading: { usage: [{ place: hostname(), resource: { en: "CPU", zh: "CPU" }, kind: "cpu", share: busy / 100 }] },
  };
}

function cpuTimes() {
  const cores = cpus();
  const busyMs = cores.reduce((sum, { times }) => sum + times.user + times.nice + times.sys + times.irq, 0);
  // Wall time rather than busy plus idle, because Node counts time spent waiting for a disk as neither.
  return { cores: cores.length, busyMs, totalMs: performance.now() * cores.length };
}
