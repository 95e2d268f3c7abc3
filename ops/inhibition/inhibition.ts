import { isDeepStrictEqual } from "node:util";
import { and, eq, inArray, not, notExists, type SQL, sql } from "drizzle-orm";
import { rowsOf } from "../../core/db/catalogue.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { grouped } from "../../core/util/collections.ts";
import { isAmong } from "../incidents/alert-rows.ts";
import type { InhibitionConfig } from "../incidents/config.ts";
import { REROUTE_JOB } from "../incidents/incidents.ts";
import { alerts, type Hold, incidents, isUnresolved } from "../incidents/tables.ts";
import { rulesIn, type Sighting, sidesOf } from "./rules.ts";
import { type Side, inhibitionSides as sides } from "./tables.ts";

// Callers hold the ingest lock. Without it, a target could be stored as held while its source was being removed.

type Inhibitor = Pick<Side, "name" | "isTwoSided">;

export const hasInhibitRules = ({ inhibit_rules }: InhibitionConfig): boolean => rulesIn(inhibit_rules).length > 0;

/** A target that inhibits this many of its sources in turn pages, whatever the rest are. */
const SOURCES_TRIED = 20;

/** A target's scope, and the sides on which that alert is itself a source. */
interface Wanted {
  scope: string;
  inhibits?: Pick<Side, "scope" | "isTwoSided">[];
}

/**
 * Finds for each the source that inhibits most, by one look into an index however many sources there are. One
 * that the target inhibits in turn is passed over, or neither would ever page.
 */
async function inhibitorsOf(tx: Tx, wanted: Wanted[]): Promise<(Inhibitor | undefined)[]> {
  if (wanted.length === 0) return [];
  const asked = wanted.map((one) => JSON.stringify(one));
  const found = await rowsOf<Inhibitor & { asked: string }>(
    tx,
    sql`select asked, name, is_two_sided as "isTwoSided"
        from json_array_elements_text(${JSON.stringify([...new Set(asked)])}::text::json) as asked
        cross join lateral json_to_record(asked::json) as wanted(scope text, inhibits json)
        cross join lateral (
          select name, is_two_sided from (
            select key, name, is_two_sided from inhibition_sides
            where scope = wanted.scope and is_source and (expires_at is null or expires_at > ${tx.now.toISOString()})
            order by is_two_sided, name limit ${sql.raw(String(SOURCES_TRIED))}
          ) as source
          where wanted.inhibits is null or not exists (
            select from json_to_recordset(wanted.inhibits) as own(scope text, "isTwoSided" boolean)
            where (select not (is_two_sided and own."isTwoSided") from inhibition_sides
                   where key = source.key and scope = own.scope and not is_source))
          order by is_two_sided, name limit 1
        ) as first`,
  );
  const inhibitors = new Map(found.map(({ asked, ...inhibitor }) => [asked, inhibitor]));
  return asked.map((one) => inhibitors.get(one));
}

/** A large incident waits a little, so that a flood of sources does not have all its alerts looked at after each batch. */
async function rerouteTargetsOf(tx: Tx, scopes: string[]): Promise<void> {
  if (scopes.length === 0) return;
  const targets = tx
    .select({ id: alerts.incidentId })
    .from(sides)
    .innerJoin(alerts, eq(alerts.key, sides.key))
    .where(and(isAmong(sides.scope, scopes), not(sides.isSource)));
  const soon = sql`${tx.now.toISOString()}::timestamptz + ${incidents.alertCount} / 1000 * interval '250 milliseconds'`;
  await tx
    .update(incidents)
    .set({ rerouteAt: sql`least(${incidents.rerouteAt}, ${soon})` })
    .where(and(isUnresolved, inArray(incidents.id, targets)));
  tx.publish({ type: "nudge", job: REROUTE_JOB });
}

/** Only where that changes a scope's inhibitor are its stored targets looked at again. */
async function replaceSides(tx: Tx, old: SQL | undefined, added: Side[]): Promise<void> {
  const stored = await tx.selectDistinct({ scope: sides.scope }).from(sides).where(and(old, sides.isSource));
  const scopes = [...new Set([...stored, ...added.filter(({ isSource }) => isSource)].map(({ scope }) => scope))];
  const wanted = scopes.map((scope) => ({ scope }));
  const before = await inhibitorsOf(tx, wanted);
  await tx.delete(sides).where(old);
  if (added.length > 0)
    await tx.execute(sql`
      insert into inhibition_sides (key, rule, scope, is_source, is_two_sided, name, expires_at)
      select * from json_to_recordset(${JSON.stringify(added)}::text::json) as side(
        key text, rule text, scope text, "isSource" boolean, "isTwoSided" boolean, name text, "expiresAt" timestamptz)`);
  const after = await inhibitorsOf(tx, wanted);
  const hasChanged = (_scope: string, at: number) => !isDeepStrictEqual(before[at], after[at]);
  await rerouteTargetsOf(tx, scopes.filter(hasChanged));
}

/** Takes note of these alerts, each given once, and returns by their keys what holds those that are inhibited. */
export async function inhibit(tx: Tx, config: InhibitionConfig, sightings: Sighting[]): Promise<Map<string, Hold>> {
  const holds = new Map<string, Hold>();
  if (!hasInhibitRules(config) || sightings.length === 0) return holds;
  const [keys, added] = [sightings.map(({ key }) => key), sightings.flatMap((one) => sidesOf(config, one))];
  await replaceSides(tx, isAmong(sides.key, keys), added);
  const targets = added.filter(({ isSource }) => !isSource);
  const asSource = grouped(
    added.filter(({ isSource }) => isSource),
    ({ key }) => key,
  );
  const wanted = targets.map(({ key, scope }) => ({
    scope,
    inhibits: asSource.get(key)?.map(({ scope, isTwoSided }) => ({ scope, isTwoSided })),
  }));
  const inhibitors = await inhibitorsOf(tx, wanted);
  for (const [at, { key, isTwoSided, ruleId }] of targets.entries()) {
    const source = inhibitors[at];
    if (source && !(source.isTwoSided && isTwoSided) && !holds.has(key))
      holds.set(key, { kind: "inhibited", rule: ruleId, by: source.name });
  }
  return holds;
}

/** For the alerts of an incident that ended with no word from their sender, as when a person resolved it. */
export async function forgetEnded(tx: Tx, config: InhibitionConfig, incidentId: number): Promise<void> {
  if (!hasInhibitRules(config)) return;
  const itsKeys = tx.select({ key: alerts.key }).from(alerts).where(eq(alerts.incidentId, incidentId));
  const stillActive = tx
    .select()
    .from(alerts)
    .innerJoin(incidents, eq(incidents.id, alerts.incidentId))
    .where(and(eq(alerts.key, sides.key), sql`${alerts.state} <> 'resolved'`, isUnresolved));
  await replaceSides(tx, and(inArray(sides.key, itsKeys), notExists(stillActive)), []);
}
