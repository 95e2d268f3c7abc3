import { defineJob } from "../../core/jobs/jobs.ts";
import type { Tx } from "../../core/runtime/runtime.ts";

/** It does nothing unless `at` is still the run's `reviewAt`. */
export const runReview = defineJob<{ runId: string; at: string }>("schedules:runs");

export const reviewRun = (tx: Tx, runId: string, at: Date): Promise<void> =>
  runReview.schedule(tx, { runId, at: at.toISOString() }, { at });
