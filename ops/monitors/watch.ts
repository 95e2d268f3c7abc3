import { eq, sql } from "drizzle-orm";
import { fromNow, type Job, NOW, ONLY_AT_START } from "../../core/runtime/background.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import { type Clock, DAY_MS, later, SECOND_MS } from "../../core/util/clock.ts";
import { oncePer } from "../../core/util/collections.ts";
import { WAKE_ALERT_JOBS } from "../alerts/wake.ts";
import { type Monitor, type MonitorsConfig, monitorsIn } from "./config.ts";
import { endAlert, firstRowOf, isDown, noteMissed, saveMonitor } from "./states.ts";
import { type MonitorRow, monitors, monitorWatch } from "./tables.ts";
import { type Downtime, digestOfTiming, expectedAfresh, expectedAfter, mayHaveLostCall } from "./timing.ts";

/** How often it is written down that somebody listens. */
const NOTE_EVERY_MS = 15 * SECOND_MS;

const readClocks = (clock: Clock) => ({
  shownMs: clock.now().getTime(),
  runningMs: clock.runningMs?.() ?? performance.now(),
  realMs: performance.now(),
});

type Clocks = ReturnType<typeof readClocks>;

/** Kept for the process, since a change of the config makes a new job but is no downtime. */
const lastTurnIn = oncePer((_runtime: Runtime): { at?: Clocks } => ({}));

/** It has just started or failed, or the process was stopped, or the host slept or its clock was set. */
function wasAway(last: Clocks | undefined, now: Clocks): boolean {
  if (!last) return true;
  const jumpMs = now.shownMs - last.shownMs - (now.runningMs - last.runningMs);
  return Math.max(Math.abs(jumpMs), now.realMs - last.realMs) > 2 * NOTE_EVERY_MS;
}

export function watchMonitors(runtime: Runtime, config: MonitorsConfig): Job {
  const { clock } = runtime;
  const [watched, lastTurn] = [monitorsIn(config), lastTurnIn(runtime)];
  const isNoted = sql`exists (select from ${monitorWatch}
    where ${monitorWatch.listenedAt} between ${fromNow(-NOTE_EVERY_MS)} and ${fromNow(NOTE_EVERY_MS)})`;
  return {
    name: "monitors",
    role: "gateway",
    when:
      watched.length > 0
        ? sql`(select min(${monitors.dueAt}) from ${monitors}) <= ${NOW} or not ${isNoted}`
        : ONLY_AT_START,
    // A gateway without monitors only clears up, and must not keep the job from one that has some.
    exclusive: watched.length > 0,
    async run() {
      const [last, now] = [lastTurn.at, readClocks(clock)];
      lastTurn.at = undefined;
      await transact(runtime, (tx) => takeTurn(tx, watched, runtime, wasAway(last, now)));
      lastTurn.at = now;
    },
  };
}

async function takeTurn(tx: Tx, watched: Monitor[], { disabled }: Runtime, isBack: boolean): Promise<void> {
  const downtime = watched.length > 0 ? await noteListening(tx, isBack) : undefined;
  const stored = await tx.select().from(monitors).orderBy(monitors.id).for("update");
  const rows = new Map(stored.map((row) => [row.id, row]));
  for (const monitor of watched) {
    const before = rows.get(monitor.id);
    rows.delete(monitor.id);
    if (before) await look(tx, monitor, before, downtime);
    else await tx.insert(monitors).values(firstRowOf(monitor, tx.now)).onConflictDoNothing();
  }
  for (const row of rows.values()) {
    const isOnlyDisabled = disabled.some(({ section, id }) => section === "monitors" && id === row.id);
    if (!isOnlyDisabled && !tx.directory.isOutdated) await forget(tx, row);
    else if (row.dueAt <= tx.now) await rest(tx, row);
  }
}

async function noteListening(tx: Tx, isBack: boolean): Promise<Downtime | undefined> {
  const [before] = await tx.select().from(monitorWatch).for("update");
  const set = { listenedAt: tx.now };
  await tx.insert(monitorWatch).values(set).onConflictDoUpdate({ target: monitorWatch.id, set });
  return isBack && before ? { from: before.listenedAt, until: tx.now } : undefined;
}

async function look(tx: Tx, monitor: Monitor, before: MonitorRow, downtime: Downtime | undefined): Promise<void> {
  const timing = digestOfTiming(monitor);
  const wasSetBack = downtime && downtime.from > downtime.until && before.dueAt > expectedAfter(monitor, tx.now).dueAt;
  if (before.timing !== timing || wasSetBack)
    return saveMonitor(tx, { ...before, timing, ...expectedAfresh(monitor, tx.now) });
  if (downtime && mayHaveLostCall(before, downtime))
    return saveMonitor(tx, { ...before, excused: true, ...expectedAfresh(monitor, tx.now) });
  if (before.dueAt <= tx.now) await noteMissed(tx, monitor, before);
}

/** A monitor that has left the config can never call again, so its incident recovers. */
async function forget(tx: Tx, row: MonitorRow): Promise<void> {
  await tx.delete(monitors).where(eq(monitors.id, row.id));
  if (!isDown(row)) return;
  await endAlert(tx, row.id);
  tx.publish({ type: "nudge", job: WAKE_ALERT_JOBS });
}

/** One that lacks its secret takes no calls. It starts afresh once it has it, and its incident stays meanwhile. */
const rest = (tx: Tx, row: MonitorRow) => saveMonitor(tx, { ...row, timing: "", dueAt: later(tx.now, DAY_MS) });
