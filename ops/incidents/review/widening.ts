import { and, eq, isNotNull, notInArray, sql } from "drizzle-orm";
import { later, MINUTE_MS, SECOND_MS } from "../../../core/clock.ts";
import type { Tx } from "../../../core/runtime.ts";
import { isActive } from "../alert-rows.ts";
import { isAcknowledged } from "../incidents.ts";
import { alerts, type Incident } from "../tables.ts";
import type { Stage } from "./review.ts";
import { isAudible } from "./survey.ts";

const STORM_PAUSE_MS = 30 * SECOND_MS;
/** Keeps a failure that spreads host by host from answering each acknowledgement with a page. */
const ACKNOWLEDGED_PAUSE_MS = MINUTE_MS;

/** Selects the critical alerts that nobody has answered for: in a storm that is still paging, those of a new name. */
export function isNewTrouble(tx: Tx, { id, acknowledgedUntil }: Incident) {
  const isOurs = eq(alerts.incidentId, id);
  const isCritical = and(isOurs, eq(alerts.severity, "critical"));
  const [what, isKnown] = acknowledgedUntil
    ? [sql`coalesce(${alerts.subject}, ${alerts.key})`, and(isOurs, eq(alerts.acknowledgedAs, "critical"))]
    : [sql`${alerts.name}`, and(isCritical, isNotNull(alerts.told))];
  const known = tx.selectDistinct({ what }).from(alerts).where(isKnown);
  return and(isCritical, isActive, isAudible(tx.now), notInArray(what, known));
}

/** An acknowledgement covers what fired when it was given, and a storm's alerts share nothing but their time. */
export const followWidening: Stage = async ({ tx, incident, alerts: { untold }, dueAt }) => {
  const isTaken = isAcknowledged(incident);
  if (!incident.toldAt || incident.owes || !(isTaken || (incident.storm && untold > 0))) return;
  if ((await tx.$count(alerts, isNewTrouble(tx, incident))) === 0) return;
  const [since, pauseMs] = isTaken ? [incident.widenedAt, ACKNOWLEDGED_PAUSE_MS] : [incident.toldAt, STORM_PAUSE_MS];
  // A pause that began in the future is from before the clock was set back.
  if (since && since <= tx.now && later(since, pauseMs) > tx.now) return dueAt(later(since, pauseMs));
  Object.assign(incident, { status: "open", owes: "widened", widenedAt: tx.now });
};
