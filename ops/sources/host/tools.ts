import { hostname } from "node:os";
import { z } from "zod";
import { defineTool, type Evidence, failure, type Tool, type ToolArgs } from "../../../core/tools/tool.ts";
import { describeError } from "../../../core/util/errors.ts";
import { readCpu } from "./cpu.ts";
import { readDisk } from "./disk.ts";
import { readMemory } from "./memory.ts";
import { readProcesses } from "./processes.ts";

function hostTool<Args extends ToolArgs>(
  subject: string,
  description: string,
  parameters: z.ZodType<Args>,
  read: (signal: AbortSignal, args: Args) => Promise<Evidence>,
): Tool {
  return defineTool({
    name: `host_${subject.toLowerCase()}`,
    description: `${description} Reads only the host that Dutyroom runs on, as it is now.`,
    effect: "read",
    parameters,
    async run(args, { signal }) {
      const couldNot = `Could not read ${subject} on ${hostname()}`;
      if (process.platform !== "linux" && process.platform !== "darwin") {
        const reason = `${couldNot}: host readings need Linux or macOS, and this is ${process.platform}.`;
        return failure(reason, "Query this host's exporter through a Prometheus source.");
      }
      try {
        return { status: "ok", evidence: await read(signal, args) };
      } catch (error) {
        signal.throwIfAborted();
        return { status: "failed", reason: `${couldNot}: ${describeError(error)}` };
      }
    },
  });
}

const none = z.strictObject({});

const ranking = z.strictObject({
  by: z.enum(["cpu", "memory"]).default("cpu").describe("What to rank by"),
  limit: z.int().min(1).max(50).default(5).describe("How many to list"),
});

export const hostTools: Tool[] = [
  hostTool("CPU", "How busy the CPU is, with load averages and the core count.", none, readCpu),
  hostTool("memory", "Memory used and available, swap, and any container limit.", none, readMemory),
  hostTool("disk", "Space and inodes of each mounted filesystem, fullest first.", none, readDisk),
  hostTool("processes", "The processes using the most CPU or memory.", ranking, (signal, { by, limit }) =>
    readProcesses(by, limit, signal),
  ),
];
