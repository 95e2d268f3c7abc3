import { z } from "zod";
import { duration } from "../../../core/config/fields.ts";

export const KB = 1024;
export const MB = 1024 * KB;

const sandboxSchema = z.strictObject({
  timeout: duration.prefault("60s").describe("For one shell or run_code call"),
  memory_mb: z.int().min(256).default(512).describe("For each process"),
  max_processes: z.int().min(16).default(128).describe("Processes and threads at once in one call"),
  max_output_kb: z.int().positive().default(64).describe("Of one command, read or search"),
  workspace_mb: z.int().positive().max(128).default(16).describe("One session's files in all; also the size of /tmp"),
  max_files: z.int().positive().max(10_000).default(500).describe("In one session's workspace"),
});

export type SandboxLimits = z.output<typeof sandboxSchema>;

export const sandboxSections = { sandbox: sandboxSchema.prefault({}) };

export interface SandboxConfig {
  sandbox: SandboxLimits;
  server: { data_dir: string };
}
