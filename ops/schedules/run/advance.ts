import { eq, sql } from "drizzle-orm";
import { literal } from "../../../core/chat/markdown.ts";
import { type CheckedBatch, CheckRunner } from "../../../core/checks/batches.ts";
import { theRow } from "../../../core/db/rows.ts";
import { mayPass } from "../../../core/db/unavailable.ts";
import { type ErrandResult, errandResults } from "../../../core/errands/errands.ts";
import type { Job } from "../../../core/runtime/background.ts";
import type { Runtime, Tx } from "../../../core/runtime/runtime.ts";
import { enqueue, stopRuns } from "../../../core/sessions/sessions.ts";
import { formatDuration, later, SECOND_MS } from "../../../core/util/clock.ts";
import { describeError } from "../../../core/util/errors.ts";
import type { Worded } from "../../../core/util/language.ts";
import type { Reporter } from "../../reports/reporter.ts";
import type { Findings, ReportRequest } from "../../reports/request.ts";
import { runReview } from "../review.ts";
import { type Run, scheduleRuns } from "../tables.ts";
import { briefFor, mustDeliver } from "./brief.ts";
import { fail, publish, report, watchDelivery } from "./publish.ts";
import { actorOf, type Held, hold, readyToPublish, type Step, timeoutOf, updateRun } from "./step.ts";

/** The rest of the database's connections are for pages. */
const STEPS_AT_ONCE = 2;
const TOO_SLOW = { en: "it did not answer in time", zh: "模型未及时回答" };

/** Moves each run from stage to stage, one transaction a step, so that any gateway can take the next. */
export function advanceRuns(runtime: Runtime, reporter: Reporter): Job[] {
  const { db, log, startedAt: upSince } = runtime;

  /** A step that breaks fails its run, and holds up no other. */
  function failure(err: unknown): Step {
    if (mayPass(err)) throw err;
    log.error({ err }, "A step of a scheduled run failed");
    return (tx, held) =>
      held.run.endedAt ? updateRun(tx, held, { reviewAt: null }) : fail(tx, held, () => literal(describeError(err)));
  }

  async function stepFor({ state, request, endedAt }: Run): Promise<Step> {
    if (endedAt || !request) return watchDelivery;
    if (state === "starting") return start(reporter, request);
    return (tx, held) => (state === "publishing" ? publish(tx, reporter, held) : timeOut(tx, reporter, held, upSince));
  }

  const reviews = runReview.handledBy(runtime, {
    role: "gateway",
    atOnce: STEPS_AT_ONCE,
    async run({ runId, at }) {
      const [run] = await db.select().from(scheduleRuns).where(eq(scheduleRuns.id, runId));
      if (!run || !isAwaiting(run, at)) return undefined;
      return stepIf(runId, (locked) => locked.state === run.state && isAwaiting(locked, at), await stepFor(run));
    },
    giveUp: ({ runId, at }, err) =>
      mayPass(err) ? undefined : stepIf(runId, (run) => isAwaiting(run, at), failure(err)),
  });
  return [
    checkRunner.onResult(runtime, async (batch) =>
      stepIf(batch.purpose.id, ({ state }) => state === "checking", await compose(reporter, batch).catch(failure)),
    ),
    errandResults(ANSWERS_JOB).handledBy(runtime, {
      role: "gateway",
      atOnce: STEPS_AT_ONCE,
      run: async (result) => (tx) => takeAnswer(tx, result),
    }),
    reviews,
  ];
}

const isAwaiting = ({ reviewAt }: Run, at: string) => reviewAt?.toISOString() === at;

/** The run may have moved on while its step was prepared. */
const stepIf = (runId: string, isUnmoved: (run: Run) => boolean, step: Step) => async (tx: Tx) => {
  const held = await hold(tx, runId);
  if (held && isUnmoved(held.run)) await step(tx, held);
};

