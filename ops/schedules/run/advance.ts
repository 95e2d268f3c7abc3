import { eq } from "drizzle-orm";
import { literal } from "../../../core/chat/markdown.ts";
import { mayPass } from "../../../core/db/unavailable.ts";
import { errandResults } from "../../../core/errands/errands.ts";
import type { Job } from "../../../core/runtime/background.ts";
import type { Runtime, Tx } from "../../../core/runtime/runtime.ts";
import { stopRuns } from "../../../core/sessions/sessions.ts";
import { formatDuration, later, SECOND_MS } from "../../../core/util/clock.ts";
import { describeError } from "../../../core/util/errors.ts";
import type { Worded } from "../../../core/util/language.ts";
import type { Reporter } from "../../reports/reporter.ts";
import { runReview } from "../review.ts";
import { type Run, scheduleRuns } from "../tables.ts";
import { ANSWERS_JOB, checkRunner, compose, SUMMARY_WAIT_MS, start, takeAnswer } from "./gather.ts";
import { fail, publish, report, watchDelivery } from "./publish.ts";
import { type Held, hold, type Step, timeoutOf, updateRun } from "./step.ts";

/** The rest of the database's connections are for pages. */
const STEPS_AT_ONCE = 2;
const TOO_SLOW = { en: "it did not answer in time", zh: "模型未及时回答" };

/** Moves each run from stage to stage, one transaction a step, so that any gateway can take the next. */
export function advanceRuns(runtime: Runtime, reporter: Reporter): Job[] {
  const { db, clock, log } = runtime;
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
