import { z } from "zod";

export interface Job {
  argv: string[];
  /** Contents are in base64, here and in the report. */
  files: { path: string; content: string; executable?: boolean }[];
  timeoutMs: number;
  maxBytes: number;
  maxFiles: number;
}

/** The supervised code can tamper with its supervisor, so a report is outside data. */
export const reportSchema = z.object({
  exitCode: z.int().nullable(),
  killedBy: z.string().max(20).nullable(),
  timedOut: z.boolean(),
  /** Absent when the workspace outgrew its limits. */
  changes: z
    .object({
      written: z.array(z.object({ path: z.string(), content: z.string(), executable: z.boolean() })),
      removed: z.array(z.string()),
      skipped: z.array(z.string()),
    })
    .optional(),
});

export type Report = z.output<typeof reportSchema>;

/**
 * The sandbox's first program: it reads a job from stdin, unpacks the files, runs the command with all of its output on
 * stderr, and reports on stdout. So the host never opens anything that sandboxed code has touched.
 * It runs from its own source text and may use nothing outside itself.
 */
export function supervise(): void {
  const fs = process.getBuiltinModule("node:fs");
  const { dirname, join } = process.getBuiltinModule("node:path");
  const { spawn } = process.getBuiltinModule("node:child_process");
  const job: Job = JSON.parse(fs.readFileSync(0, "utf8"));

  for (const { path, content, executable } of job.files) {
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.writeFileSync(path, content, { encoding: "base64", mode: executable ? 0o755 : 0o644 });
  }

  function findChanges(): Report["changes"] {
    const unseen = new Map(job.files.map((file) => [file.path, file]));
    const written = [];
    const skipped = [];
    const paths = fs.readdirSync(".");
    let [bytes, files] = [0, 0];
    for (const path of paths) {
      try {
        const stats = fs.lstatSync(path);
        if (stats.isDirectory()) {
          for (const name of fs.readdirSync(path)) paths.push(join(path, name));
          continue;
        }
        if (++files > job.maxFiles) return undefined;
        if (!stats.isFile()) throw new Error("not a regular file");
        bytes += stats.size;
        if (bytes > job.maxBytes) return undefined;
        const file = { path, content: fs.readFileSync(path, "base64"), executable: (stats.mode & 0o100) !== 0 };
        const before = unseen.get(path);
        if (before?.content !== file.content || before.executable !== file.executable) written.push(file);
        unseen.delete(path);
      } catch {
        skipped.push(path);
        // What cannot be read now keeps its stored content.
        for (const known of unseen.keys()) if (`${known}/`.startsWith(`${path}/`)) unseen.delete(known);
      }
    }
    return { written, removed: [...unseen.keys()], skipped };
  }

  const [program = "", ...args] = job.argv;
  const child = spawn(program, args, { stdio: ["ignore", 2, 2] });
  let timedOut = false;
  setTimeout(() => {
    timedOut = child.kill("SIGKILL");
  }, job.timeoutMs);
  child.on("exit", (exitCode, killedBy) => {
    const report: Report = { exitCode, killedBy, timedOut, changes: findChanges() };
    // Leaving ends the sandbox, with whatever still runs in it.
    process.stdout.write(JSON.stringify(report), () => process.exit());
  });
}
