// Every metric name that diagnosis knows.

export interface RequestConvention {
  /** Counted by the service that answers, or by the one that calls. */
  side: "served" | "sent";
  /** The histogram or summary of durations, without `_sum`, `_count` or `_bucket`. */
  duration: string;
  /** Default: the duration's `_count`. */
  counter?: string;
  matcher?: string;
  /** Default: 1. */
  unitsPerSecond?: number;
  /** Counted by a proxy, and so used only for services that do not count for themselves. */
  mesh?: boolean;
  /** Our label, and the convention's own for it. */
  aliases?: Record<string, string>;
}

const ISTIO = {
  counter: "istio_requests_total",
  duration: "istio_request_duration_milliseconds",
  unitsPerSecond: 1000,
  mesh: true,
};

export const REQUESTS: RequestConvention[] = [
  { side: "served", counter: "http_requests_total", duration: "http_request_duration_seconds" },
  { side: "served", duration: "http_server_requests_seconds" },
  { side: "served", duration: "http_server_request_duration_seconds" },
  { side: "served", counter: "grpc_server_handled_total", duration: "grpc_server_handling_seconds" },
  {
    ...ISTIO,
    side: "served",
    matcher: 'reporter!="source"',
    aliases: { service: "destination_service_name", version: "destination_version" },
  },
  { side: "sent", duration: "http_client_request_duration_seconds" },
  { side: "sent", duration: "http_client_requests_seconds" },
  { side: "sent", counter: "grpc_client_handled_total", duration: "grpc_client_handling_seconds" },
  { ...ISTIO, side: "sent", matcher: 'reporter="source"', aliases: { service: "source_canonical_service" } },
];

export const CALLEE_LABELS = [
  "peer_service",
  "server_address",
  "client_name",
  "destination_service_name",
  "grpc_service",
];

/** A call that got no answer has no status, so clients write 0 or a word. A 4xx is the caller's mistake. */
const HTTP_FAILURE = /^(5..|0+|(io_|client_)?error|timeout|failed|refused|E[A-Z]+)$/i;

/** The labels that tell how a request ended, and their values for a failure. */
export const FAILURES: Record<string, RegExp> = {
  code: HTTP_FAILURE,
  status: HTTP_FAILURE,
  status_code: HTTP_FAILURE,
  response_code: HTTP_FAILURE,
  http_response_status_code: HTTP_FAILURE,
  error_type: /^(?!4\d\d$)./,
  grpc_code: /^(Unknown|DeadlineExceeded|Unimplemented|Internal|Unavailable|DataLoss|ResourceExhausted)$/,
  grpc_response_status: /^(2|4|8|12|13|14|15)$/,
};

export interface ResourceConvention {
  /** `$by` stands for the labels that tell instances apart, and `$rate` for the range of a rate. */
  query: string;
  /** Describes a machine, which belongs to a service only if a label says so. */
  host?: true;
}

/** cAdvisor also reports each pod's total and its sandbox. */
const CONTAINER = '{container!="", container!="POD"}';
/** Images are always full. */
const WRITABLE = '{fstype!~"squashfs|iso9660|erofs"}';
const HEAP = '{area="heap"}';

const total = (expression: string): ResourceConvention => ({ query: `sum by ($by) (${expression})` });
const most = (expression: string): ResourceConvention => ({ query: `max by ($by) (${expression})` });
const rate = (counter: string) => total(`rate(${counter}[$rate])`);
const share = (part: ResourceConvention, whole: ResourceConvention) => ({ query: `${part.query} / ${whole.query}` });
const ofHost = ({ query }: ResourceConvention): ResourceConvention => ({ query, host: true });
const filled = (free: string, size: string) =>
  ofHost({ query: `max by ($by, mountpoint) (1 - ${free}${WRITABLE} / (${size} > 0))` });
const fullGc = (part: "sum" | "count") => [
  rate(`jvm_gc_collection_seconds_${part}{gc=~"(?i).*(old|marksweep|global).*"}`),
  rate(`jvm_gc_pause_seconds_${part}{action=~".*major.*"}`),
  rate(`jvm_gc_duration_seconds_${part}{jvm_gc_action=~".*major.*"}`),
];

/** Where an instance follows several conventions, the first listed is used. */
export const RESOURCES = {
  cpuCores: [rate(`container_cpu_usage_seconds_total${CONTAINER}`), rate("process_cpu_seconds_total")],
  throttledShare: [
    share(
      rate(`container_cpu_cfs_throttled_periods_total${CONTAINER}`),
      rate(`container_cpu_cfs_periods_total${CONTAINER}`),
    ),
  ],
  hostCpuShare: [ofHost({ query: '1 - avg by ($by) (rate(node_cpu_seconds_total{mode="idle"}[$rate]))' })],
  memoryBytes: [
    most(`container_memory_working_set_bytes${CONTAINER}`),
    most("process_resident_memory_bytes"),
    ofHost(most("node_memory_MemTotal_bytes - node_memory_MemAvailable_bytes")),
  ],
  memoryLimitBytes: [
    most(`container_spec_memory_limit_bytes${CONTAINER} > 0`),
    most('kube_pod_container_resource_limits{resource="memory"}'),
    ofHost(most("node_memory_MemTotal_bytes")),
  ],
  oomKills: [total(`container_oom_events_total${CONTAINER}`), ofHost(total("node_vmstat_oom_kill"))],
  restarts: [most("kube_pod_container_status_restarts_total")],
  startTime: [most("process_start_time_seconds"), most(`container_start_time_seconds${CONTAINER}`)],
  diskShare: [filled("node_filesystem_avail_bytes", "node_filesystem_size_bytes")],
  inodeShare: [filled("node_filesystem_files_free", "node_filesystem_files")],
  fullGcShare: fullGc("sum"),
  fullGcPerSecond: fullGc("count"),
  heapShare: [
    share(total(`jvm_memory_used_bytes${HEAP}`), total(`jvm_memory_max_bytes${HEAP} > 0`)),
    share(total(`jvm_memory_bytes_used${HEAP}`), total(`jvm_memory_bytes_max${HEAP} > 0`)),
  ],
} satisfies Record<string, ResourceConvention[]>;
