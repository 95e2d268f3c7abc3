import { readFile } from "node:fs/promises";
import { hostname, totalmem } from "node:os";
import { dirname, join } from "node:path";
import type { Evidence } from "../../../core/tools/tool.ts";
import { percent, showBytes } from "../../analysis/amounts.ts";
import { numberAfter, outputOf, readIfPresent } from "./readings.ts";

interface Usage {
  usedBytes: number;
  totalBytes: number;
}

interface Memory {
  host: Usage;
  swap: Usage;
  /** Present under a cgroup limit, which is what gets a container's processes killed. */
  container?: Usage;
}

export async function readMemory(signal: AbortSignal): Promise<Evidence> {
  if (process.platform === "linux") {
    return evidenceOf(await linuxMemory("/"), "/proc/meminfo and the cgroup's memory files");
  }
  const pages = await outputOf(["vm_stat"], signal);
  const swap = await outputOf(["sysctl", "vm.swapusage"], signal);
  return evidenceOf(macMemory(pages, swap, totalmem()), "vm_stat; sysctl vm.swapusage");
}

function evidenceOf(memory: Memory, query: string): Evidence {
  const { usedBytes, totalBytes } = memory.container ?? memory.host;
  const [resource, share] = [{ en: "memory", zh: "内存" }, percent(usedBytes, totalBytes) / 100];
  const usage = [{ place: hostname(), resource, kind: "memory" as const, share }];
  return { text: describeMemory(memory), query, reading: { usage } };
}

export function describeMemory({ host, swap, container }: Memory): string {
  const show = ({ usedBytes, totalBytes }: Usage) =>
    `${percent(usedBytes, totalBytes)}% used, ` +
    `${showBytes(Math.max(0, totalBytes - usedBytes))} available of ${showBytes(totalBytes)}`;
  return [
    `Memory on ${hostname()}: ${container ? `${show(container)} (container limit)` : show(host)}`,
    ...(container ? [`Whole host: ${show(host)}`] : []),
    swap.totalBytes > 0 ? `Swap: ${showBytes(swap.usedBytes)} used of ${showBytes(swap.totalBytes)}` : "No swap",
  ].join("\n");
}

/** `root` is the folder that holds proc and sys. */
export async function linuxMemory(root: string): Promise<Memory> {
  const meminfo = await readFile(join(root, "proc/meminfo"), "utf8");
  const usage = (totalKey: string, spareKey: string): Usage => {
    const [totalKib, spareKib] = [numberAfter(meminfo, totalKey), numberAfter(meminfo, spareKey)];
    if (totalKib === undefined || spareKib === undefined) throw new Error(`/proc/meminfo has no ${spareKey}`);
    return { totalBytes: totalKib * 1024, usedBytes: (totalKib - spareKib) * 1024 };
  };
  const host = usage("MemTotal", "MemAvailable");
  const [tightest] = (await cgroupLimits(root)).sort((a, b) => a.totalBytes - b.totalBytes);
  const container = tightest && tightest.totalBytes < host.totalBytes ? tightest : undefined;
  return { host, swap: usage("SwapTotal", "SwapFree"), container };
}

const CGROUP_VERSIONS = [
  { member: /^0::(\/.*)$/m, mount: "sys/fs/cgroup", limit: "max", used: "current", cache: "inactive_file" },
  {
    member: /^\d+:memory:(\/.*)$/m,
    mount: "sys/fs/cgroup/memory",
    limit: "limit_in_bytes",
    used: "usage_in_bytes",
    cache: "total_inactive_file",
  },
];

/** A limit may sit on any ancestor, and a container may see its own group at the top of the mount. */
async function cgroupLimits(root: string): Promise<Usage[]> {
  const membership = await readIfPresent(join(root, "proc/self/cgroup"));
  const limits: Usage[] = [];
  for (const { member, mount, limit, used, cache } of CGROUP_VERSIONS) {
    for (const group of withAncestors(member.exec(membership)?.[1] ?? "/")) {
      const read = (name: string) => readIfPresent(join(root, mount, group, `memory.${name}`));
      const totalBytes = Number(await read(limit));
      if (!totalBytes) continue;
      const reclaimableBytes = numberAfter(await read("stat"), cache) ?? 0;
      limits.push({ totalBytes, usedBytes: Math.max(0, Number(await read(used)) - reclaimableBytes) });
    }
  }
  return limits;
}

const withAncestors = (path: string): string[] => (path === "/" ? [path] : [path, ...withAncestors(dirname(path))]);

export function macMemory(vmStat: string, swapUsage: string, totalBytes: number): Memory {
  const pageBytes = Number(/page size of (\d+)/.exec(vmStat)?.[1]);
  if (!pageBytes) throw new Error("vm_stat printed no page size");
  const pages = (kind: string) => numberAfter(vmStat, `Pages ${kind}`) ?? 0;
  const availableBytes = (pages("free") + pages("inactive") + pages("speculative")) * pageBytes;
  const swapBytes = (key: string) => Number(new RegExp(`${key} = ([\\d.]+)M`).exec(swapUsage)?.[1] ?? 0) * 2 ** 20;
  return {
    host: { totalBytes, usedBytes: totalBytes - availableBytes },
    swap: { totalBytes: swapBytes("total"), usedBytes: swapBytes("used") },
  };
}
