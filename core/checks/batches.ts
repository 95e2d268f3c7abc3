import { API_CHANNEL, type Origin } from "../chat/address.ts";
import type { Actor } from "../chat/roles.ts";
import { defineJob, type JobDefinition, type Scheduling } from "../jobs/jobs.ts";
import type { Handler } from "../jobs/queue.ts";
import type { Job } from "../runtime/background.ts";
import type { Runtime, Tx } from "../runtime/runtime.ts";
import type { ToolArgs, ToolOutcome } from "../tools/tool.ts";

/** A tool call that code, and no model, has decided on. */
export interface PlannedCall {
  tool: string;
  args: ToolArgs;
}

export interface BatchRequest {
  /** Each is put to every source that has the tool. One whose tool the agent lacks is left out. */
  checks: PlannedCall[];
  /** Given to each tool that has such an argument, unless its check sets it. */
  defaults?: ToolArgs;
  /** Why people should approve these calls, which are then only proposed. Without it, only reads may be named. */
  proposedBecause?: string;
  deadlineMs: number;
  /** Whose tools and policies apply. */
  agent: string;
  actor: Actor;
  origin?: Origin;
}

export interface Checked extends PlannedCall {
  outcome: ToolOutcome;
  /** Its number as evidence, if it succeeded. */
  number?: number;
}

export interface BatchResult {
  checks: Checked[];
  agentHasModel: boolean;
}

export interface Batch<Purpose = unknown> {
  sessionId: string;
  request: BatchRequest;
  /** The asker's note to itself. */
  purpose: Purpose;
}

export type CheckedBatch<Purpose> = Batch<Purpose> & { result: BatchResult };

/** Any worker makes the calls, and schedules the job named `reader` to take the result. */
export const checking = defineJob<Batch & { reader: string }>("checks");

/** Runs tools through the guard with no model, and outside the places that agents' runs compete for. */
export class CheckRunner<Purpose> {
  readonly #reading: JobDefinition<CheckedBatch<Purpose>>;

  constructor(reader: string) {
    this.#reading = defineJob(reader);
  }

  ask(tx: Tx, { key, at, ...batch }: Batch<Purpose> & Pick<Scheduling, "key" | "at">): Promise<void> {
    const awaitedBy = batch.request.origin?.channel === API_CHANNEL ? tx.processId : undefined;
    const scheduling = { key, at, sessionId: batch.sessionId, awaitedBy };
    return checking.schedule(tx, { ...batch, reader: this.#reading.name }, scheduling);
  }

  onResult(runtime: Runtime, run: Handler<CheckedBatch<Purpose>>["run"]): Job {
    return this.#reading.handledBy(runtime, { role: "gateway", run });
  }
}
