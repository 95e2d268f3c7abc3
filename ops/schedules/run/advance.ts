import { asc, lte } from "drizzle-orm";
import { literal } from "../../../core/chat/markdown.ts";
import { mayPass } from "../../../core/db/unavailable.ts";
import { onErrandResult } from "../../../core/errands/errands.ts";
import { type Runtime, type Tx, transact } from "../../../core/runtime/runtime.ts";
import { stopRuns } from "../../../core/sessions/sessions.ts";
import { formatDuration, later, SECOND_MS } from "../../../core/util/clock.ts";
import { describeError } from "../../../core/util/errors.ts";
import type { Worded } from "../../../core/util/language.ts";
import type { Reporter } from "../../reports/reporter.ts";
import { RUNS_JOB } from "../due.ts";
import { type Run, scheduleRuns } from "../tables.ts";
import { ANSWERS_JOB, checkRunner, compose, SUMMARY_WAIT_MS, start, takeAnswer } from "./gather.ts";
import { fail, publish, report, watchDelivery } from "./publish.ts";
import { type Held, hold, type Step, timeoutOf, updateRun } from "./step.ts";

const REVIEWED_PER_TURN = 100;
const TOO_SLOW = { en: "it did not answer in time", zh: "模型未及时回答" };

/** Moves each run from stage to stage, one transaction a step, so that any gateway can take the next. */
export function advanceRuns(runtime: Runtime, reporter: Reporter): void {
  const { db, clock, log, background } = runtime;
  const upSince = clock.now();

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

  async function review(run: Run): Promise<void> {
    const take = (step: Step) =>
      transact(runtime, async (tx) => {
        const held = await hold(tx, run.id);
        if (held?.run.state === run.state && held.run.reviewAt && held.run.reviewAt <= tx.now) await step(tx, held);
      });
    await stepFor(run)
      .then(take)
      .catch((error: unknown) => take(failure(error)));
  }

  checkRunner.onResult(runtime, async (batch) => {
    const step = await compose(reporter, batch).catch(failure);
    return async (tx) => {
      const held = await hold(tx, batch.purpose.id);
      if (held?.run.state === "checking") await step(tx, held);
    };
  });
  onErrandResult(runtime, ANSWERS_JOB, takeAnswer);
  background.add({
    name: RUNS_JOB,
    everyMs: SECOND_MS,
    async run() {
      const due = await db
        .select()
        .from(scheduleRuns)
        .where(lte(scheduleRuns.reviewAt, clock.now()))
        .orderBy(asc(scheduleRuns.reviewAt))
        .limit(REVIEWED_PER_TURN);
      for (const run of due) await review(run);
      return due.length === REVIEWED_PER_TURN;
    },
  });
}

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
