import { and, eq, gt, inArray, isNull, lt, lte, type SQL, sql } from "drizzle-orm";
import { theRow } from "../../core/db/rows.ts";
import type { Db } from "../../core/db/store.ts";
import { ALERT_SEVERITIES } from "../alerts/alert.ts";
import { isActive, severityRank } from "./alert-rows.ts";
import { alerts, type Hold } from "./tables.ts";

export const isAudible = (now: Date) =>
  sql`(${alerts.hold} is null and (${alerts.silencedUntil} is null or ${alerts.silencedUntil} <= ${now.toISOString()}))`;

/** A change that the chats have not heard of. One that came and went unheard is not worth telling. */
export const isUntold = sql`coalesce(${alerts.told}, 'resolved') <> ${alerts.state}`;

/** Its silence has ended since it was last heard of, and a sender that was silenced too has not said if it recovered. */
export const isUnconfirmed = (now: Date | SQL, askableSources: string[]) =>
  and(
    sql`${alerts.firing}`,
    lte(alerts.silencedUntil, now),
    lt(alerts.heardAt, alerts.silencedUntil),
    inArray(alerts.source, askableSources),
  );

export type Survey = Awaited<ReturnType<typeof survey>>;

/** An incident's alerts in figures, which costs the same one query for three of them or thirty thousand. */
export async function survey(db: Db, incidentId: number, now: Date, askableSources: string[] = []) {
  const audible = and(isActive, isAudible(now));
  const countOf = (which: SQL | undefined) => sql<number>`(count(*) filter (where ${which}))::int`;
  const earliest = (time: typeof alerts.changedAt | typeof alerts.silencedUntil, which: SQL | undefined) =>
    sql<Date | null>`min(${time}) filter (where ${which})`.mapWith(time);
  const { worstRank, ...figures } = theRow(
    await db
      .select({
        active: countOf(isActive),
        audible: countOf(audible),
        flapping: countOf(eq(alerts.state, "flapping")),
        unconfirmed: countOf(isUnconfirmed(now, askableSources)),
        unanswered: countOf(and(isActive, isNull(alerts.acknowledgedAs))),
        untold: countOf(and(isUntold, isAudible(now))),
        worstRank: sql<number | null>`min(${severityRank}) filter (where ${audible})`,
        silenceEndsAt: earliest(alerts.silencedUntil, and(isActive, gt(alerts.silencedUntil, now))),
        hold: sql<Hold | null>`(min(${alerts.hold}::text) filter (where ${isActive}))::jsonb`.mapWith(alerts.hold),
        calmestFlapAt: earliest(alerts.changedAt, eq(alerts.state, "flapping")),
        staleAt: sql<Date | null>`case when every(${alerts.staleAt} is not null) filter (where ${isActive})
          then max(${alerts.staleAt}) filter (where ${isActive}) end`.mapWith(alerts.staleAt),
        lastEndedAt: sql<Date | null>`max(${alerts.endedAt})`.mapWith(alerts.endedAt),
      })
      .from(alerts)
      .where(eq(alerts.incidentId, incidentId)),
  );
  return { ...figures, worstAudible: ALERT_SEVERITIES[(worstRank ?? 0) - 1] };
}
