import { and, eq, inArray, sql } from "drizzle-orm";
import { inserter } from "../../core/db/batched.ts";
import type { Job } from "../../core/runtime/background.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import { formatDuration, later, MINUTE_MS, SECOND_MS } from "../../core/util/clock.ts";
import { distinctBy } from "../../core/util/collections.ts";
import { boundsOf, subjectOf } from "../labels/subject.ts";
import { type Alert, digestOf } from "./alert.ts";
import { hear, patienceMs } from "./rhythm.ts";
import { alertmanager } from "./senders/alertmanager.ts";
import type { AlertsConfig } from "./senders/registry.ts";
import { storeAlerts } from "./store.ts";
import { watchdogs } from "./tables.ts";

const SHORTEST_PATIENCE_MS = 3 * MINUTE_MS;
/** Alertmanager goes on sending an alert for some minutes after Prometheus has stopped. */
const OVERLAP_MS = 10 * MINUTE_MS;

type Watchdog = typeof watchdogs.$inferSelect;

/** A rule that always fires, to show that Prometheus and Alertmanager work. The second is its older name. */
export const WATCHDOG_NAMES = ["Watchdog", "DeadMansSwitch"];

export const isWatchdog = ({ labels }: Alert): boolean => WATCHDOG_NAMES.includes(labels.alertname ?? "");

/** These serve Alertmanager's own workings, and report no trouble. */
export const isPlumbing = (alert: Alert): boolean => isWatchdog(alert) || alert.labels.alertname === "InfoInhibitor";

const placeOf = ({ labels }: Alert) => digestOf([boundsOf(subjectOf(labels)), labels.prometheus]);

function lossOf(watchdog: Alert, status: Alert["status"], summary?: string): Alert {
  const { alertname: _name, severity: _severity, ...labels } = watchdog.labels;
  const description = "Other alerts may not be getting through. Check Prometheus, Alertmanager and the way from there.";
  const identity = digestOf(["watchdog", placeOf(watchdog)]);
  return { identity, status, name: "WatchdogLost", severity: "critical", summary, description, labels, isOurs: true };
}

/** Of those that have stopped, the ones whose work none of the `living` carries on: a replica, or itself relabelled. */
function lostAmong(stopped: Pick<Watchdog, "alert" | "heardAt">[], living: Watchdog[]) {
  if (stopped.length === 0) return [];
  const places = new Set(living.map(({ alert }) => placeOf(alert)));
  const hasSuccessor = ({ alert: { labels }, heardAt }: (typeof stopped)[number]) =>
    living.some(
      (next) =>
        later(next.firstHeardAt, OVERLAP_MS) > heardAt &&
        Object.entries(labels).every(([label, value]) => next.alert.labels[label] === value),
    );
  return stopped.filter((one) => !places.has(placeOf(one.alert)) && !hasSuccessor(one));
}

const insertWatchdogs = inserter(watchdogs, ["source", "identity", "alert", "firstHeardAt", "heardAt", "gapsMs"]);

const watchdogsOf = (tx: Tx, source: string) =>
  tx.select().from(watchdogs).where(eq(watchdogs.source, source)).for("update");

async function forget(tx: Tx, source: string, gone: { identity: string }[]): Promise<void> {
  const identities = gone.map(({ identity }) => identity);
  await tx.delete(watchdogs).where(and(eq(watchdogs.source, source), inArray(watchdogs.identity, identities)));
}

/** Notes the beats among `alerts`, and returns what they say of the alert that stands for their loss. */
export async function hearWatchdogs(tx: Tx, source: string, alerts: Alert[], heardAt: Date): Promise<Alert[]> {
  if (!alerts.some(isWatchdog)) return [];
  const living = new Map((await watchdogsOf(tx, source)).map((row) => [row.identity, row]));
  const isOvertaken = ({ identity }: Alert) => {
    const knownAt = living.get(identity)?.heardAt;
    return knownAt && knownAt > heardAt && knownAt <= tx.now;
  };
  const latest = alerts.filter((alert) => isWatchdog(alert) && !isOvertaken(alert));
  const heard = distinctBy(latest, ({ identity }) => identity);
  // In a group with other alerts it is also sent whenever they change.
  const isReminder = alerts.every(({ identity, status }) => status === "firing" && living.has(identity));
  const beats: Watchdog[] = [];
  const ends: Pick<Watchdog, "alert" | "heardAt">[] = [];
  for (const alert of heard) {
    const [{ identity }, known] = [alert, living.get(alert.identity)];
    const beat = {
      source,
      identity,
      alert,
      firstHeardAt: known?.firstHeardAt ?? heardAt,
      ...hear(known, heardAt, isReminder),
    };
    living.delete(identity);
    if (alert.status === "resolved") ends.push(beat);
    else {
      beats.push(beat);
      living.set(identity, beat);
    }
  }
  await forget(tx, source, heard);
  await insertWatchdogs(tx, beats);
  return [
    ...beats.map(({ alert }) => lossOf(alert, "resolved")),
    ...lostAmong(ends, [...living.values()]).map(({ alert }) =>
      lossOf(alert, "firing", `${source} has lost its Prometheus`),
    ),
  ];
}

/** A lost Watchdog is forgotten until it beats again, so one that was retired pages only once. */
export function pageForLostWatchdogs(runtime: Runtime, config: AlertsConfig): Job {
  const { db, clock, startedAt: listeningSince } = runtime;

  function isOverdue(watchdog: Pick<Watchdog, "source" | "heardAt" | "gapsMs">, now: Date): boolean {
    const usualMs = Math.max(SHORTEST_PATIENCE_MS, patienceMs(watchdog, alertmanager.remindsEveryMs));
    const waitMs = config.alert_sources[watchdog.source]?.stale_after ?? usualMs;
    // No beat could arrive while nothing listened.
    return later(watchdog.heardAt, waitMs) <= now && later(listeningSince, Math.min(waitMs, 5 * MINUTE_MS)) <= now;
  }

  async function mourn(tx: Tx, source: string): Promise<void> {
    const all = await watchdogsOf(tx, source);
    const overdue = all.filter((one) => isOverdue(one, tx.now));
    const living = all.filter((one) => !overdue.includes(one));
    await forget(tx, source, overdue);
    // A source that has left the config is meant to be quiet. One that lacks its secret is not.
    const isExpected = config.alert_sources[source] || runtime.disabled.some(({ id }) => id === source);
    const losses = lostAmong(overdue, living).map(({ alert, heardAt }) =>
      lossOf(alert, "firing", `${source} has been silent for ${formatDuration(tx.now.getTime() - heardAt.getTime())}`),
    );
    if (isExpected && losses.length > 0) await storeAlerts(tx, source, losses);
  }

  return {
    name: "watchdogs",
    role: "gateway",
    when: sql`exists (select from ${watchdogs})`,
    everyMs: 5 * SECOND_MS,
    exclusive: true,
    async run() {
      const { source, heardAt, gapsMs } = watchdogs;
      const all = await db.select({ source, heardAt, gapsMs }).from(watchdogs);
      const behind = new Set(all.flatMap((one) => (isOverdue(one, clock.now()) ? one.source : [])));
      for (const id of behind) await transact(runtime, (tx) => mourn(tx, id));
    },
  };
}
