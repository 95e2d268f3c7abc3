import { and, eq, inArray } from "drizzle-orm";
import { type ToolJob, toolJobs } from "../../core/approvals/tables.ts";
import { leaseEnd } from "../../core/db/lease.ts";
import { theRow } from "../../core/db/rows.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { sessions } from "../../core/sessions/tables.ts";
import type { ToolOutcome } from "../../core/tools/tool.ts";
import { withSignal } from "../../core/util/abort.ts";
import { describeError } from "../../core/util/errors.ts";
import type { Call, ToolStage } from "../toolbox/call.ts";
import { digest, requestOf, withDefaults } from "./identity.ts";
import { awaitOutcome, cutShort, endJob } from "./jobs.ts";
import { refused } from "./outcomes.ts";

const isRunning = eq(toolJobs.state, "running");

const onceKeyOf = (call: Call) => digest(call.runId, call.tool.name, withDefaults(call));

/** The jobs that this process is running. One that it drops for any reason loses its lease, and is ended by another. */
export class HeldJobs {
  readonly #runtime: Runtime;
  readonly #held = new Map<string, { job: ToolJob; abort: AbortController }>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** A call that a job makes has the job's id as its `runId`. */
  jobOf({ runId }: Call): ToolJob | undefined {
    return this.#held.get(runId)?.job;
  }

  /** Keeps a running job's lease during `work`, then ends the job. No outcome means that `work` has dealt with it. */
  async carry<Outcome extends ToolOutcome | undefined>(
    job: ToolJob,
    caller: AbortSignal,
    work: (signal: AbortSignal) => Promise<Outcome>,
  ): Promise<Outcome | ToolOutcome> {
    const abort = new AbortController();
    this.#held.set(job.id, { job, abort });
    try {
      const outcome = await withSignal([caller, abort.signal], work).catch((error) =>
        cutShort(job, `${describeError(error)}.`),
      );
      if (outcome && !(await transact(this.#runtime, (tx) => endJob(tx, job.id, outcome)))) {
        this.#runtime.log.warn({ jobId: job.id, status: outcome.status }, "A tool call ended after it was given up on");
      }
      return outcome;
    } finally {
      this.#held.delete(job.id);
    }
  }

  async hasBegun(call: Call): Promise<boolean> {
    return (await this.#runtime.db.$count(toolJobs, eq(toolJobs.onceKey, onceKeyOf(call)))) > 0;
  }

  /** Records the intent, then writes. Whoever asks for the same write in the same run gets the first one's outcome. */
  readonly writeOnce: ToolStage = async (call, next) => {
    call.signal.throwIfAborted();
    const own = this.jobOf(call);
    if (own) return (await this.#markWriting(own)) ? next(call) : refused("It was stopped.");

    const onceKey = onceKeyOf(call);
    const job = await transact(this.#runtime, async (tx) => {
      // The lock puts a write and a stop in one order: the stop sees the write, or the write never begins.
      const [session] = await tx.select().from(sessions).where(eq(sessions.id, call.session.id)).for("share");
      if (session && session.stopSeq > session.doneSeq) return "stopped";
      const [inserted] = await tx
        .insert(toolJobs)
        .values({
          ...{ kind: "allowed", state: "running", writing: true, onceKey, leasedUntil: leaseEnd },
          sessionId: call.session.id,
          request: requestOf({ ...call, args: tx.redact(call.args) }),
          createdAt: tx.now,
        })
        .onConflictDoNothing()
        .returning();
      return inserted;
    });
    if (job === "stopped") return refused("It was stopped.");
    if (!job) {
      const first = theRow(await this.#runtime.db.select().from(toolJobs).where(eq(toolJobs.onceKey, onceKey)));
      return notRepeated(await awaitOutcome(this.#runtime, first.id, call.signal));
    }
    const outcome = await this.carry(job, call.signal, (signal) => next({ ...call, signal }));
    call.signal.throwIfAborted();
    return outcome;
  };

  /** Extends every lease, and aborts the jobs that were stopped or given up on. */
  async renew(): Promise<void> {
    const held = [...this.#held];
    if (held.length === 0) return;
    const ids = held.map(([id]) => id);
    const renewed = await this.#runtime.db
      .update(toolJobs)
      .set({ leasedUntil: leaseEnd })
      .where(and(inArray(toolJobs.id, ids), isRunning))
      .returning({ id: toolJobs.id, stopped: toolJobs.stopped });
    const wanted = new Set(renewed.filter(({ stopped }) => !stopped).map(({ id }) => id));
    for (const [id, { abort }] of held) if (!wanted.has(id)) abort.abort(new Error("it was stopped while it ran"));
  }

  /** False for a job that was stopped, or given up on while this process was frozen. */
  async #markWriting(job: ToolJob): Promise<boolean> {
    const marked = await this.#runtime.db
      .update(toolJobs)
      .set({ writing: true, leasedUntil: leaseEnd })
      .where(and(eq(toolJobs.id, job.id), isRunning, eq(toolJobs.stopped, false), eq(toolJobs.writing, false)))
      .returning({ id: toolJobs.id });
    job.writing = marked.length > 0;
    return job.writing;
  }
}

function notRepeated(outcome: ToolOutcome): ToolOutcome {
  if (outcome.status !== "ok") return outcome;
  const text = `This run has made this call already, so it was not repeated. Its result was:\n${outcome.evidence.text}`;
  return { ...outcome, evidence: { ...outcome.evidence, text } };
}
