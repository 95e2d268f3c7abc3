import { and, asc, eq, sql } from "drizzle-orm";
import { API_CHANNEL, type Origin } from "../chat/address.ts";
import type { Actor } from "../chat/roles.ts";
import { type Runtime, type Tx, transact } from "../runtime/runtime.ts";
import type { ToolArgs, ToolOutcome } from "../tools/tool.ts";
import { SECOND_MS } from "../util/clock.ts";
import { type Batch, checkBatches } from "./tables.ts";

export const CHECKS_JOB = "checks";

export interface Check {
  tool: string;
  args: ToolArgs;
}

export interface BatchRequest {
  /** Each is put to every source that has the tool. One whose tool the agent lacks is left out. */
  checks: Check[];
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

export interface Checked extends Check {
  outcome: ToolOutcome;
  /** Its number as evidence, if it succeeded. */
  number?: number;
}

export interface BatchResult {
  checks: Checked[];
  agentHasModel: boolean;
}

export type CheckedBatch<Purpose> = Batch & { result: BatchResult; purpose: Purpose };

/** All that a process may touch when it serves only one command line. */
export const askedThroughApi = sql`${checkBatches.request}->'origin'->>'channel' = ${API_CHANNEL}`;

/** Runs tools through the guard with no model, and outside the places that agents' runs compete for. */
export class CheckRunner<Purpose> {
  readonly #name: string;

  constructor(name: string) {
    this.#name = name;
  }

  async ask(
    tx: Tx,
    batch: { sessionId: string; request: BatchRequest; purpose: Purpose; key?: string; dueAt?: Date },
  ): Promise<void> {
    await tx
      .insert(checkBatches)
      .values({ dueAt: tx.now, ...batch, reader: this.#name })
      .onConflictDoNothing();
    tx.publish({ type: "nudge", job: CHECKS_JOB });
  }

  /** `prepare` may take its time, and may run twice. The change that it returns commits exactly once for a batch. */
  onResult(
    runtime: Runtime,
    prepare: (batch: CheckedBatch<Purpose>) => Promise<(tx: Tx) => Promise<void>>,
    { apiOnly = false } = {},
  ): void {
    const isReady = and(
      eq(checkBatches.state, "checked"),
      eq(checkBatches.reader, this.#name),
      apiOnly ? askedThroughApi : undefined,
    );
    async function take(batch: Batch) {
      const commit = await prepare(batch as CheckedBatch<Purpose>);
      await transact(runtime, async (tx) => {
        const [won] = await tx
          .update(checkBatches)
          .set({ state: "taken", result: null })
          .where(and(eq(checkBatches.id, batch.id), isReady))
          .returning({ id: checkBatches.id });
        if (won) await commit(tx);
      });
    }
    runtime.background.add({
      name: this.#name,
      everyMs: SECOND_MS,
      async run() {
        const ready = await runtime.db.select().from(checkBatches).where(isReady).orderBy(asc(checkBatches.id));
        for (const taken of await Promise.allSettled(ready.map(take))) {
          if (taken.status === "rejected") throw taken.reason;
        }
      },
    });
  }
}
