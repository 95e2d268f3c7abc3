import { and, desc, eq, gt, inArray, or } from "drizzle-orm";
import type { Db } from "../../core/db/store.ts";
import { DAY_MS, later } from "../../core/util/clock.ts";
import { distinctBy } from "../../core/util/collections.ts";
import type { Alert } from "../alerts/alert.ts";
import { alertDeliveries } from "../alerts/tables.ts";
import { alerts } from "../incidents/tables.ts";
import { LOOKBACK_DAYS } from "../silences/coverage.ts";

/** Of those in incidents, and again of those in requests. */
const MOST_READ = 5000;

export interface Recent {
  source: string;
  alert: Alert;
  at: Date;
}

/** A dropped alert is in no incident, and is known only from the request that brought it. */
async function inRequests(db: Db, since: Date): Promise<Recent[]> {
  const { id, source, content, alertCount, receivedAt, state } = alertDeliveries;
  const newest = await db
    .select({ id, alertCount })
    .from(alertDeliveries)
    .where(and(gt(receivedAt, since), inArray(state, ["pending", "handled"]), gt(alertCount, 0)))
    .orderBy(desc(id))
    .limit(MOST_READ);
  const taken: number[] = [];
  let room = MOST_READ;
  for (const request of newest) {
    if (request.alertCount > room) continue;
    room -= request.alertCount;
    taken.push(request.id);
  }
  const rows = await db.select({ source, content, at: receivedAt }).from(alertDeliveries).where(inArray(id, taken));
  return rows.flatMap(({ content, ...row }) =>
    (JSON.parse(content) as Alert[]).flatMap((alert) => (alert.status === "firing" ? { ...row, alert } : [])),
  );
}

/** Each once, oldest first. */
export async function recentlyFired(db: Db, now: Date): Promise<Recent[]> {
  const since = later(now, -LOOKBACK_DAYS * DAY_MS);
  const inIncidents = await db
    .select({ source: alerts.source, alert: alerts.alert, at: alerts.startedAt })
    .from(alerts)
    .where(or(gt(alerts.changedAt, since), eq(alerts.firing, true)))
    .orderBy(desc(alerts.incidentId))
    .limit(MOST_READ);
  const all = [...inIncidents, ...(await inRequests(db, since))];
  const keyOf = ({ source, alert }: Recent) => `${source} ${alert.identity} ${alert.severity}`;
  const oldestFirst = (a: Recent, b: Recent) => a.at.getTime() - b.at.getTime();
  return distinctBy(all, keyOf).sort(oldestFirst);
}

export interface SeenLabels {
  alerts: number;
  days: number;
  labels: string[];
}

export async function recentLabels(db: Db, now: Date): Promise<SeenLabels> {
  const recent = await recentlyFired(db, now);
  const labels = new Set(recent.flatMap(({ alert }) => Object.keys(alert.labels)));
  return { alerts: recent.length, days: LOOKBACK_DAYS, labels: [...labels].sort() };
}
