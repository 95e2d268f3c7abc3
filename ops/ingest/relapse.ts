import { and, eq, gt, or } from "drizzle-orm";
import type { Tx } from "../../core/runtime/runtime.ts";
import { later } from "../../core/util/clock.ts";
import { isActive, isAmong } from "../incidents/alert-rows.ts";
import type { Tracked } from "../incidents/news.ts";
import { alerts, type Incident } from "../incidents/tables.ts";

/**
 * An incident keeps its worst severity, so a return to it is no rise. It is news all the same, once the incident has
 * been milder for the flap window. `firing` must not be stored yet.
 */
export async function isRelapse(tx: Tx, incident: Incident, firing: Tracked[], flapWindowMs: number): Promise<boolean> {
  if (!incident.toldAt || incident.owes) return false;
  const keys = firing.flatMap(({ key, severity, state, silencedUntil }) => {
    const isAudible = !silencedUntil || silencedUntil <= tx.now;
    return severity === incident.severity && state === "firing" && isAudible ? key : [];
  });
  if (keys.length === 0) return false;
  const isAsBad = eq(alerts.severity, incident.severity);
  const isOneOfThem = isAmong(alerts.key, keys);
  const changedLately = gt(alerts.changedAt, later(tx.now, -flapWindowMs));
  const [known] = await tx
    .select({ key: alerts.key })
    .from(alerts)
    .where(
      and(eq(alerts.incidentId, incident.id), or(and(isAsBad, isActive), and(or(isAsBad, isOneOfThem), changedLately))),
    )
    .limit(1);
  return !known;
}
