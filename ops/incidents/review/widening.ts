import { and, eq, isNotNull, sql } from "drizzle-orm";
import type { Tx } from "../../../core/runtime/runtime.ts";
import { later, MINUTE_MS, SECOND_MS } from "../../../core/util/clock.ts";
import { isActive, isAmong, worstAlerts } from "../alert-rows.ts";
import { CHANGES_SHOWN, type Changes } from "../cards/notices.ts";
import { isAcknowledged } from "../incidents.ts";
import { isAudible } from "../survey.ts";
import { alerts, type Incident } from "../tables.ts";
import type { Stage } from "./stage.ts";

const STORM_PAUSE_MS = 30 * SECOND_MS;
/** Keeps a failure that spreads host by host from answering each acknowledgement with a page. */
const ACKNOWLEDGED_PAUSE_MS = MINUTE_MS;

/**
 * The critical alerts that nobody has answered for: in a storm that is still paging, those of a new name. A window
 * function, since a join on a table that has just grown by a flood may be planned as a loop within a loop.
 */
export async function newTroubleIn(tx: Tx, { id, acknowledgedUntil }: Incident): Promise<Changes> {
  const isCritical = eq(alerts.severity, "critical");
  const [what, isKnown] = acknowledgedUntil
    ? [sql`coalesce(${alerts.subject}, ${alerts.key})`, eq(alerts.acknowledgedAs, "critical")]
    : [alerts.name, and(isCritical, isNotNull(alerts.told))];
  const isNew = and(
    isCritical,
    isActive,
    isAudible(tx.now),
    sql`bool_or(${isKnown}) over (partition by ${what}) is not true`,
  );
  const judged = tx
    .select({ key: alerts.key, isNew: sql`${isNew}`.as("is_new") })
    .from(alerts)
    .where(eq(alerts.incidentId, id))
    .as("judged");
  const found = await tx
    .select({ key: judged.key, total: sql`count(*) over ()`.mapWith(Number) })
    .from(judged)
    .where(sql`${judged.isNew}`)
    .limit(CHANGES_SHOWN);
  const keys = found.map(({ key }) => key);
  const shown = keys.length > 0 ? await worstAlerts(tx, id, CHANGES_SHOWN, isAmong(alerts.key, keys)) : [];
  return { shown, more: (found[0]?.total ?? 0) - shown.length };
}

/** An acknowledgement covers what fired when it was given, and a storm's alerts share nothing but their time. */
export const followWidening: Stage = async ({ tx, incident, alerts: { untold }, dueAt }) => {
  const isTaken = isAcknowledged(incident);
  if (!incident.toldAt || incident.owes || !(isTaken || (incident.storm && untold > 0))) return;
  if ((await newTroubleIn(tx, incident)).shown.length === 0) return;
  const [since, pauseMs] = isTaken ? [incident.widenedAt, ACKNOWLEDGED_PAUSE_MS] : [incident.toldAt, STORM_PAUSE_MS];
  // A pause that began in the future is from before the clock was set back.
  if (since && since <= tx.now && later(since, pauseMs) > tx.now) return dueAt(later(since, pauseMs));
  Object.assign(incident, { status: "open", owes: "widened", widenedAt: tx.now });
};
