import type { Command } from "../../core/commands/command.ts";
import { transact } from "../../core/runtime/runtime.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import type { Parts } from "../agents.ts";
import type { ToolStage } from "../toolbox/call.ts";
import type { Toolbox } from "../toolbox/toolbox.ts";
import { startCheckWorker } from "./check-worker.ts";
import { guardCommands } from "./commands.ts";
import { decideCalls, type Reviewers } from "./decide.ts";
import { EXPIRE_APPROVALS, expireApprovals } from "./decisions.ts";
import { HeldJobs } from "./held-jobs.ts";
import { startJobWorker } from "./job-worker.ts";
import { endAbandonedJobs } from "./jobs.ts";
import { placeCalls } from "./place.ts";

const SWEEP_MS = 2 * SECOND_MS;

export interface Guard {
  /** Allows, refuses, or files the call for approval. */
  decide: ToolStage;
  /** Runs the call on a worker with its `run_on` label, and names the host in the outcome. */
  place: ToolStage;
  commands: Command[];
  startGatewayJobs(): void;
  startWorkerJobs(toolbox: Toolbox, visiting: boolean): () => Promise<void>;
}

export function openGuard(parts: Parts, reviewers: Reviewers): Guard {
  const { runtime } = parts;
  const held = new HeldJobs(runtime);
  return {
    decide: decideCalls(parts, held, reviewers),
    place: placeCalls(parts),
    commands: guardCommands,
    startGatewayJobs() {
      runtime.background.add({
        name: EXPIRE_APPROVALS,
        everyMs: SWEEP_MS,
        run: () => transact(runtime, expireApprovals),
      });
      runtime.background.add({ name: "guard:abandoned", everyMs: SWEEP_MS, run: () => endAbandonedJobs(runtime) });
    },
    startWorkerJobs(toolbox, visiting) {
      const stops = [startJobWorker(parts, held, toolbox, visiting), startCheckWorker(parts, toolbox, visiting)];
      return async () => void (await Promise.all(stops.map((stop) => stop())));
    },
  };
}
