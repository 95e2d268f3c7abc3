import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Redis } from "ioredis";
import { describe, it } from "vitest";
import { tempDir, tidyAfterTest } from "./cleanup.ts";
import { freePort, startDaemon } from "./daemon.ts";
import { findProgram, installAdvice, type Program, requireProgram } from "./programs.ts";

export { startPostgres } from "./postgres.ts";
export { freePort };

/** A suite that needs server programs. Where one is missing it is skipped, except in CI, where it fails. */
export function describeWith(programs: Program[], name: string, suite: () => void) {
  const missing = programs.filter((program) => !findProgram(program));
  if (missing.length === 0) return describe(name, suite);
  const reason = `"${name}" ${installAdvice(missing)}`;
  if (process.env.CI === "true") {
    return it(name, () => {
      throw new Error(reason);
    });
  }
  process.stderr.write(`Skipped: ${reason}\n`);
  return describe.skip(name, suite);
}

// A server started inside a test stops with it. One started in `beforeAll` needs its `stop` called.

export async function startRedis() {
  const port = await freePort();
  const url = `redis://127.0.0.1:${port}`;
  const daemon = await startDaemon(
    requireProgram("redis"),
    ["--port", `${port}`, "--bind", "127.0.0.1", "--save", ""],
    {
      cwd: tempDir(),
      isReady: (output) => output.includes("Ready to accept connections"),
    },
  );
  tidyAfterTest(daemon.stop);
  async function flush() {
    const client = new Redis(url);
    await client.flushall().finally(() => client.disconnect());
  }
  return { url, flush, ...daemon };
}

/** `extraFiles`, such as rules, are written beside the config, which can name them by relative path. */
export const startPrometheus = (configYaml: string, extraFiles: Record<string, string> = {}, port?: number) =>
  // A rule can fire before Prometheus has found its Alertmanager, and by default the next try is a minute later.
  startMonitor(
    "prometheus",
    ["--storage.tsdb.path=data", "--rules.alert.resend-delay=1s"],
    { ...extraFiles, "config.yml": configYaml },
    port,
  );

export const startAlertmanager = (configYaml: string, port?: number) =>
  startMonitor(
    "alertmanager",
    ["--storage.path=data", "--cluster.listen-address="],
    { "config.yml": configYaml },
    port,
  );

async function startMonitor(program: Program, args: string[], files: Record<string, string>, port?: number) {
  const cwd = tempDir();
  for (const [name, text] of Object.entries(files)) {
    await mkdir(dirname(join(cwd, name)), { recursive: true });
    await writeFile(join(cwd, name), text);
  }
  const address = `127.0.0.1:${port ?? (await freePort())}`;
  const url = `http://${address}`;
  const common = ["--config.file=config.yml", `--web.listen-address=${address}`, `--web.external-url=${url}`];
  const { stop } = await startDaemon(requireProgram(program), [...common, ...args], {
    cwd,
    isReady: async () => (await fetch(`${url}/-/ready`).catch(() => undefined))?.ok === true,
  });
  tidyAfterTest(stop);
  return { url, stop };
}