async function timeOut(tx: Tx, reporter: Reporter, held: Held, upSince: Date): Promise<void> {
  const { run, schedule, request } = held;
  const timeoutMs = timeoutOf(schedule.definition);
  // Time spent down is not the run's fault, so one that a restart interrupted has its time again.
  const reprieve = later(upSince, run.findings && !schedule.definition.prompt ? SUMMARY_WAIT_MS : timeoutMs);
  if (run.startedAt < upSince && reprieve > tx.now) return updateRun(tx, held, { reviewAt: reprieve });
  const busy = run.state === "thinking";
  // With nothing left to stop, its answer is on the way.
  if (busy && (await stopRuns(tx, request.sessionId)) === 0)
    return updateRun(tx, held, { reviewAt: later(tx.now, SECOND_MS) });
  if (run.findings) return report(tx, reporter, held, { missing: TOO_SLOW }, busy);
  const limit = formatDuration(timeoutMs);
  const why: Worded<string> = (t) =>
    busy
      ? t(`It was stopped at its timeout of ${limit}.`, `已达到 ${limit} 的超时上限，已停止。`)
      : t(
          `Its checks did not end in ${limit}. Is a worker running?`,
          `检查未在 ${limit} 内完成。请确认 worker 正在运行。`,
        );
  await fail(tx, held, why, { state: "timed_out", busy });
}

const ANSWERS_JOB = "schedules:answers";

/** A report that is complete without its summary waits no longer than this for one. */
const SUMMARY_WAIT_MS = 45 * SECOND_MS;

const checkRunner = new CheckRunner<ReportRequest>("schedules:checks");

const timeUp = (tx: Tx, { schedule }: Held) => later(tx.now, timeoutOf(schedule.definition));

async function start(reporter: Reporter, request: ReportRequest): Promise<Step> {
  if (!request.playbook) return (tx, held) => askAgent(tx, held, timeUp(tx, held));
  const wanted = await reporter.checksFor(request);
  return async (tx, held) => {
    const { schedule } = held;
    // A slow source must leave time for the report that says so.
    const deadlineMs = Math.min(wanted.deadlineMs, timeoutOf(schedule.definition) / 2);
    const asked = { ...wanted, deadlineMs, agent: schedule.definition.agent, actor: actorOf(schedule) };
    await checkRunner.ask(tx, { sessionId: request.sessionId, request: asked, purpose: request });
    await updateRun(tx, held, { state: "checking", reviewAt: timeUp(tx, held) });
  };
}

async function compose(reporter: Reporter, { purpose, result }: CheckedBatch<ReportRequest>): Promise<Step> {
  const keep = await reporter.compose(purpose, result.checks);
  return async (tx, held) => {
    const findings = await keep(tx);
    const { definition } = held.schedule;
    const needsAgent = definition.prompt || (result.agentHasModel && mustDeliver(definition, findings));
    if (!needsAgent) return readyToPublish(tx, held, { findings });
    const deadline = held.run.reviewAt ?? timeUp(tx, held);
    const summaryBy = later(tx.now, SUMMARY_WAIT_MS);
    await askAgent(tx, held, definition.prompt || deadline < summaryBy ? deadline : summaryBy, findings);
  };
}

async function askAgent(tx: Tx, held: Held, reviewAt: Date, findings?: Findings): Promise<void> {
  const { run, schedule, request } = held;
  await enqueue(tx, request.sessionId, {
    kind: "task",
    prompt: await briefFor(tx, held, findings),
    checks: [],
    hasEvidence: findings !== undefined,
    actor: actorOf(schedule),
    agent: schedule.definition.agent,
    reportTo: request.sessionId,
    reportAs: "report",
    errand: { reader: ANSWERS_JOB, id: run.id },
  });
  await updateRun(tx, held, { state: "thinking", findings, reviewAt });
}

async function takeAnswer(tx: Tx, { id, sessionId: _, ...answer }: ErrandResult): Promise<void> {
  const held = await hold(tx, id);
  if (!held) return;
  const spent = await spentOn(tx, held);
  if (held.run.state === "thinking") await readyToPublish(tx, held, { ...spent, answer });
  // It was told to stop, and only now is that certain.
  else await updateRun(tx, held, { ...spent, busy: false });
}

/** The table is declared beside the agents, which ops may not import. */
async function spentOn(tx: Tx, { request, schedule }: Held) {
  const rows = await tx
    .select({
      tokens: sql<number>`coalesce(sum(input_tokens + output_tokens), 0)::int`,
      costUsd: sql<number | null>`case when count(*) = 0 then 0 else sum(cost_usd) end`,
      costEstimated: sql<boolean>`coalesce(bool_or(estimated), false)`,
    })
    .from(sql`usage`)
    .where(sql`actor_id = ${actorOf(schedule).id} and session_id in (
      select id from sessions where id = ${request.sessionId} or parent_id = ${request.sessionId})`);
  return theRow(rows);
}
