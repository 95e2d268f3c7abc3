import { and, notInArray, sql } from "drizzle-orm";
import type { Runtime, Tx } from "../../core/runtime/runtime.ts";
import { MONITOR_SOURCE, sourcesIn } from "../alerts/monitored.ts";
import type { AlertsConfig } from "../alerts/senders/registry.ts";
import { NO_SOURCE } from "../alerts/wake.ts";
import type { News } from "../incidents/news.ts";
import { alerts } from "../incidents/tables.ts";

/** A source that has left the config can only have become the one that is there now, if there is just one. */
export function presentNameOf({ disabled }: Runtime, { alert_sources }: AlertsConfig, source: string): string {
  const unusable = disabled.flatMap(({ section, id }) => (section === "alert_sources" ? id : []));
  const [only, ...others] = [...Object.keys(alert_sources), ...unusable];
  return only && others.length === 0 && source !== NO_SOURCE && !source.startsWith(MONITOR_SOURCE) ? only : source;
}

/** Hands what still fires under a source that has left the config to the source that now speaks of it. */
export async function adoptOrphans(tx: Tx, config: AlertsConfig, unknown: News[]): Promise<boolean> {
  if (unknown.length === 0) return false;
  const orphans = await tx
    .select({ incidentId: alerts.incidentId, oldKey: alerts.key, identity: sql<string>`${alerts.alert}->>'identity'` })
    .from(alerts)
    .where(and(sql`${alerts.firing}`, notInArray(alerts.source, [...sourcesIn(config), NO_SOURCE])));
  const claims = new Map(unknown.map(({ key, source, alert }) => [alert.identity, { key, source }]));
  const moves = orphans.flatMap(({ identity, ...row }) =>
    claims.has(identity) ? { ...row, ...claims.get(identity) } : [],
  );
  if (moves.length === 0) return false;
  await tx.execute(sql`
    with moves as (
      select distinct on ("incidentId", key) * from json_to_recordset(${JSON.stringify(moves)}::text::json)
        as move("incidentId" int, "oldKey" text, key text, source text)
      where not exists (select from alerts where incident_id = move."incidentId" and alerts.key = move.key)
    ), silenced as (
      insert into silenced_alerts (silence_id, key)
      select silence_id, moves.key from silenced_alerts join moves on "oldKey" = silenced_alerts.key
      on conflict do nothing
    ), sides as (
      update inhibition_sides set key = moves.key from moves
      where inhibition_sides.key = "oldKey" and not exists (select from inhibition_sides known where known.key = moves.key)
    )
    update alerts set key = moves.key, source = moves.source from moves
    where incident_id = "incidentId" and alerts.key = "oldKey"`);
  return true;
}
