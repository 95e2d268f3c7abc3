import { RESOURCE_LABELS } from "../../labels/cloud.ts";
import type { Family, FamilyOf } from "./family.ts";

const QUEUE_LABELS = RESOURCE_LABELS.filter((label) => /queue|stream|subscription/i.test(label));

/** The first whose words are in a metric's name says what it means. */
const MEANINGS: [RegExp, (metric: string) => FamilyOf<"usage" | "backlog">][] = [
  [/burst_balance/, (free) => ({ shape: "usage", kind: "disk", free, full: 100 })],
  [/^aws_.*cpu_?utilization/, (used) => ({ shape: "usage", kind: "cpu", used, full: 100 })],
  [/cpu_utilization$/, (used) => ({ shape: "usage", kind: "cpu", used, full: 1 })],
  [/(disk|memory)_utilization$/, (used) => ({ shape: "usage", used, full: 1 })],
  [/throttle|exceeded|port_allocation/, (metric) => ({ shape: "backlog", kind: "saturation", metric })],
  [/(errors|5_?xx(_count|_error)?)_sum$/, (metric) => ({ shape: "backlog", kind: "errors", metric })],
  [/replica_lag/, (metric) => ({ shape: "backlog", kind: "replication", metric })],
  [/queue_(depth|length)/, (metric) => ({ shape: "backlog", kind: "disk", metric })],
  [/oldest|messages_visible|undelivered|iterator_age/, (metric) => ({ shape: "backlog", metric, queue: QUEUE_LABELS })],
];

/** Undefined for a metric of unknown meaning, and for one that names no resource. */
export function cloudFamily(metric: string, labels: string[]): Family | undefined {
  const service = RESOURCE_LABELS.filter((label) => labels.includes(label));
  const family = MEANINGS.find(([words]) => words.test(metric))?.[1](metric);
  return family && service.length > 0 ? { ...family, service } : undefined;
}
