import type { SignKind } from "../../../core/tools/signs.ts";
import type { Family, FamilyOf } from "./family.ts";

type More<Shape extends Family["shape"]> = Partial<FamilyOf<Shape>>;

const usage = (kind: SignKind, used: string, limit: string, more: More<"usage"> = {}): Family => ({
  ...{ shape: "usage", kind, used, limit },
  ...more,
});
const backlog = (kind: SignKind, metric: string, more: More<"backlog"> = {}): Family => ({
  ...{ shape: "backlog", kind, metric },
  ...more,
});
const events = (kind: SignKind, metric: string): Family => ({ shape: "events", kind, metric });
const health = (kind: SignKind, metric: string, [en, zh]: [string, string], more: More<"health"> = {}): Family => ({
  ...{ shape: "health", kind, metric, says: { en, zh } },
  ...more,
});
/** For a gauge that is 1 while the trouble lasts. */
const state = (kind: SignKind, metric: string, says: [string, string], more: More<"health"> = {}) =>
  health(kind, metric, says, { when: `${metric} > 0`, ...more });

const waiting = (reasons: string) => `kube_pod_container_status_waiting_reason{reason=~"${reasons}"}`;
const BY_REASON = { each: ["reason"] };
const OF_BACKEND = { service: ["proxy", "backend"] };
const NO_SERVER: [string, string] = ["has no healthy server", "没有健康的服务器"];
const NO_ENDPOINTS: [string, string] = ["its Service has no ready endpoint", "其 Service 没有就绪的端点"];
const BY_SLOT = { each: ["slot_name"] };
const UNREAD_SLOT: [string, string] = ["has a replication slot that nobody reads", "有复制槽无人消费"];
const DENIED = 'hubble_drop_total{reason=~"POLICY_DEN.*"}';
const FULL_QUOTA = '(kube_resourcequota{type="used"} >= ignoring (type) 0.9 * (kube_resourcequota{type="hard"} > 0))';
const hpa = (part: string) => `kube_horizontalpodautoscaler_${part}`;

