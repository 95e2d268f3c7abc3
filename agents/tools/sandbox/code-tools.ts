import { z } from "zod";
import type { Db } from "../../../core/db/store.ts";
import { readableEnd } from "../../../core/redact/cut.ts";
import { defineTool, type Tool, type ToolContext, type ToolOutcome } from "../../../core/tools/tool.ts";
import { formatDuration } from "../../../core/util/clock.ts";
import { Refusal } from "../../../core/util/errors.ts";
import { clip } from "../../../core/util/text.ts";
import { type Bubblewrap, OVERHEAD_MS } from "./bubblewrap.ts";
import { KB, type SandboxLimits } from "./config.ts";
import { tidyPath } from "./paths.ts";
import type { Report } from "./supervisor.ts";
import { describeCapacity, Workspace } from "./workspace.ts";

/** Linux takes 128 KB in one argument. */
const source = z.string().min(1).max(40_000);

/** The kernel only refuses a request, so which limit was met shows in nothing but the program's complaint. */
function limitsMet(output: string, { memory_mb, max_processes, workspace_mb }: SandboxLimits): string[] {
  const signs: [RegExp, string][] = [
    [
      /MemoryError|out of memory|allocation failed|cannot allocate|memory exhausted|bad_alloc/i,
      `Each process may use ${memory_mb} MB of memory.`,
    ],
    [
      /can(no|')t fork|Resource temporarily unavailable|EAGAIN|can't start new thread/i,
      `At most ${max_processes} processes and threads may run at once.`,
    ],
    [/No space left on device/i, `The workspace and /tmp each have ${workspace_mb} MB of disk.`],
  ];
  return signs.flatMap(([sign, limit]) => (sign.test(output) ? limit : []));
}

function describeEnd({ timedOut, killedBy, exitCode }: Report, { timeout }: SandboxLimits): string[] {
  if (timedOut) return [`It was stopped at the time limit of ${formatDuration(timeout)}.`];
  if (killedBy) return [`It was ended by ${killedBy}.`];
  return exitCode === 0 ? [] : [`It exited with code ${exitCode}.`];
}

/** Returns what was not saved, in words. */
async function save(workspace: Workspace, { changes }: Report, limits: SandboxLimits): Promise<string[]> {
  if (!changes) return [`${describeCapacity(limits)} This call left more, so none of its changes were saved.`];
  const isTidy = (path: string) => tidyPath(path) === path;
  const written = changes.written
    .filter(({ path }) => isTidy(path))
    .slice(0, limits.max_files + 1)
    .map((file) => ({ ...file, content: Buffer.from(file.content, "base64") }));
  const removed = changes.removed.filter(isTidy);
  try {
    if (written.length + removed.length > 0) await workspace.change(() => ({ written, removed }));
  } catch (error) {
    if (error instanceof Refusal) return [`No change was saved: ${error.message}`];
    throw error;
  }
  const skipped = [...changes.skipped, ...changes.written.map(({ path }) => path).filter((path) => !isTidy(path))];
  if (skipped.length === 0) return [];
  return [`Only readable, regular files with plain names are saved, so not: ${clip(skipped.join(", "), 300)}`];
}

export function codeTools(db: Db, limits: SandboxLimits, bubblewrap: Bubblewrap): Tool[] {
  async function run(argv: string[], code: string, { sessionId, signal, redact }: ToolContext): Promise<ToolOutcome> {
    const workspace = new Workspace(db, limits, sessionId);
    const { output: written, report } = await bubblewrap.execute([...argv, code], await workspace.all(), signal);
    const output = readableEnd(written, redact, limits.max_output_kb * KB);
    if (!report) return { status: "failed", reason: `The sandbox ended early, and saved nothing. ${output.text}` };

    const notes = [
      ...describeEnd(report, limits),
      ...(report.exitCode === 0 ? [] : limitsMet(output.text, limits)),
      ...(await save(workspace, report, limits)),
    ];
    const text = [output.text.trimEnd() || "(no output)", ...notes].join("\n");
    const partial =
      output.omittedBytes > 0
        ? `Output is limited to ${limits.max_output_kb} KB, so its first ${output.omittedBytes} bytes are left out.`
        : undefined;
    // A mistake in the model's code is a result to learn from. As a failure it would trip the tool's breaker.
    return { status: "ok", evidence: { text, query: code, partial } };
  }

  const confinement = `in a sandbox with no network and none of any host's files, for up to ${formatDuration(limits.timeout)}. It starts in the workspace, where files are kept between calls.`;
  const shared = { effect: "write", confined: true, timeoutMs: limits.timeout + OVERHEAD_MS } as const;
  const { shell, python } = bubblewrap;
  return [
    defineTool({
      ...shared,
      name: "shell",
      description: `Runs a shell command ${confinement}`,
      parameters: z.strictObject({ command: source }),
      run: ({ command }, context) => run([shell, "-c"], command, context),
    }),
    defineTool({
      ...shared,
      name: "run_code",
      description: `Runs a program ${confinement} Print what you want to see.`,
      parameters: z.strictObject({
        language: z.enum(python ? ["javascript", "python"] : ["javascript"]),
        code: source,
      }),
      run: ({ language, code }, context) =>
        run(python && language === "python" ? [python, "-c"] : [process.execPath, "-e"], code, context),
    }),
  ];
}
