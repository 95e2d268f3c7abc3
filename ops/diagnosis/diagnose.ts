import { type BatchRequest, CheckRunner, type PlannedCall } from "../../core/checks/batches.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { later } from "../../core/util/clock.ts";
import { labelsOf } from "../alerts/alert.ts";
import { worstAlerts } from "../incidents/alert-rows.ts";
import { ALERT_ACTOR, lockIncident } from "../incidents/incidents.ts";
import type { AlertRow, Incident } from "../incidents/tables.ts";
import { boundsOf, subjectOf as subjectOfLabels } from "../labels/subject.ts";
import type { PlaybooksConfig } from "./config.ts";
import { isLogSearch } from "./playbooks/conditions.ts";
import type { Playbook } from "./playbooks/load.ts";
import { type Plan, planFor, type Subject } from "./playbooks/plan.ts";
import { withStored } from "./playbooks/stored.ts";
import { LEAD_MS } from "./signals/lead.ts";
import { diagnoses, looks, type Outline } from "./tables.ts";

export interface Diagnosis {
  subject: Pick<Subject, "service" | "since" | "bounds">;
  plan: Omit<Plan, "checks">;
  /** Absent when somebody asked. */
  incident?: number;
  /** What the incident's chats know from earlier looks. Absent from the first, which opens its investigation. */
  told?: Outline;
}

export const diagnosisRunner = new CheckRunner<Diagnosis>("playbooks:findings");

/** As one of its alerts describes it: by default, the worst. */
export async function subjectOf(tx: Tx, { id, service, storm, startedAt }: Incident, by?: AlertRow): Promise<Subject> {
  const [row] = by ? [by] : await worstAlerts(tx, id, 1);
  const labels = row ? labelsOf(row.alert) : {};
  const about = subjectOfLabels(labels);
  return {
    // Without a service it is about a machine or a scrape job. A storm is about no one thing.
    service: service ?? (storm ? undefined : (about.workload ?? about.node)),
    // A sender's clock may run ahead.
    since: (startedAt < tx.now ? startedAt : tx.now).toISOString(),
    query: row?.alert.query,
    labels,
    bounds: boundsOf(about),
  };
}

/** Other tools look back from `since` by themselves. A log search takes it exactly, and an alert follows its cause. */
function withLead(check: PlannedCall, since?: string): PlannedCall {
  if (!since || !isLogSearch(check.tool)) return check;
  return { ...check, args: { since: later(new Date(since), -LEAD_MS).toISOString(), ...check.args } };
}

export function startDiagnosis(
  tx: Tx,
  config: PlaybooksConfig,
  { sessionId, ...caller }: Pick<BatchRequest, "agent" | "actor" | "origin"> & { sessionId: string },
  { subject: { service, since, bounds }, plan: { checks, ...plan }, incident, told }: Diagnosis & { plan: Plan },
): Promise<void> {
  const request = {
    ...caller,
    checks: checks.map((check) => withLead(check, since)),
    defaults: { since, alert: { service, ...bounds } },
    deadlineMs: config.playbooks.deadline,
  };
  return diagnosisRunner.ask(tx, {
    sessionId,
    request,
    purpose: { subject: { service, since, bounds }, plan, incident, told },
  });
}

export async function diagnoseIncident(
  tx: Tx,
  config: PlaybooksConfig,
  playbooks: Playbook[],
  id: number,
): Promise<void> {
  const incident = await lockIncident(tx, id);
  if (!incident?.sessionId || incident.investigation !== "wanted") return;
  const [isFirst] = await tx.insert(diagnoses).values({ incidentId: id }).onConflictDoNothing().returning();
  if (!isFirst) return;
  await tx
    .insert(looks)
    .values({ incidentId: id, alertCount: incident.alertCount, severity: incident.severity })
    .onConflictDoNothing();
  const subject = await subjectOf(tx, incident);
  const caller = { sessionId: incident.sessionId, agent: incident.agent, actor: ALERT_ACTOR };
  const plan = planFor(await withStored(tx, playbooks), subject);
  await startDiagnosis(tx, config, caller, { subject, plan, incident: id });
}
