import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { and, eq, gt, inArray, isNull, ne, or, type SQL } from "drizzle-orm";
import { RENEW_JOBS } from "../../core/approvals/stop-jobs.ts";
import { type ToolJob, toolJobs } from "../../core/approvals/tables.ts";
import { leaseEnd, RENEW_MS } from "../../core/db/lease.ts";
import { reply, type Saying } from "../../core/outbox/post.ts";
import { type Runtime, transact } from "../../core/runtime/runtime.ts";
import { sessionById } from "../../core/sessions/sessions.ts";
import type { ToolOutcome } from "../../core/tools/tool.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import type { FindAgent } from "../roster/roster.ts";
import { timed } from "../toolbox/call.ts";
import { findTool, type Toolbox } from "../toolbox/toolbox.ts";
import type { WorkerConfig } from "../worker/feature.ts";
import type { HeldJobs } from "./held-jobs.ts";
import { survivesRedaction } from "./identity.ts";
import { JOB_QUEUED, labelLeasePrefix } from "./jobs.ts";
import { holdsSecret, refused } from "./outcomes.ts";
import { runHere } from "./place.ts";
import { readTypedCall } from "./typed-call.ts";

export interface JobConfig {
  worker: WorkerConfig;
  limits: { tool_timeouts: Record<string, number> };
}

const TAKE_JOBS = "guard:take";

/**
 * Runs tool jobs beside the sessions, so that none waits for a run. The returned function stops it gracefully.
 * A `visiting` process hears only its own nudges. It takes only the jobs that they announce, and sees them to their end.
 */
export function startJobWorker(
  runtime: Runtime,
  config: JobConfig,
  held: HeldJobs,
  findAgent: FindAgent,
  toolbox: Toolbox,
  visiting: boolean,
): () => Promise<void> {
  const { bus, background, log } = runtime;
  const { labels, concurrency, shutdown_grace } = config.worker;
  const labelLeases = (visiting ? [] : labels).map((label) =>
    background.leases.named(labelLeasePrefix(label) + randomUUID()),
  );
  const underWay = new Set<Promise<unknown>>();
  const ownIds: string[] | undefined = visiting ? [] : undefined;
  let stopping = false;

  bus.subscribe("nudge", ({ job }) => {
    if (!job.startsWith(JOB_QUEUED)) return;
    ownIds?.push(job.slice(JOB_QUEUED.length));
    void background.runNow(TAKE_JOBS);
  });
  background.add({
    name: RENEW_JOBS,
    everyMs: RENEW_MS,
    run: () => Promise.all([held.renew(), ...labelLeases.map((lease) => stopping || lease.hold())]),
  });
  background.add({
    name: TAKE_JOBS,
    everyMs: SECOND_MS,
    async run() {
      const among = ownIds && inArray(toolJobs.id, ownIds);
      const job = stopping ? undefined : await takeJob(runtime, labels, underWay.size >= concurrency, among);
      if (!job) return false;
      const work = held
        .carry(job, (signal) => perform(runtime, config, findAgent, toolbox, job, signal))
        .catch((err) => log.error({ err, jobId: job.id }, "Could not store a tool call's outcome"))
        .finally(() => {
          if (underWay.size >= concurrency) void background.runNow(TAKE_JOBS);
          underWay.delete(work);
        });
      underWay.add(work);
      return true;
    },
  });

  return async () => {
    stopping = true;
    await Promise.all([background.finish(TAKE_JOBS), background.runNow(RENEW_JOBS)]);
    // A lease that cannot be handed back runs out by itself.
    await Promise.allSettled(labelLeases.map((lease) => lease.release()));
    if (visiting) await Promise.all(underWay);
    await Promise.race([Promise.all(underWay), sleep(shutdown_grace, undefined, { ref: false })]);
    held.interruptAll();
    await Promise.all(underWay);
  };
}

/** A busy worker puts off only `/run`: it may be what the other jobs' workers are waiting for. */
async function takeJob(
  { db, clock }: Runtime,
  labels: string[],
  isBusy: boolean,
  among?: SQL,
): Promise<ToolJob | undefined> {
  const isOurs = and(
    among,
    eq(toolJobs.state, "queued"),
    eq(toolJobs.stopped, false),
    gt(toolJobs.startBy, clock.now()),
    or(isNull(toolJobs.runOn), inArray(toolJobs.runOn, labels)),
    isBusy ? ne(toolJobs.kind, "typed") : undefined,
  );
  const oldest = db.select({ id: toolJobs.id }).from(toolJobs).where(isOurs).orderBy(toolJobs.createdAt).limit(1);
  const [job] = await db
    .update(toolJobs)
    .set({ state: "running", leasedUntil: leaseEnd })
    .where(eq(toolJobs.id, oldest.for("update", { skipLocked: true })))
    .returning();
  return job;
}

async function perform(
  runtime: Runtime,
  config: JobConfig,
  findAgent: FindAgent,
  toolbox: Toolbox,
  job: ToolJob,
  signal: AbortSignal,
): Promise<ToolOutcome | undefined> {
  const { id, request, line } = job;
  const agent = await findAgent(request.agent);
  if (!agent) return refused(`This worker has no agent named ${request.agent}. Give all processes the same config.`);
  const tools = await toolbox.toolsOf(agent);
  const session = await sessionById(runtime.db, job.sessionId);
  const caller = { agent, actor: request.actor, origin: request.origin, session, runId: id, signal };

  if (line !== null) {
    const typed = readTypedCall(line, tools);
    if ("help" in typed) return void (await endWithHelp(runtime, job, typed.help));
    if (!survivesRedaction(runtime, typed.args)) return holdsSecret;
    const understood = { ...request, tool: typed.tool.name, args: typed.args };
    await runtime.db.update(toolJobs).set({ request: understood }).where(eq(toolJobs.id, id));
    return toolbox.call({ ...caller, ...typed });
  }

  const tool = findTool(tools, { name: request.tool, args: request.args });
  if ("problem" in tool) return refused(tool.problem);
  const call = { ...caller, tool, args: request.args };
  if (job.approvalId) return toolbox.call({ ...call, approvalId: job.approvalId });
  if (job.kind === "typed") return toolbox.call(call);
  // The worker that handed it over has taken it through the stages.
  return runHere(timed(config.limits.tool_timeouts, call), (placed) => toolbox.execute(placed));
}

function endWithHelp(runtime: Runtime, { id, request, sessionId }: ToolJob, help: Saying): Promise<void> {
  return transact(runtime, async (tx) => {
    const [ours] = await tx
      .delete(toolJobs)
      .where(and(eq(toolJobs.id, id), eq(toolJobs.state, "running")))
      .returning();
    if (ours && request.origin) await reply(tx, request.origin, help, sessionId);
  });
}
