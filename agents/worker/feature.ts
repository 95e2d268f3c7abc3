import { z } from "zod";
import { duration, text } from "../../core/config/fields.ts";
import { defineFeature } from "../../core/features/feature.ts";

const workerSchema = z.strictObject({
  concurrency: z
    .int()
    .positive()
    .default(32)
    .describe("Conversations at once in one process, and as many investigations"),
  labels: z.array(text).default([]).describe("A tool or source with run_on runs only on a worker with that label"),
  shutdown_grace: duration.prefault("5s").describe("How long runs may finish after SIGTERM; the rest resume later"),
  health_port: z
    .int()
    .min(0)
    .max(65_535)
    .optional()
    .describe("Where the worker role serves /healthz, /readyz and /metrics"),
});

export type WorkerConfig = z.output<typeof workerSchema>;

export const workerFeature = defineFeature({ config: { worker: workerSchema.prefault({}) } });
