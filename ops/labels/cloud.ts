import type { Family, FamilyOf } from "../diagnosis/topology/family.ts";

/** CloudWatch's names end in a statistic, unlike those by which a service counts its own calls to AWS. */
const OF_CLOUD = /^stackdriver_|^aws_.*((?<!seconds)_sum|_(average|maximum|minimum|sample_count|p\d+))$/;
const RELAYED = /cloudwatch|yace|stackdriver|(^| )(aws_|arn:aws)/;

/** What exporters relay from a cloud's own monitoring. Each is a gauge, even a sum of events. */
export const isOfCloud = (metric: string): boolean => OF_CLOUD.test(metric);

/** CloudWatch's dimensions, as YACE and as the CloudWatch exporter spell them. */
const DIMENSIONS = {
  DBInstanceIdentifier: "dbinstance_identifier",
  DBClusterIdentifier: "dbcluster_identifier",
  CacheClusterId: "cache_cluster_id",
  TableName: "table_name",
  FunctionName: "function_name",
  QueueName: "queue_name",
  StreamName: "stream_name",
  NatGatewayId: "nat_gateway_id",
  LoadBalancer: "load_balancer",
  VolumeId: "volume_id",
  InstanceId: "instance_id",
};
const RESOURCE_LABELS = [
  ...Object.entries(DIMENSIONS).flatMap(([name, plain]) => [`dimension_${name}`, plain]),
  ...["database_id", "subscription_id"],
];
const QUEUE_LABELS = RESOURCE_LABELS.filter((label) => /queue|stream|subscription/i.test(label));

/** The database, queue, function or the like that a relayed series, or an alert on one, is about. */
export function cloudResourceIn(labels: Record<string, string | undefined>): string | undefined {
  const { __name__: metric = "", job = "", exported_job: ownJob = "", name = "" } = labels;
  if (!isOfCloud(metric) && !RELAYED.test(`${job} ${ownJob} ${name}`)) return undefined;
  return RESOURCE_LABELS.map((label) => labels[label]).find(Boolean);
}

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
