import { eq } from "drizzle-orm";
import { theRow } from "../../core/db/rows.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { formatTime, later, MINUTE_MS } from "../../core/util/clock.ts";
import { alertOfMonitor, sourceOfMonitor } from "../alerts/monitored.ts";
import { storeAlerts } from "../alerts/store.ts";
import type { Monitor } from "./config.ts";
import { type MonitorRow, monitors } from "./tables.ts";
import { digestOfTiming, expectedAfresh, expectedAfter } from "./timing.ts";

/** The least time between reminders, which reopen an incident that was resolved while the job is still down. */
const REMINDER_MS = 5 * MINUTE_MS;

export const isDown = ({ state }: Pick<MonitorRow, "state">): boolean => state === "missing" || state === "failed";

/** A monitor is watched from when it is first seen, so a job that never calls is missed too. */
export const firstRowOf = (monitor: Monitor, now: Date): MonitorRow => ({
  ...{ id: monitor.id, state: "waiting", timing: digestOfTiming(monitor), ...expectedAfresh(monitor, now) },
  ...{ calledAt: null, excused: false, output: null },
});

export async function saveMonitor(tx: Tx, { id, ...columns }: MonitorRow): Promise<void> {
  await tx.update(monitors).set(columns).where(eq(monitors.id, id));
}

async function raise(tx: Tx, monitor: Monitor, { state, calledAt, output }: MonitorRow): Promise<void> {
  const { id, timezone } = monitor;
  const last = calledAt && formatTime(calledAt, timezone);
  const silent = last ? `${id} has not called since ${last}` : `${id} has never called`;
  const summary = state === "failed" ? `${id} reported a failure at ${last}` : silent;
  await storeAlerts(tx, sourceOfMonitor(id), [
    { ...alertOfMonitor(id, monitor), summary, description: output ?? undefined },
  ]);
}

export const endAlert = (tx: Tx, id: string): Promise<void> =>
  storeAlerts(tx, sourceOfMonitor(id), [
    { ...alertOfMonitor(id, { severity: "info", labels: {} }), status: "resolved" },
  ]);

export async function noteCall(tx: Tx, monitor: Monitor, failure?: { output: string }): Promise<MonitorRow> {
  await tx.insert(monitors).values(firstRowOf(monitor, tx.now)).onConflictDoNothing();
  const before = theRow(await tx.select().from(monitors).where(eq(monitors.id, monitor.id)).for("update"));
  const row: MonitorRow = {
    ...{ ...firstRowOf(monitor, tx.now), ...expectedAfter(monitor, tx.now) },
    ...{ state: failure ? "failed" : "ok", calledAt: tx.now, output: failure?.output || null },
  };
  await saveMonitor(tx, row);
  if (failure) await raise(tx, monitor, row);
  else if (isDown(before)) await endAlert(tx, monitor.id);
  return row;
}

/** For a locked row that is due. It is due again when the job has missed its next run. */
export async function noteMissed(tx: Tx, monitor: Monitor, before: MonitorRow): Promise<void> {
  const next = expectedAfter(monitor, later(tx.now, -monitor.grace));
  const dueAt = new Date(Math.max(next.dueAt.getTime(), later(tx.now, REMINDER_MS).getTime()));
  const row: MonitorRow = { ...before, ...next, dueAt, state: before.state === "failed" ? "failed" : "missing" };
  await saveMonitor(tx, row);
  await raise(tx, monitor, row);
}
