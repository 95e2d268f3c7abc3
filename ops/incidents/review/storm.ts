import { and, eq, isNotNull, notInArray } from "drizzle-orm";
import { later, SECOND_MS } from "../../../core/clock.ts";
import type { Tx } from "../../../core/runtime.ts";
import { isActive } from "../alert-rows.ts";
import { alerts } from "../tables.ts";
import type { Stage } from "./review.ts";
import { isAudible } from "./survey.ts";

const PAGE_PAUSE_MS = 30 * SECOND_MS;

/** Selects the critical alerts whose name the incident's chats have not yet heard as critical. */
export function isNewTrouble(tx: Tx, incidentId: number) {
  const isCritical = and(eq(alerts.incidentId, incidentId), eq(alerts.severity, "critical"));
  const heard = tx
    .selectDistinct({ name: alerts.name })
    .from(alerts)
    .where(and(isCritical, isNotNull(alerts.told)));
  return and(isCritical, isActive, isAudible(tx.now), notInArray(alerts.name, heard));
}

/** A storm's alerts share nothing but their time, so whoever took it on has not answered for trouble of a new kind. */
export const followStorm: Stage = async ({ tx, incident, alerts: { untold }, dueAt }) => {
  if (!incident.storm || !incident.toldAt || incident.owes || untold === 0) return;
  if ((await tx.$count(alerts, isNewTrouble(tx, incident.id))) === 0) return;
  const allowedAt = later(incident.toldAt, PAGE_PAUSE_MS);
  if (allowedAt > tx.now) return dueAt(allowedAt);
  Object.assign(incident, { status: "open", owes: "widened" });
};