/** Limits, backlogs and health under well-known names. A family is used when all its metrics are there. */
export const KNOWN_LEVELS: Record<string, Family> = {
  process_files: usage("file_descriptors", "process_open_fds", "process_max_fds"),
  micrometer_files: usage("file_descriptors", "process_files_open_files", "process_files_max_files"),
  node_files: usage("file_descriptors", "node_filefd_allocated", "node_filefd_maximum"),
  node_conntrack: usage("connections", "node_nf_conntrack_entries", "node_nf_conntrack_entries_limit"),
  node_packet_errors: events("network", "node_network_receive_errs_total"),
  node_retransmits: events("network", "node_netstat_Tcp_RetransSegs"),
  node_read_only: health(
    "disk",
    "node_filesystem_readonly",
    ["has a file system that became read-only", "有文件系统变为只读"],
    {
      // Some are mounted so by design.
      when: "node_filesystem_readonly > 0 and min_over_time(node_filesystem_readonly[2h]) == 0",
      each: ["mountpoint"],
    },
  ),
  hikari: usage("pool", "hikaricp_connections_active", "hikaricp_connections_max", { each: ["pool"] }),
  go_sql: usage("pool", "go_sql_in_use_connections", "go_sql_max_open_connections", { each: ["db_name"] }),
  go_sql_stats: usage("pool", "go_sql_stats_connections_in_use", "go_sql_stats_connections_max_open"),
  otel_db_pool: usage(
    "pool",
    'db_client_connection_count{db_client_connection_state!="idle"}',
    "db_client_connection_max",
  ),
  tomcat_threads: usage("threads", "tomcat_threads_busy_threads", "tomcat_threads_config_max_threads"),
  executor: usage("threads", "executor_active_threads", "executor_pool_max_threads", { each: ["name"] }),
  dubbo_threads: usage("threads", "dubbo_thread_pool_active_size", "dubbo_thread_pool_max_size", {
    each: ["thread_pool_name"],
  }),
  php_fpm: usage("threads", "phpfpm_active_processes", "phpfpm_total_processes", { each: ["pool"] }),
  event_loop: backlog("threads", "nodejs_eventloop_lag_seconds", { noise: 0.01 }),
  goroutines: backlog("threads", "go_goroutines", { noise: 100 }),
  dotnet_thread_pool: backlog("threads", "dotnet_threadpool_queue_length"),
  circuit_breaker: state(
    "down",
    'resilience4j_circuitbreaker_state{state="open"}',
    ["calls to it are cut off by a circuit breaker", "对它的调用已熔断"],
    {
      service: ["name"],
    },
  ),

  haproxy_sessions: usage("connections", "haproxy_frontend_current_sessions", "haproxy_frontend_limit_sessions"),
  haproxy_connections: usage("connections", "haproxy_process_current_connections", "haproxy_process_max_connections"),
  haproxy_queue: backlog("connections", "haproxy_backend_current_queue", OF_BACKEND),
  haproxy_status: health("down", 'haproxy_backend_status{state="UP"}', NO_SERVER, OF_BACKEND),
  haproxy_up: health("down", "haproxy_backend_up", NO_SERVER, OF_BACKEND),
  haproxy_active: health("down", "haproxy_backend_active_servers", NO_SERVER, OF_BACKEND),
  traefik_servers: health("down", "traefik_service_server_up", ["a server is down", "有服务器不可用"], {
    service: ["exported_service", "service"],
    each: ["url"],
  }),
  envoy_members: health("down", "envoy_cluster_membership_healthy", NO_SERVER, { service: ["envoy_cluster_name"] }),
  hubble_denials: health("down", DENIED, ["a network policy drops calls to it", "对它的调用被网络策略丢弃"], {
    // Some calls have always been refused, as they were meant to be.
    when: `rate(${DENIED}[3m]) > 0 unless rate(${DENIED}[30m] offset 1h) > 0`,
    service: ["destination_workload", "destination"],
    each: ["source_workload", "source"],
  }),

  postgres_connections: usage("db_connections", "pg_stat_activity_count", "pg_settings_max_connections"),
  postgres_backends: usage("db_connections", "pg_stat_database_numbackends", "pg_settings_max_connections"),
  postgres_waits: backlog("db_locks", 'pg_stat_activity_count{wait_event_type="Lock"}'),
  postgres_locks: backlog("db_locks", 'pg_locks_count{mode=~"(?i).*exclusivelock"}'),
  postgres_deadlocks: events("db_locks", "pg_stat_database_deadlocks"),
  postgres_transactions: backlog("slow_queries", "pg_stat_activity_max_tx_duration", { each: ["datname", "state"] }),
  postgres_slots: health("replication", "pg_replication_slot_slot_is_active", UNREAD_SLOT, BY_SLOT),
  postgres_slots_queried: health("replication", "pg_replication_slots_active", UNREAD_SLOT, BY_SLOT),
  pgbouncer_waiting: backlog("pool", "pgbouncer_pools_client_waiting_connections"),
  mysql_connections: usage(
    "db_connections",
    "mysql_global_status_threads_connected",
    "mysql_global_variables_max_connections",
  ),
  mysql_lock_waits: backlog("db_locks", "mysql_global_status_innodb_row_lock_current_waits"),
  mysql_slow_queries: events("slow_queries", "mysql_global_status_slow_queries"),
  mysql_replica: backlog("replication", "mysql_slave_status_seconds_behind_master"),
  mysql_replica_io: health("replication", "mysql_slave_status_slave_io_running", [
    "has stopped receiving from its source",
    "已停止从主库接收变更",
  ]),
  mysql_replica_sql: health("replication", "mysql_slave_status_slave_sql_running", [
    "has stopped applying its source's changes",
    "已停止应用主库的变更",
  ]),
  mongodb_connections: {
    ...{ shape: "usage", kind: "db_connections", used: 'mongodb_ss_connections{conn_type="current"}' },
    free: 'mongodb_ss_connections{conn_type="available"}',
  },
  redis_memory: usage("cache_memory", "redis_memory_used_bytes", "redis_memory_max_bytes"),
  redis_maxmemory: usage("cache_memory", "redis_memory_used_bytes", "redis_config_maxmemory"),
  redis_evictions: events("cache_memory", "redis_evicted_keys_total"),
  redis_clients: usage("connections", "redis_connected_clients", "redis_config_maxclients"),
  redis_rejections: events("connections", "redis_rejected_connections_total"),
  memcached_evictions: events("cache_memory", "memcached_items_evicted_total"),
  elasticsearch_status: state("down", 'elasticsearch_cluster_health_status{color="red"}', ["is red", "状态为 red"]),
  etcd_leader: health("down", "etcd_server_has_leader", ["has no leader", "没有 leader"]),

  kafka_lag: backlog("backlog", "kafka_consumergroup_lag", { service: ["consumergroup"], queue: ["topic"] }),
  kafka_group_lag: backlog("backlog", "kafka_consumergroup_group_lag", { service: ["group"], queue: ["topic"] }),
  rabbitmq_ready: backlog("backlog", "rabbitmq_queue_messages_ready", { service: ["queue"], queue: ["queue"] }),
  rabbitmq_consumers: health("backlog", "rabbitmq_queue_consumers", ["has no consumer", "没有消费者"], {
    service: ["queue"],
  }),

  crash_loops: state("crashing", waiting("CrashLoopBackOff"), ["is in CrashLoopBackOff", "处于 CrashLoopBackOff"], {
    // Between its restarts a container is not waiting.
    when: `max_over_time(${waiting("CrashLoopBackOff")}[5m]) > 0`,
  }),
  killed_for_memory: state(
    "memory",
    'kube_pod_container_status_last_terminated_reason{reason="OOMKilled"}',
    ["was OOMKilled", "因内存不足被终止（OOMKilled）"],
    {
      when: 'kube_pod_container_status_last_terminated_reason{reason="OOMKilled"} > 0 and ignoring (reason) increase(kube_pod_container_status_restarts_total[15m]) > 0',
    },
  ),
  image_pulls: state(
    "image_pull",
    waiting("ImagePullBackOff|ErrImagePull|InvalidImageName|ErrImageNeverPull"),
    ["cannot pull its image", "无法拉取镜像"],
    BY_REASON,
  ),
  missing_config: state(
    "missing_config",
    waiting("CreateContainerConfigError"),
    ["cannot start for a missing ConfigMap, Secret or key", "缺少 ConfigMap、Secret 或其中的键，无法启动"],
    BY_REASON,
  ),
  unschedulable: state("unschedulable", "kube_pod_status_unschedulable", ["cannot be scheduled", "无法调度"]),
  unready: health(
    "probe",
    "kube_pod_container_status_ready",
    ["is running, but fails its readiness probe", "正在运行，但就绪探针失败"],
    { when: "kube_pod_container_status_ready == 0 and kube_pod_container_status_running == 1" },
  ),
  pods_unready: health("down", 'kube_pod_status_ready{condition="true"}', ["is not ready", "未就绪"], {
    when: 'kube_pod_status_ready{condition="true"} == 0 unless on (namespace, pod) kube_pod_status_phase{phase=~"Succeeded|Failed"} == 1',
  }),
  no_replicas: health("down", "kube_deployment_status_replicas_available", ["has no available pod", "没有可用的 Pod"]),
  refused_pods: state("down", 'kube_deployment_status_condition{condition="ReplicaFailure",status="true"}', [
    "its new pods are refused, as by a quota or an admission webhook",
    "新 Pod 被拒绝创建，可能是配额或准入 Webhook 所致",
  ]),
  quota: health(
    "quota",
    "kube_resourcequota",
    ["lacks pods, and its namespace's quota is used up", "Pod 数量不足，且命名空间配额已用尽"],
    {
      when: `(kube_deployment_spec_replicas > (kube_deployment_status_replicas or kube_deployment_status_replicas_available)) * on (namespace) group_left (resourcequota, resource) topk by (namespace) (1, ${FULL_QUOTA})`,
      each: ["resourcequota", "resource"],
    },
  ),
  no_endpoints: health("no_endpoints", "kube_endpoint_address_available", NO_ENDPOINTS, {
    service: ["exported_endpoint", "endpoint"],
  }),
  no_addresses: health("no_endpoints", "kube_endpoint_info", NO_ENDPOINTS, {
    when: 'kube_endpoint_info unless on (namespace, endpoint) kube_endpoint_address{ready="true"} and on () kube_endpoint_address',
    service: ["exported_endpoint", "endpoint"],
  }),
  autoscaler: health(
    "autoscaler",
    hpa("spec_max_replicas"),
    ["its autoscaler is at its maximum", "自动扩缩容已达上限"],
    {
      when: `${hpa("status_current_replicas")} >= ${hpa("spec_max_replicas")} unless ${hpa("spec_max_replicas")} == ${hpa("spec_min_replicas")}`,
    },
  ),
  node_unready: health(
    "node",
    'kube_node_status_condition{condition="Ready",status="true"}',
    ["is NotReady", "未就绪"],
    {
      service: ["node"],
    },
  ),
  node_pressure: state(
    "node",
    'kube_node_status_condition{condition=~".*Pressure|NetworkUnavailable",status="true"}',
    ["is under pressure", "资源紧张"],
    { service: ["node"], each: ["condition"] },
  ),
  volumes: usage("disk", "kubelet_volume_stats_used_bytes", "kubelet_volume_stats_capacity_bytes", {
    service: ["persistentvolumeclaim"],
  }),
};
