import { and, eq } from "drizzle-orm";
import { formatDuration, later, MINUTE_MS, SECOND_MS } from "../../core/clock.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime.ts";
import type { OpsConfig } from "../config.ts";
import { boundsOf, subjectOf } from "../diagnosis/topology/subject.ts";
import { type Alert, digestOf } from "./alert.ts";
import { hear, patienceMs } from "./rhythm.ts";
import { alertmanager } from "./senders/alertmanager.ts";
import { storeAlerts } from "./store.ts";
import { watchdogs } from "./tables.ts";

const SHORTEST_PATIENCE_MS = 3 * MINUTE_MS;

/** A rule that always fires, to show that Prometheus and Alertmanager work. The second is its older name. */
const isWatchdog = ({ labels }: Alert) => labels.alertname === "Watchdog" || labels.alertname === "DeadMansSwitch";

/** These serve Alertmanager's own workings, and report no trouble. */
export const isPlumbing = (alert: Alert): boolean => isWatchdog(alert) || alert.labels.alertname === "InfoInhibitor";

const placeOf = ({ labels }: Alert) => digestOf([boundsOf(subjectOf(labels)), labels.prometheus]);

function lossOf(watchdog: Alert, status: Alert["status"], summary?: string): Alert {
  const { alertname: _name, severity: _severity, ...labels } = watchdog.labels;
  const description = "Other alerts may not be getting through. Check Prometheus, Alertmanager and the way from there.";
  const identity = digestOf(["watchdog", placeOf(watchdog)]);
  return { identity, status, name: "WatchdogLost", severity: "critical", summary, description, labels, isOurs: true };
}

/** Notes the beats among `alerts`, and returns what they say of the alert that stands for their loss. */
export async function hearWatchdogs(tx: Tx, source: string, alerts: Alert[], heardAt: Date): Promise<Alert[]> {
  const news: Alert[] = [];
  // Beats first: when its labels change, the old Watchdog ends beside a new one that is alive.
  const [beats, ends] = ["firing", "resolved"].map((wanted) =>
    alerts.filter((alert) => isWatchdog(alert) && alert.status === wanted),
  );
  for (const alert of [...(beats ?? []), ...(ends ?? [])]) {
    const place = placeOf(alert);
    const isIt = and(eq(watchdogs.source, source), eq(watchdogs.place, place));
    const [known] = await tx.select().from(watchdogs).where(isIt).for("update");
    const isLate = known && known.heardAt > heardAt && known.heardAt <= tx.now;
    if (isLate || (known && known.alert.identity !== alert.identity && alert.status === "resolved")) continue;
    await tx.delete(watchdogs).where(isIt);
    if (alert.status === "resolved") {
      news.push(lossOf(alert, "firing", `${source} says that its Watchdog has stopped`));
      continue;
    }
    // In a group with other alerts it is also sent whenever they change.
    await tx.insert(watchdogs).values({ source, place, alert, ...hear(known, heardAt, alerts.every(isWatchdog)) });
    news.push(lossOf(alert, "resolved"));
  }
  return news;
}

/** A lost Watchdog is forgotten until it beats again, so one that was retired pages only once. */
export function pageForLostWatchdogs(runtime: Runtime, config: OpsConfig): void {
  const { db, clock, background } = runtime;
  // No beat could arrive while nothing listened.
  const listeningSince = clock.now();
  background.add({
    name: "watchdogs",
    everyMs: 5 * SECOND_MS,
    exclusive: true,
    async run() {
      for (const watchdog of await db.select().from(watchdogs)) {
        const { source, place, alert, heardAt } = watchdog;
        const settings = config.alert_sources[source];
        const usualMs = Math.max(SHORTEST_PATIENCE_MS, patienceMs(watchdog, alertmanager.remindsEveryMs));
        const waitMs = settings?.stale_after ?? usualMs;
        const graceEndsAt = later(listeningSince, Math.min(waitMs, 5 * MINUTE_MS));
        if (later(heardAt, waitMs) > clock.now() || graceEndsAt > clock.now()) continue;
        await transact(runtime, async (tx) => {
          const isIt = and(eq(watchdogs.source, source), eq(watchdogs.place, place), eq(watchdogs.heardAt, heardAt));
          const lost = await tx.delete(watchdogs).where(isIt).returning();
          // A source that has left the config is meant to be quiet. One that lacks its secret is not.
          const isExpected = settings || runtime.disabled.some(({ id }) => id === source);
          if (lost.length === 0 || !isExpected) return;
          const summary = `no Watchdog from ${source} for ${formatDuration(tx.now.getTime() - heardAt.getTime())}`;
          await storeAlerts(tx, source, [lossOf(alert, "firing", summary)]);
        });
      }
    },
  });
}
