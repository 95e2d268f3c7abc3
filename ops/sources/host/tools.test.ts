import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, rm, statfs, writeFile } from "node:fs/promises";
import { cpus, hostname, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { describeDisks, linuxMounts, macMounts, spaceOf } from "./disk.ts";
import { describeMemory, linuxMemory, macMemory } from "./memory.ts";
import { macProcesses } from "./processes.ts";
import { hostTools } from "./tools.ts";

const GIB = 2 ** 30;

function run(name, args = {}) {
  const tool = hostTools.find((tool) => tool.name === name);
  return tool.run(tool.parameters.parse(args), { signal: new AbortController().signal });
}

describe("on this host", { timeout: 30_000 }, () => {
  it.each([
    ["host_cpu", `^CPU on ${hostname()}: \\d+% busy, load [\\d.]+ on ${cpus().length} core`],
    ["host_memory", `^Memory on ${hostname()}: \\d+% used, [\\d.]+ .iB available of`],
    ["host_disk", `^Disk on ${hostname()}: /.* is \\d+% full`],
    ["host_processes", `^Processes on ${hostname()}: top \\d of \\d+ by CPU\n.* \\(pid \\d+\\)`],
  ])("%s needs no arguments and leads with its verdict", async (name, verdict) => {
    expect((await run(name)).evidence.text).toMatch(new RegExp(verdict));
  });

  it.each(["cpu", "memory"])("finds a process by its %s and keeps its arguments private", async (by) => {
    const hog = `process.title = "hog --key=hush"; globalThis.kept = Buffer.alloc(1e8, 1); console.log(); for (;;);`;
    const child = spawn(process.execPath, ["-e", hog]);
    onTestFinished(() => void child.kill("SIGKILL"));
    await once(child.stdout, "data");
    const { text } = (await run("host_processes", { by, limit: 50 })).evidence;
    expect(text).toMatch(new RegExp(`\\(pid ${child.pid}\\): [1-9]\\d*% of a core, \\d{3} MiB`));
    expect(text).not.toContain("hush");
  });

  it("says which systems it supports when run on another", async () => {
    const platform = vi.spyOn(process, "platform", "get").mockReturnValue("win32");
    const outcome = run("host_cpu");
    platform.mockRestore();
    expect(await outcome).toMatchObject({ status: "failed", reason: expect.stringContaining("Linux or macOS") });
  });
});

describe("memory", () => {
  async function memoryWith(files) {
    const root = await mkdtemp(join(tmpdir(), "host-"));
    onTestFinished(() => rm(root, { recursive: true }));
    const meminfo =
      "MemTotal: 8388608 kB\nMemFree: 9 kB\nMemAvailable: 6291456 kB\nSwapTotal: 2048 kB\nSwapFree: 512 kB";
    for (const [path, content] of Object.entries({ "proc/meminfo": meminfo, ...files })) {
      await mkdir(dirname(join(root, path)), { recursive: true });
      await writeFile(join(root, path), `${content}\n`);
    }
    return describeMemory(await linuxMemory(root));
  }

  it("counts cache as available, and shows swap", async () => {
    expect(await memoryWith({ "sys/fs/cgroup/memory.max": "max" })).toBe(
      `Memory on ${hostname()}: 25% used, 6 GiB available of 8 GiB\nSwap: 1.5 MiB used of 2 MiB`,
    );
  });

  it.each([
    {
      "proc/self/cgroup": "0::/pod/app",
      "sys/fs/cgroup/pod/app/memory.max": "max",
      "sys/fs/cgroup/pod/memory.max": GIB,
      "sys/fs/cgroup/pod/memory.current": GIB,
      "sys/fs/cgroup/pod/memory.stat": `inactive_file ${GIB / 4}`,
    },
    {
      "proc/self/cgroup": "4:memory:/docker/abc",
      "sys/fs/cgroup/memory/memory.limit_in_bytes": GIB,
      "sys/fs/cgroup/memory/memory.usage_in_bytes": GIB,
      "sys/fs/cgroup/memory/memory.stat": `inactive_file 0\ntotal_inactive_file ${GIB / 4}`,
    },
  ])("leads with the container's limit (%#)", async (files) => {
    expect(await memoryWith(files)).toContain(
      "75% used, 256 MiB available of 1 GiB (container limit)\nWhole host: 25%",
    );
  });
});

describe("disks", () => {
  const space = { bsize: GIB, blocks: 105, bfree: 55, bavail: 50, files: 100, ffree: 90 };

  it("ranks by space or inodes, and names a hung mount without waiting for it", async () => {
    const spaces = { "/": space, "/mail": { ...space, ffree: 0 }, "/nfs": new Promise(() => {}) };
    const mounts = Object.keys(spaces).map((path) => ({ path }));
    const { text, partial } = await describeDisks(mounts, async ({ path }) => spaces[path], AbortSignal.timeout(20));
    expect(text).toContain(": /mail is 50% full, 50 GiB free of 100 GiB, inodes 100% used\n/ is 50% full");
    expect(partial).toBe("/nfs did not answer and may be hung");
  });

  it("measures a network mount as it would a local one", { timeout: 30_000 }, async () => {
    const remote = await spaceOf({ path: tmpdir(), type: "nfs4" }, new AbortController().signal);
    expect(remote.blocks).toBe((await statfs(tmpdir())).blocks);
  });

  it("lists each real filesystem once", () => {
    const table = [
      "overlay / overlay rw 0 0",
      "proc /proc proc rw 0 0",
      "/dev/sda1 /etc/hosts ext4 rw 0 0",
      "/dev/sdb /my\\040data/again xfs rw 0 0",
      "/dev/sdb /my\\040data xfs rw 0 0",
      "/dev/loop0 /snap/core squashfs ro 0 0",
      "nas:/share /mnt/shared nfs4 rw 0 0",
    ];
    expect(linuxMounts(table.join("\n")).map(({ path }) => path)).toEqual(["/", "/my data", "/mnt/shared"]);
  });
});

it("reads the output of macOS's programs", () => {
  const vmStat =
    "Mach Virtual Memory Statistics: (page size of 16384 bytes)\nPages free:  65536.\nPages inactive: 65536.";
  expect(describeMemory(macMemory(vmStat, "vm.swapusage: total = 2048.00M  used = 512.00M", 8 * GIB))).toContain(
    "75% used, 2 GiB available of 8 GiB\nSwap: 512 MiB used of 2 GiB",
  );
  const mount = "devfs on /dev (devfs, local)\n/dev/disk3s5 on /System/Volumes/Data (apfs, local, journaled)";
  expect(macMounts(mount)).toEqual([{ device: "/dev/disk3s5", path: "/System/Volumes/Data", type: "apfs" }]);
  expect(macProcesses("  412  12.5   2048 WindowServer    \n")).toEqual([
    { pid: 412, name: "WindowServer", cpuPercent: 12.5, memoryBytes: 2 ** 21 },
  ]);
});
