import { clip } from "../../../core/text.ts";
import type { View } from "./card.ts";

const LONGEST_ALERT = 1500;

/** What the agent is told of an incident. */
export function briefing({ incident, figures, worst, kinds, service }: View): string {
  const { title, severity, alertCount, startedAt, relatedTo } = incident;
  const lines = [
    `${title} (${severity}), since ${startedAt.toISOString()}. ${figures.active} of ${alertCount} alerts firing.`,
    service &&
      `Service ${incident.service}: ${JSON.stringify({ owner: service.owner, dependencies: service.dependencies })}`,
    relatedTo && `Incident #${relatedTo} is open on a service that this one depends on.`,
    kinds.length > 0 && `Worst kinds: ${kinds.map(({ name, count }) => `${clip(name, 80)} x${count}`).join(", ")}`,
    ...worst.map(({ state, alert: { name, summary, description, query, labels } }) =>
      clip(JSON.stringify({ name, state, summary, query, description, labels }), LONGEST_ALERT),
    ),
  ];
  return lines.filter(Boolean).join("\n");
}
