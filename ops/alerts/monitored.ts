import { z } from "zod";
import { text } from "../../core/config/fields.ts";
import { ALERT_SEVERITIES, type Alert, digestOf } from "./alert.ts";

// A monitor as routing and silences see it: a source with one alert. ops/monitors does the watching.

export const monitorAlertKeys = {
  severity: z.enum(ALERT_SEVERITIES).default("critical"),
  labels: z.record(text, z.coerce.string()).default({}).describe("Of its alert, such as service or team"),
  deliver_to: z.array(text).default([]).describe("Gets its incident, beside the targets of routes and its service"),
  escalation: text.optional().describe("The escalation policy, unless a route names one"),
  investigate: z.boolean().default(true).describe("Whether its incident is investigated"),
};

type Monitored = z.output<z.ZodObject<typeof monitorAlertKeys>>;

export type MonitoredConfig = { monitors: Record<string, Monitored> };

/** No `[alert_sources.*]` table can have a colon in its name. */
export const MONITOR_SOURCE = "monitor:";

export const sourceOfMonitor = (id: string): string => MONITOR_SOURCE + id;

export function monitorOf({ monitors }: MonitoredConfig, source: string): Monitored | undefined {
  const id = source.slice(MONITOR_SOURCE.length);
  return source.startsWith(MONITOR_SOURCE) && Object.hasOwn(monitors, id) ? monitors[id] : undefined;
}

export const alertOfMonitor = (id: string, { severity, labels }: Pick<Monitored, "severity" | "labels">): Alert => ({
  identity: digestOf(["monitor", id]),
  status: "firing",
  name: labels.alertname ?? "MonitorDown",
  severity,
  labels: { ...labels, monitor: id },
  isOurs: true,
});

/** All that can raise an alert, apart from a test. */
export const sourcesIn = ({ alert_sources, monitors }: MonitoredConfig & { alert_sources: object }): string[] => [
  ...Object.keys(alert_sources),
  ...Object.keys(monitors).map(sourceOfMonitor),
];
