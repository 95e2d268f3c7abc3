import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { MARGIN_BYTES } from "../../../core/redact/cut.ts";
import { SECOND_MS } from "../../../core/util/clock.ts";
import { describeError } from "../../../core/util/errors.ts";
import { parseJson } from "../../../core/util/json.ts";
import { runProcess } from "../../../core/util/process.ts";
import { clip, type Excerpt, oneLine } from "../../../core/util/text.ts";
import { KB, MB, type SandboxLimits } from "./config.ts";
import { mountArguments, NODE_FOLDER, programPaths } from "./mounts.ts";
import { WORKSPACE_FOLDER } from "./paths.ts";
import { type Job, type Report, reportSchema, supervise } from "./supervisor.ts";
import type { WorkspaceFile } from "./workspace.ts";

interface Execution {
  /** stdout and stderr together; a long one keeps its end. */
  output: Excerpt;
  /** Absent when the sandbox did not start, or its supervisor died. */
  report?: Report;
}

export interface Bubblewrap {
  shell: string;
  python?: string;
  /** Linux does not hold root to a limit on processes. */
  runsAsRoot: boolean;
  execute(argv: string[], files: WorkspaceFile[], signal: AbortSignal): Promise<Execution>;
}

interface Setup {
  bwrap: string;
  limits: SandboxLimits;
  visible: string[];
  privatePaths: string[];
  userId?: number;
}

/** Beyond a command's own time: starting the sandbox and moving the files, on a busy machine. */
export const OVERHEAD_MS = 30 * SECOND_MS;

const NOBODY = 65_534;
const PAGE_BYTES = 4 * KB;
const PROGRAM_FOLDERS = ["/usr/local/bin", "/usr/bin", "/bin"];
const ISOLATION = "--unshare-all --unshare-user --disable-userns --die-with-parent --new-session --cap-drop ALL";
const ENVIRONMENT = {
  PATH: [NODE_FOLDER, ...PROGRAM_FOLDERS].join(":"),
  HOME: "/tmp",
  LANG: "C.UTF-8",
  PYTHONUNBUFFERED: "1",
  PYTHONDONTWRITEBYTECODE: "1",
  // After 22, Node maps 512 MB for compiled code as it starts, and the limit on memory would count all of it.
  ...(Number.parseInt(process.versions.node, 10) > 22 && { NODE_OPTIONS: "--jitless" }),
};

const findProgram = (name: string, folders = PROGRAM_FOLDERS): string | undefined =>
  folders.map((folder) => join(folder, name)).find((path) => existsSync(path));

/** Tries a real sandbox, since an installed bubblewrap may still be denied its namespaces. */
export async function probeBubblewrap(
  limits: SandboxLimits,
  privatePaths: string[],
  visible?: string[],
): Promise<Bubblewrap | { problem: string }> {
  if (process.platform !== "linux") return { problem: "bubblewrap needs Linux. Run the workers there." };
  const bwrap = findProgram("bwrap", process.env.PATH?.split(delimiter));
  if (!bwrap) return { problem: "bubblewrap is not installed. Install it (apt install bubblewrap) and restart." };
  if (!findProgram("prlimit")) return { problem: "prlimit is not installed. Install util-linux and restart." };

  const isRoot = process.getuid?.() === 0;
  let failure = "";
  // Root steps down, unless only root may create namespaces or read our Node.
  for (const userId of isRoot ? [NOBODY, undefined] : [undefined]) {
    try {
      const setup = { bwrap, limits, privatePaths, visible: visible ?? programPaths(), userId };
      const { report, output } = await execute(setup, ["true"], [], AbortSignal.timeout(OVERHEAD_MS));
      if (!report) throw new Error(output.text);
      return {
        shell: findProgram("bash") ?? "sh",
        python: findProgram("python3"),
        runsAsRoot: isRoot && userId === undefined,
        execute: (argv, files, signal) => execute(setup, argv, files, signal),
      };
    } catch (error) {
      failure = clip(oneLine(describeError(error)), 300);
    }
  }
  return {
    problem: `bubblewrap cannot create a sandbox (${failure}). Install version 0.8 or later, allow it user namespaces (sysctl, AppArmor or the container's seccomp profile) and restart.`,
  };
}

function sandboxArguments({ limits, visible, privatePaths }: Setup): string[] {
  // Each file wastes part of a page, and a full workspace must still fit.
  const diskBytes = String(limits.workspace_mb * MB + limits.max_files * PAGE_BYTES);
  return [
    ...ISOLATION.split(" "),
    ...["--hostname", "sandbox", "--dev", "/dev", "--proc", "/proc"],
    ...[WORKSPACE_FOLDER, "/tmp", "/dev/shm"].flatMap((folder) => ["--size", diskBytes, "--tmpfs", folder]),
    ...mountArguments(visible, privatePaths),
    // Even without capabilities, root could write to /proc/sys. The other two would be disks without a size.
    ...["/proc", "/dev", "/"].flatMap((folder) => ["--remount-ro", folder]),
    ...["--chdir", WORKSPACE_FOLDER],
  ];
}

async function execute(setup: Setup, argv: string[], files: WorkspaceFile[], signal: AbortSignal): Promise<Execution> {
  const { bwrap, limits, userId } = setup;
  const job: Job = {
    // Node reserves far more address space than it uses, so the limit is on writable memory.
    argv: ["prlimit", `--data=${limits.memory_mb * MB}`, `--nproc=${limits.max_processes}`, "--core=0", "--", ...argv],
    files: files.map(({ path, content, executable }) => ({ path, content: content.toString("base64"), executable })),
    timeoutMs: limits.timeout,
    maxBytes: limits.workspace_mb * MB,
    maxFiles: limits.max_files,
  };
  const { stdout, stderr } = await runProcess({
    argv: [bwrap, ...sandboxArguments(setup), process.execPath, "-e", `(${supervise})()`],
    stdin: JSON.stringify(job),
    env: ENVIRONMENT,
    cwd: "/",
    userId,
    maxOutputBytes: 2 * job.maxBytes + job.maxFiles * KB,
    maxErrorBytes: limits.max_output_kb * KB + MARGIN_BYTES,
    signal,
  });
  return { output: stderr, report: reportSchema.safeParse(parseJson(stdout.text)).data };
}
