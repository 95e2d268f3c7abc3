import { and, count, eq, isNotNull, ne, notExists, sql } from "drizzle-orm";
import { MOST_COUNTED } from "../../core/metrics/backlog.ts";
import type { Scrape } from "../../core/metrics/feature-metrics.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { sessionChats } from "../../core/sessions/tables.ts";
import { ALERT_SEVERITIES } from "../alerts/alert.ts";
import { LIVE_STATUSES } from "./incidents.ts";
import { incidents } from "./tables.ts";
export async function readIncidents({ db, gauge }: Scrape): Promise<void> {
  const live = db
    .select({ status: incidents.status, severity: incidents.severity })
    .from(incidents)
    .where(ne(incidents.status, "resolved"))
    .orderBy(sql`${incidents.id} desc`)
    .limit(MOST_COUNTED)
    .as("live");
  const groups = await db
    .select({ status: live.status, severity: live.severity, size: count() })
    .from(live)
    .groupBy(live.status, live.severity);
  const unresolved = gauge("incidents", "Incidents that are not resolved", "status", "severity");
  for (const status of LIVE_STATUSES) for (const severity of ALERT_SEVERITIES) unresolved.set({ status, severity }, 0);
  for (const { size, ...labels } of groups) unresolved.set(labels, size);
}

export async function incidentsHealth({ db }: Runtime) {
  const hasNoChat = and(
    ne(incidents.status, "resolved"),
    isNotNull(incidents.pagedAt),
    notExists(db.select().from(sessionChats).where(eq(sessionChats.sessionId, incidents.sessionId))),
  );
  return [(await db.$count(incidents, hasNoChat)) > 0 && "An open incident has no chat."];
}
