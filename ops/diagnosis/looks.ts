import { and, desc, eq, gt, inArray, isNull, lt, lte, ne, or, type SQL } from "drizzle-orm";
import type { Db } from "../../core/db/store.ts";
import { finds, type Job, NOW } from "../../core/runtime/background.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import { later, SECOND_MS } from "../../core/util/clock.ts";
import { isActive } from "../incidents/alert-rows.ts";
import { ALERT_ACTOR, lockIncident } from "../incidents/incidents.ts";
import { alerts, incidents } from "../incidents/tables.ts";
import type { PlaybooksConfig } from "./config.ts";
import { startDiagnosis, subjectOf } from "./diagnose.ts";
import type { Playbook } from "./playbooks/load.ts";
import { planFor } from "./playbooks/plan.ts";
import { withStored } from "./playbooks/stored.ts";
import { looks, type Outline } from "./tables.ts";

/** After the first. */
const MOST_LOOKS = 8;
/** For want of confidence, until the incident grows. */
const MOST_RETRIES = 2;
/** It doubles with each look, so that a storm's thousands of alerts make a handful. */
const FIRST_PAUSE_MS = 15 * SECOND_MS;

const isWatched = and(
  inArray(incidents.status, ["open", "acknowledged"]),
  isNull(incidents.silencedUntil),
  isNull(incidents.hold),
);
/** An incident's severity only ever gets worse. */
const hasGrown = or(gt(incidents.alertCount, looks.alertCount), ne(incidents.severity, looks.severity));

function dueLooks(db: Db, now: Date | SQL, only?: number) {
  const isAllowed = and(isWatched, lt(looks.count, MOST_LOOKS), lte(looks.pausedUntil, now));
  return db
    .select()
    .from(incidents)
    .innerJoin(looks, eq(looks.incidentId, incidents.id))
    .where(and(isAllowed, or(hasGrown, lte(looks.retryAt, now)), only ? eq(incidents.id, only) : undefined));
}

/** Runs an incident's playbooks again when it has grown, and a while after a result that was not sure. */
export function lookAgainWhenDue(runtime: Runtime, config: PlaybooksConfig, playbooks: Playbook[]): Job {
  return {
    name: "playbooks:looks",
    role: "gateway",
    when: finds(dueLooks(runtime.db, NOW)),
    exclusive: true,
    async run() {
      for (const { incidents: incident } of await dueLooks(runtime.db, runtime.clock.now()))
        await transact(runtime, (tx) => lookAgain(tx, config, playbooks, incident.id));
    },
  };
}

async function lookAgain(tx: Tx, config: PlaybooksConfig, files: Playbook[], id: number): Promise<void> {
  const incident = await lockIncident(tx, id);
  const [due] = await dueLooks(tx, tx.now, id);
  if (!incident?.sessionId || !due) return;
  const { alertCount, severity, sessionId, agent } = incident;
  const isRetry = due.looks.alertCount === alertCount && due.looks.severity === severity;
  const retries = isRetry ? due.looks.retries + 1 : 0;
  await tx
    .update(looks)
    .set({ count: due.looks.count + 1, retries, alertCount, severity, pausedUntil: null, retryAt: null })
    .where(eq(looks.incidentId, id));

  const [playbooks, subject] = [await withStored(tx, files), await subjectOf(tx, incident)];
  const plan = planFor(playbooks, subject);
  // The alert that joined last may call for checks that the worst one does not.
  const { checks, playbooks: names } = planFor(playbooks, await subjectOf(tx, incident, await newestAlert(tx, id)));
  plan.checks.push(...checks);
  plan.playbooks = [...new Set([...plan.playbooks, ...names])];
  const caller = { sessionId, agent, actor: ALERT_ACTOR };
  await startDiagnosis(tx, config, caller, { subject, plan, incident: id, told: due.looks.told ?? undefined });
}

async function newestAlert(db: Db, id: number) {
  const isFiring = and(eq(alerts.incidentId, id), isActive);
  return (await db.select().from(alerts).where(isFiring).orderBy(desc(alerts.changedAt)).limit(1))[0];
}

/** False once the incident has ended or was silenced, as it may be while the checks run. */
export async function isStillWatched(tx: Tx, id: number): Promise<boolean> {
  await lockIncident(tx, id);
  return (await tx.$count(incidents, and(eq(incidents.id, id), isWatched))) > 0;
}

/** Ends a look, with what the chats now know, and so allows the next. */
export async function endLook(tx: Tx, { playbooks }: PlaybooksConfig, id: number, told: Outline): Promise<void> {
  const [look] = await tx.select().from(looks).where(eq(looks.incidentId, id));
  if (!look) return;
  const willRetry = told.confidence !== "high" && look.retries < MOST_RETRIES;
  await tx
    .update(looks)
    .set({
      told: tx.redact(told),
      pausedUntil: later(tx.now, FIRST_PAUSE_MS * 2 ** look.count),
      retryAt: willRetry ? later(tx.now, playbooks.look_again_after * 2 ** look.retries) : null,
    })
    .where(eq(looks.incidentId, id));
}
