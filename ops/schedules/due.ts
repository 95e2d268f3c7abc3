import { createHash, randomUUID } from "node:crypto";
import { and, asc, eq, lte, sql } from "drizzle-orm";
import { type ScheduledTask, schedule as tickAt } from "node-cron";
import type { Actor } from "../../core/chat/roles.ts";
import { mayPass } from "../../core/db/unavailable.ts";
import { type Job, NOW } from "../../core/runtime/background.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import { openSession } from "../../core/sessions/sessions.ts";
import { later, MINUTE_MS } from "../../core/util/clock.ts";
import { describeError, WordedRefusal } from "../../core/util/errors.ts";
import type { SchedulesConfig } from "./config.ts";
import { definitionSchema } from "./definition.ts";
import { lastRunIn } from "./history.ts";
import { countFailure, giveUp } from "./owner.ts";
import { reportScopeOf } from "./report-scope.ts";
import { reviewRun } from "./review.ts";
import { busyRun, followConfig, noteChange, updateSchedule } from "./store.ts";
import { type Run, type Schedule, scheduleRuns, schedules } from "./tables.ts";
import { calendarOf, whatIsDue } from "./timing.ts";

const DUE_JOB = "schedules";
const TICKING = { timezone: "UTC", suppressMissedWarning: true };
const LATE_AFTER_MS = MINUTE_MS;
const CLAIMED_PER_TURN = 100;

export const isOverdue = ({ nextRunAt }: Schedule, now: Date): boolean =>
  nextRunAt !== null && later(nextRunAt, LATE_AFTER_MS) < now;

/** The same on every replica and after every restart. */
export function runIdOf(scheduleId: string, dueAt: Date): string {
  const hex = createHash("sha256").update(`${scheduleId} ${dueAt.toISOString()}`).digest("hex");
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-8$3-8$4-$5");
}

/** node-cron only ticks, so that a run starts on the minute. A lost tick loses nothing: times are in the database. */
export function claimWhenDue(runtime: Runtime, config: SchedulesConfig): Job {
  let ticker: ScheduledTask | undefined;
  return {
    name: DUE_JOB,
    role: "gateway",
    when: sql`(select min(${schedules.nextRunAt}) from ${schedules}) <= ${NOW}`,
    async run() {
      if (!ticker) await transact(runtime, (tx) => followConfig(tx, config));
      ticker ??= tickAt("* * * * *", () => runtime.background.runNow(DUE_JOB), TICKING);
      return claimDue(runtime);
    },
    windDown: () => ticker?.destroy(),
  };
}

/** Starts a run of each schedule whose time has come. Returns true when more may be waiting. */
async function claimDue(runtime: Runtime): Promise<boolean> {
  const isDue = lte(schedules.nextRunAt, runtime.clock.now());
  const due = await runtime.db
    .select({ id: schedules.id })
    .from(schedules)
    .where(isDue)
    .orderBy(asc(schedules.nextRunAt))
    .limit(CLAIMED_PER_TURN);
  for (const { id } of due) {
    const ifStillDue = (work: (tx: Tx, schedule: Schedule) => Promise<void>) =>
      transact(runtime, async (tx) => {
        const [schedule] = await tx
          .select()
          .from(schedules)
          .where(and(eq(schedules.id, id), isDue))
          .for("no key update");
        if (schedule) await work(tx, schedule);
      });
    await ifStillDue(claim).catch((error: unknown) => {
      if (mayPass(error)) throw error;
      return ifStillDue((tx, schedule) => giveUp(tx, schedule, describeError(error)));
    });
  }
  return due.length === CLAIMED_PER_TURN;
}

async function claim(tx: Tx, schedule: Schedule): Promise<void> {
  const { definition, timedAt } = schedule;
  const [issue] = definitionSchema.safeParse(definition).error?.issues ?? [];
  if (issue) throw new Error(`Its stored ${issue.path.join(".") || "definition"} ${issue.message}.`);
  const owed = schedule.nextRunAt ?? tx.now;
  const { dueAt, missed, missedMore, nextRunAt = null } = whatIsDue(calendarOf(definition, timedAt), owed, tx.now);
  const more = missedMore ? " Later times were missed too, and are not listed." : "";
  await passOver(tx, schedule, missed, "missed", `Dutyroom was not running at this time.${more}`);

  const blocker = await busyRun(tx, schedule);
  const moved = await updateSchedule(tx, schedule, { nextRunAt, ...(!blocker && { lastDueAt: dueAt }) });
  if (!blocker) {
    return begin(tx, schedule, { id: runIdOf(schedule.id, dueAt), dueAt, askedBy: null }, isOverdue(schedule, tx.now));
  }
  await passOver(tx, schedule, [dueAt], "skipped", "The previous run had not ended.");
  if (blocker.endedAt && later(blocker.endedAt, MINUTE_MS) < tx.now)
    await countFailure(tx, moved, "A run that timed out has still not stopped. Check that a worker is running.");
}

async function passOver(tx: Tx, { id }: Schedule, times: Date[], state: Run["state"], error: string): Promise<void> {
  if (times.length === 0) return;
  const alike = { scheduleId: id, state, error, startedAt: tx.now, endedAt: tx.now };
  const rows = times.map((dueAt) => ({ ...alike, id: runIdOf(id, dueAt), dueAt }));
  await tx.insert(scheduleRuns).values(rows).onConflictDoNothing();
  tx.record(undefined, { type: "record.changed", kind: "schedule", id, change: `run.${state}` });
}

/** Each run has a session of its own, so none inherits the context of the one before. */
async function begin(tx: Tx, schedule: Schedule, run: Pick<Run, "id" | "dueAt" | "askedBy">, late: boolean) {
  const { name, definition, lastDueAt } = schedule;
  const session = await openSession(tx, { key: `schedule:${name}:${run.id}`, kind: "schedule", privacy: "shared" });
  // A quiet report counts too, or the faults that it cleared would be taken up again.
  const previous = await lastRunIn(tx, schedule, ["succeeded", "quiet"]);
  const request = {
    ...{ id: run.id, name, late, playbook: definition.playbook, timezone: definition.timezone },
    period: { from: lastDueAt?.toISOString(), to: run.dueAt.toISOString() },
    previousId: previous?.id,
    scope: reportScopeOf(tx.directory, schedule),
    isPrivate: schedule.privateTo !== null,
    sessionId: session.id,
  };
  const fresh = {
    scheduleId: schedule.id,
    state: "starting",
    busy: true,
    reviewAt: tx.now,
    startedAt: tx.now,
  } as const;
  // A clock that was set back can make a time that has already run come due again.
  await tx
    .insert(scheduleRuns)
    .values({ ...run, ...fresh, request })
    .onConflictDoNothing();
  tx.record(session.id, { type: "record.changed", kind: "schedule", id: schedule.id, change: "run.started" });
  await reviewRun(tx, run.id, tx.now);
}

/** Works on a paused schedule too, and moves none of its times. */
export async function runNow(tx: Tx, actor: Actor, schedule: Schedule): Promise<void> {
  if (await busyRun(tx, schedule)) {
    throw new WordedRefusal(409, "schedule_running", (t) =>
      t(`"${schedule.name}" is running now. Wait for it to end.`, `“${schedule.name}”正在运行，请等它结束。`),
    );
  }
  await noteChange(tx, actor, schedule, "triggered");
  await begin(tx, schedule, { id: randomUUID(), dueAt: tx.now, askedBy: actor.name }, false);
}
