import { SECOND_MS } from "../../../core/util/clock.ts";
import type { AlertRow, Incident } from "../tables.ts";

/** An incident as the API and the agent see it. Response times count from when Dutyroom heard of it. */
export function summaryOf(incident: Incident) {
  const { id, title, severity, status, alertCount, service, storm, relatedTo, assignee, sessionId } = incident;
  const { startedAt, openedAt, acknowledgedAt, acknowledgedBy, acknowledgedUntil } = incident;
  const { silencedUntil, resolvedAt, resolvedBy } = incident;
  const secondsTo = (time: Date | null) => time && Math.round((time.getTime() - openedAt.getTime()) / SECOND_MS);
  return {
    ...{
      id,
      title,
      severity,
      status,
      alertCount,
      service,
      storm,
      relatedTo,
      assignee,
      agent: incident.agent,
      sessionId,
    },
    ...{
      startedAt,
      openedAt,
      acknowledgedAt,
      acknowledgedBy,
      acknowledgedUntil,
      silencedUntil,
      resolvedAt,
      resolvedBy,
    },
    timeToAcknowledgeSeconds: secondsTo(acknowledgedAt),
    timeToResolveSeconds: secondsTo(resolvedAt),
  };
}

export function alertSummaryOf({
  key,
  source,
  name,
  severity,
  state,
  startedAt,
  endedAt,
  silencedUntil,
  alert,
}: AlertRow) {
  const { summary, description, labels, url, runbookUrl, query } = alert;
  return {
    ...{ key, source, name, severity, state, startedAt, endedAt, silencedUntil },
    ...{ summary, description, labels, url, runbookUrl, query },
  };
}
