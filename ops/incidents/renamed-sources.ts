import { sql } from "drizzle-orm";
import { rowsOf } from "../../core/db/rows.ts";
import type { Runtime, Tx } from "../../core/runtime.ts";
import { NO_SOURCE } from "../alerts/wake.ts";
import type { OpsConfig } from "../config.ts";
import type { News } from "./news.ts";

/** A source that has left the config can only have become the one that is there now, if there is just one. */
export function presentNameOf({ disabled }: Runtime, { alert_sources }: OpsConfig, source: string): string {
  const unusable = disabled.flatMap(({ section, id }) => (section === "alert_sources" ? id : []));
  const [only, ...others] = [...Object.keys(alert_sources), ...unusable];
  return only && others.length === 0 && source !== NO_SOURCE ? only : source;
}

/** Hands what still fires under a source that has left the config to the source that now speaks of it. */
export async function adoptOrphans(tx: Tx, config: OpsConfig, unknown: News[]): Promise<boolean> {
  if (unknown.length === 0) return false;
  const claims = unknown.map(({ key, source, alert: { identity } }) => ({ key, source, identity }));
  const present = JSON.stringify([...Object.keys(config.alert_sources), NO_SOURCE]);
  const rows = await rowsOf(
    tx,
    sql`
    with orphans as (
      select distinct on (alerts.incident_id, claim.key) alerts.incident_id, alerts.key as old_key, claim.key, claim.source
      from json_to_recordset(${JSON.stringify(claims)}::text::json) as claim(key text, source text, identity text)
      join alerts on alerts.firing and alerts.alert->>'identity' = claim.identity
      where not ${present}::text::jsonb ? alerts.source
        and not exists (select from alerts twin where twin.incident_id = alerts.incident_id and twin.key = claim.key)
    ), silenced as (
      insert into silenced_alerts (silence_id, key)
      select silence_id, orphans.key from silenced_alerts join orphans on old_key = silenced_alerts.key
      on conflict do nothing
    )
    update alerts set key = orphans.key, source = orphans.source from orphans
    where alerts.incident_id = orphans.incident_id and alerts.key = old_key
    returning alerts.key`,
  );
  return rows.length > 0;
}
