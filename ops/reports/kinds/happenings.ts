import { and, desc, gte, lt, ne, or, type SQL, sql } from "drizzle-orm";
import type { Db } from "../../../core/db/store.ts";
import type { Translate } from "../../../core/language.ts";
import { changes } from "../../changes/tables.ts";
import { type Incident, incidents } from "../../incidents/tables.ts";
import type { Concern, Material, Row, Section } from "../sheet.ts";
import { andMore, moment, span } from "../words.ts";

const MOST_LISTED = 20;

type Period = Pick<Material, "from" | "to">;

export const openedIn = ({ from, to }: Period) => and(gte(incidents.openedAt, from), lt(incidents.openedAt, to));

const isLive = ne(incidents.status, "resolved");

/** The worst come first, so that a storm of small ones cannot push them out. */
async function incidentsWhere(db: Db, condition: SQL | undefined) {
  const rows = await db
    .select({ incident: incidents, total: sql`count(*) over ()`.mapWith(Number) })
    .from(incidents)
    .where(condition)
    .orderBy(desc(isLive), sql`array_position(array['critical', 'warning'], ${incidents.severity})`, desc(incidents.id))
    .limit(MOST_LISTED);
  return { listed: rows.map(({ incident }) => incident), total: rows[0]?.total ?? 0 };
}

export const liveIncidents = (db: Db) => incidentsWhere(db, isLive);

/** Those that began or ended in the period, and any that are still open. */
export const incidentsOf = (db: Db, period: Period) =>
  incidentsWhere(
    db,
    or(isLive, openedIn(period), and(gte(incidents.resolvedAt, period.from), lt(incidents.resolvedAt, period.to))),
  );

/** A deploy that reports its start and its end is listed once. */
export async function changesOf(db: Db, { from, to }: Period) {
  const hasEnded = sql`exists (select from changes ended where ended.status <> 'started' and ended.at >= changes.at
    and ended.at < ${to.toISOString()} and ended.source = changes.source
    and ended.service is not distinct from changes.service and ended.version is not distinct from changes.version)`;
  const rows = await db
    .select({ change: changes, total: sql`count(*) over ()`.mapWith(Number) })
    .from(changes)
    .where(and(gte(changes.at, from), lt(changes.at, to), or(ne(changes.status, "started"), sql`not ${hasEnded}`)))
    .orderBy(desc(changes.at))
    .limit(MOST_LISTED);
  return { listed: rows.map(({ change }) => change), total: rows[0]?.total ?? 0 };
}

export function incidentRow(incident: Incident, { now, timeZone }: Material, t: Translate): Concern {
  const { id, title, status, severity, openedAt, resolvedAt } = incident;
  const [began, lasted] = [moment(openedAt, timeZone), span((resolvedAt ?? now).getTime() - openedAt.getTime(), t)];
  const isOver = status === "resolved";
  return {
    key: `incident ${id}`,
    title: `#${id} ${title}`,
    tone: isOver ? "ok" : severity === "critical" && status !== "stale" ? "critical" : "warning",
    value: {
      open: t("open", "未认领"),
      acknowledged: t("acknowledged", "已认领"),
      resolved: t("resolved", "已解决"),
      stale: t("no news", "已无更新"),
    }[status],
    detail: isOver
      ? t(`${began}, lasted ${lasted}`, `${began} 开始，持续 ${lasted}`)
      : t(`since ${began} (${lasted})`, `${began} 开始，已持续 ${lasted}`),
  };
}

export function changeRow(change: Omit<typeof changes.$inferSelect, "id">, timeZone: string, t: Translate): Row {
  const { service, version, summary, status, at, environment, author } = change;
  const title = [service, version].filter(Boolean).join(" ") || summary;
  return {
    title,
    tone: status === "failed" ? "warning" : "info",
    value: t(status, { started: "已开始", succeeded: "成功", failed: "失败", cancelled: "已取消" }[status]),
    detail: [moment(at, timeZone), summary !== title && summary, environment, author].filter(Boolean).join(" · "),
  };
}

/** `total` counts the rows that were left out too. */
export const listSection = (title: string, rows: Row[], total: number, t: Translate): Section => ({
  title,
  rows,
  note: total === 0 ? t("None.", "无。") : andMore(total - rows.length, t),
});
