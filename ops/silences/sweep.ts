import { and, asc, eq, gt, inArray, lte, max, or, sql } from "drizzle-orm";
import type { Tx } from "../../core/runtime/runtime.ts";
import { later, SECOND_MS } from "../../core/util/clock.ts";
import { ASK_SENDERS_JOB } from "../clients/alertmanager/senders.ts";
import { isActive } from "../incidents/alert-rows.ts";
import { chronicle, lockIncident } from "../incidents/incidents.ts";
import { review } from "../incidents/review/review.ts";
import { alerts, type Incident, incidents, isUnresolved } from "../incidents/tables.ts";
import { compileMatchers } from "../labels/matchers.ts";
import { matchableOf, type ServicesConfig } from "../services/catalogue.ts";
import { activeSilences, isLive } from "./active.ts";
import type { MaintenanceConfig, SilencesConfig } from "./config.ts";
import { type Silence, silencedAlerts, silences } from "./tables.ts";
import { recordOf } from "./wording.ts";

/** A batch of alerts that was under way during a change has not seen it, so every change is swept once more. */
const SECOND_SWEEP_MS = 15 * SECOND_MS;

/** Gives each alert under the silence the end that all silences together now give it. Returns the incidents changed, locked. */
async function restamp(tx: Tx, config: MaintenanceConfig & ServicesConfig, silence: Silence): Promise<Incident[]> {
  const [covered, held, coveredUntil] = [
    await alertsUnder(tx, config, silence),
    await heldUntil(tx),
    await activeSilences(tx, config),
  ];
  const changes = covered.flatMap(({ incidentId, key, alert, silencedUntil }) => {
    const until = coveredUntil(matchableOf(config.services, alert), held.get(key) ?? undefined);
    const before = silencedUntil && silencedUntil > tx.now ? silencedUntil : undefined;
    return until?.getTime() === before?.getTime() ? [] : [{ incidentId, key, until: until ?? tx.now }];
  });
  const changed: Incident[] = [];
  for (const id of [...new Set(changes.map(({ incidentId }) => incidentId))].sort((a, b) => a - b)) {
    const incident = await lockIncident(tx, id);
    if (incident) changed.push(incident);
  }
  await tx.execute(sql`
    update alerts set silenced_until = change.until
    from json_to_recordset(${JSON.stringify(changes)}::text::json) as change("incidentId" int, key text, until timestamptz)
    where alerts.incident_id = change."incidentId" and alerts.key = change.key`);
  return changed;
}

/** Applies a silence as it now stands to its alerts and their incidents, other than one that the caller reviews. */
export async function sweep(
  tx: Tx,
  config: SilencesConfig,
  silence: Silence,
  reviewedByCaller?: number,
): Promise<void> {
  for (const incident of await restamp(tx, config, silence)) {
    if (incident.id === reviewedByCaller || incident.status === "resolved") continue;
    await chronicle(tx, incident, { kind: silence.endedAt ? "silence_ended" : "silenced", text: recordOf(silence) });
    await review(tx, config, incident.id);
  }
  tx.publish({ type: "nudge", job: ASK_SENDERS_JOB });
  const changedAt = silence.endedAt ?? silence.startsAt;
  const sweepAt = [changedAt, later(changedAt, SECOND_SWEEP_MS)].find((time) => time > tx.now) ?? null;
  await tx.update(silences).set({ sweepAt }).where(eq(silences.id, silence.id));
}

/** Returns false when none was due. */
export async function sweepNext(tx: Tx, config: SilencesConfig): Promise<boolean> {
  const [due] = await tx
    .select()
    .from(silences)
    .where(lte(silences.sweepAt, tx.now))
    .orderBy(asc(silences.sweepAt))
    .limit(1)
    .for("update");
  if (due) await sweep(tx, config, due);
  return due !== undefined;
}

/** Those that have recovered count while they are marked silent, since their next firing inherits the mark. */
async function alertsUnder(tx: Tx, { services }: ServicesConfig, { id, matchers }: Silence) {
  const ownKeys = tx.select({ key: silencedAlerts.key }).from(silencedAlerts).where(eq(silencedAlerts.silenceId, id));
  const rows = await tx
    .select({
      incidentId: alerts.incidentId,
      key: alerts.key,
      alert: alerts.alert,
      silencedUntil: alerts.silencedUntil,
    })
    .from(alerts)
    .innerJoin(incidents, eq(incidents.id, alerts.incidentId))
    .where(
      and(
        matchers ? undefined : inArray(alerts.key, ownKeys),
        or(and(isActive, matchers ? isUnresolved : undefined), gt(alerts.silencedUntil, tx.now)),
      ),
    );
  const fits = compileMatchers(matchers ?? []);
  return rows.filter(({ alert }) => fits(matchableOf(services, alert)));
}

/** Until when incidents' silences hold each alert, by its key. */
async function heldUntil(tx: Tx): Promise<Map<string, Date | null>> {
  const rows = await tx
    .select({ key: silencedAlerts.key, until: max(silences.endsAt) })
    .from(silencedAlerts)
    .innerJoin(silences, eq(silences.id, silencedAlerts.silenceId))
    .where(isLive(tx.now))
    .groupBy(silencedAlerts.key);
  return new Map(rows.map(({ key, until }) => [key, until]));
}
