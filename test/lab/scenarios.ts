import type { Suspects } from "./cast.ts";
import type { Fleet, Trait } from "./fleet.ts";
import type { LabKind } from "./grade.ts";
import { errorRatio, type Monitoring, meanSeconds } from "./monitoring.ts";

export interface Scene extends Fleet, Monitoring {
  guilty: string;
  /** A PromQL matcher for the guilty service. */
  its: string;
  deployBug(): Promise<void>;
}

export interface Scenario {
  name: string;
  /** Absent when nothing is wrong. */
  kind?: LabKind;
  /** The one alert that must fire. Default: the front door's. */
  alert?: string;
  suspects?: Suspects;
  trait?: Trait;
  cause(scene: Scene): unknown;
  /** The lab's own measurement that the fault happened. Without it a scenario is not graded. */
  proof(scene: Scene): Promise<boolean>;
}

export const SCENARIOS: Scenario[] = [
  {
    name: "cpu-hog",
    kind: "cpu",
    cause: ({ inject, guilty }) => inject(guilty, "hog"),
    proof: ({ holds, its }) => holds(`rate(process_cpu_seconds_total{${its}}[8s]) > 0.15`),
  },
  {
    name: "memory-leak",
    kind: "memory",
    alert: "ProcessTooLarge",
    cause: ({ inject, guilty }) => inject(guilty, "leak"),
    proof: ({ holds, its }) => holds(`process_resident_memory_bytes{${its}} > 250e6`),
  },
  {
    name: "full-gc",
    kind: "gc",
    suspects: "two_hops_down",
    trait: "jvm",
    cause: ({ inject, guilty }) => inject(guilty, "retain"),
    proof: ({ holds, its }) => holds(`rate(jvm_gc_collection_seconds_sum{${its},gc="MarkSweepCompact"}[8s]) > 0.3`),
  },
  {
    name: "disk-filling",
    kind: "disk",
    trait: "volume",
    cause: ({ inject, guilty }) => inject(guilty, "dump"),
    proof: ({ holds, its }) => holds(`node_filesystem_avail_bytes{${its}} == 0`),
  },
  {
    name: "bad-deploy",
    kind: "deploy",
    cause: ({ deployBug }) => deployBug(),
    proof: ({ holds, its }) => holds(`${errorRatio(its)} > 0.5`),
  },
  {
    name: "bad-canary",
    kind: "canary",
    trait: "replicas",
    cause: ({ deployBug }) => deployBug(),
    proof: ({ holds, its }) => holds(`count(count by (instance) (http_requests_total{${its},code="500"})) == 1`),
  },
  {
    name: "slow-dependency",
    kind: "latency",
    suspects: "two_hops_down",
    cause: ({ inject, guilty }) => inject(guilty, "stall"),
    proof: ({ holds, its }) => holds(`${meanSeconds(its)} > 0.6`),
  },
  {
    name: "postgres-locks",
    kind: "db_locks",
    suspects: "database",
    cause: ({ database }) => database.holdLocks(),
    proof: async ({ database }) => (await database.waitingSessions()) >= 10,
  },
  {
    name: "redis-maxmemory",
    kind: "cache_memory",
    suspects: "cache",
    cause: ({ cache }) => cache.fill(),
    proof: async ({ cache }) => (await cache.refusedWrites()) >= 10,
  },
  {
    name: "expiring-certificate",
    kind: "certificate",
    alert: "CertificateExpiring",
    trait: "tls",
    cause: ({ tls }) => tls.installExpiringCertificate(),
    proof: ({ holds, its }) => holds(`probe_ssl_earliest_cert_expiry{${its}} - time() < 86400`),
  },
  {
    name: "dead-port",
    kind: "down",
    cause: ({ kill, guilty }) => kill(guilty),
    proof: ({ holds, its }) => holds(`up{${its}} == 0`),
  },
  {
    name: "false-alarm",
    cause: ({ mistypeThreshold }) => mistypeThreshold(),
    proof: ({ holds }) => holds(`absent(${errorRatio('job!=""')} > 0.1 or ${meanSeconds('job!=""')} > 0.3)`),
  },
];
