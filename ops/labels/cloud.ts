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
export const RESOURCE_LABELS = [
  ...Object.entries(DIMENSIONS).flatMap(([name, plain]) => [`dimension_${name}`, plain]),
  ...["database_id", "subscription_id"],
];

/** The database, queue, function or the like that a relayed series, or an alert on one, is about. */
export function cloudResourceIn(labels: Record<string, string | undefined>): string | undefined {
  const { __name__: metric = "", job = "", exported_job: ownJob = "", name = "" } = labels;
  if (!isOfCloud(metric) && !RELAYED.test(`${job} ${ownJob} ${name}`)) return undefined;
  return RESOURCE_LABELS.map((label) => labels[label]).find(Boolean);
}
