import { eq } from "drizzle-orm";
import type { Actor } from "../../../core/chat/roles.ts";
import type { Tx } from "../../../core/runtime/runtime.ts";
import { MINUTE_MS, parseDuration } from "../../../core/util/clock.ts";
import type { ReportRequest } from "../../reports/request.ts";
import type { Definition } from "../definition.ts";
import { reviewRun } from "../review.ts";
import { type Run, type Schedule, scheduleRuns, schedules } from "../tables.ts";

/** A run and its schedule, both locked. */
export interface Held {
  run: Run;
  request: ReportRequest;
  schedule: Schedule;
}

export type Step = (tx: Tx, held: Held) => Promise<void>;

/** Undefined once the schedule has been deleted. */
export async function hold(tx: Tx, runId: string): Promise<Held | undefined> {
  const isRun = eq(scheduleRuns.id, runId);
  const itsId = tx.select({ id: scheduleRuns.scheduleId }).from(scheduleRuns).where(isRun);
  const [schedule] = await tx.select().from(schedules).where(eq(schedules.id, itsId)).for("no key update");
  const [run] = await tx.select().from(scheduleRuns).where(isRun);
  return schedule && run?.request ? { run, request: run.request, schedule } : undefined;
}

export async function updateRun(tx: Tx, { run }: Held, change: Partial<Run>): Promise<void> {
  await tx.update(scheduleRuns).set(change).where(eq(scheduleRuns.id, run.id));
  if (change.reviewAt) await reviewRun(tx, run.id, change.reviewAt);
}

export async function readyToPublish(tx: Tx, held: Held, change: Partial<Run>): Promise<void> {
  await updateRun(tx, held, { ...change, state: "publishing", reviewAt: tx.now });
}

/** Whoever made it, a schedule runs as a viewer, with a daily budget of its own. */
export const actorOf = ({ name }: Schedule): Actor => ({ id: `schedule:${name}`, name, role: "viewer" });

export const timeoutOf = ({ timeout, playbook }: Definition): number =>
  parseDuration(timeout ?? "") ?? (playbook ? 3 : 10) * MINUTE_MS;
