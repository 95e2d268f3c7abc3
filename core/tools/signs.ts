import type { Language } from "../util/language.ts";

/** Plain text in each language, for words that are stored before their reader is known. */
export type Phrase = Record<Language, string>;

/** What users feel. A cause further down may explain it. */
export const SYMPTOMS = ["errors", "latency", "traffic", "logs"] as const;

export const FAULTS = [
  "cpu",
  "memory",
  "gc",
  "disk",
  "down",
  "crashing",
  "node",
  "certificate",
  "deploy",
  "canary",
  "db_locks",
  "db_connections",
  "slow_queries",
  "replication",
  "cache_memory",
  /** Calls to the service are slow or fail on the way, while it answers as well as ever. */
  "network",
  /** Its requests take other steps than they used to. */
  "code",
  /** It repeats its calls, and so overloads their target. */
  "retries",
  "dns",
  "zone",
  "backlog",
  "pool",
  "threads",
  "file_descriptors",
  "connections",
  /** Something else that has a limit is used up. */
  "saturation",
  "unschedulable",
  "image_pull",
  "probe",
  "missing_config",
  "quota",
  "no_endpoints",
  "autoscaler",
  /** What a playbook's own `[cause]` recognises. */
  "known_cause",
] as const;

export type SignKind = (typeof SYMPTOMS)[number] | (typeof FAULTS)[number];

/** The ways in which Kubernetes keeps a workload from answering. */
const WAYS_DOWN: SignKind[] = ["unschedulable", "image_pull", "probe", "missing_config", "quota", "no_endpoints"];

/** A playbook that speaks of `down` also means each of its ways. */
export const isOfKind = (kind: SignKind, wanted: SignKind): boolean =>
  kind === wanted || (wanted === "down" && WAYS_DOWN.includes(kind));

/** Where something runs, as far as its labels say. One name in two such places is two things. */
export interface Bounds {
  region?: string;
  cluster?: string;
  environment?: string;
  namespace?: string;
}

/** The `instance` of a change that names no service and so may reach any. Its `service` is the flag's or the source's name. */
export const ANY_SERVICE = "*";

/** The figure behind a fault, by which a later check can tell how it stands. */
export interface Measurement {
  /** Keys of a reading's `levels`. There are several where several targets fail together. */
  series: string[];
  /** Without `normal`, it was held against a fixed limit, and higher is worse. */
  level: number;
  /** Where it stood before the fault, which is over only when it is back there. `upTo` is the top of its daily tide. */
  normal?: { level: number; upTo?: number; title: Phrase; unit: Chart["unit"] };
}

/** Something wrong that a tool measured. Whether it explains an incident is for the ranking to weigh. */
export interface Sign extends Bounds {
  kind: SignKind;
  /** As the catalogue and the `service` label name it; a host's name where it belongs to no service. */
  service: string;
  instance?: string;
  /** From 0 to 1: 0.3 is unusual, 0.6 is clearly wrong, and 1 is failing. */
  strength: number;
  /** RFC 3339. Absent when the data does not show when it began. */
  since?: string;
  /** It has since come down. */
  over?: boolean;
  /** It began so lately that it may yet prove to be one burst. */
  brief?: boolean;
  /**
   * Set by a tool that follows requests from end to end, when it saw the trouble begin in this service and not below
   * it: the share, from 0 to 1, of those requests' extra time, failures or changes that arises here.
   */
  explains?: number;
  /** It is a store, a broker or the like, which services use though no call graph shows it. */
  shared?: boolean;
  /** The values that the trouble keeps to while the service is well under others: `{ zone: "b", tenant: "acme" }`. */
  confinedTo?: Record<string, string>;
  /** One line with the figures: "CPU 98% of a core, up from 4%". */
  says: Phrase;
  measured?: Measurement;
  /** A call that would mend it, where the tool knows one. It is only ever proposed. */
  remedy?: { tool: string; args: Record<string, unknown> };
}

/** How a service's requests stand against their own past: all of them as it counts them, or one caller's. */
export interface Flow {
  service: string;
  caller?: string;
  /** The share that fails, the mean in seconds, or the number a second. */
  measure: "errors" | "latency" | "traffic";
  /** Absent for requests of a kind that there were none of before. */
  before?: number;
  now: number;
  /** How surely the change is more than its usual wavering: 0 is not at all, and 1 is beyond doubt. */
  certainty: number;
  /** Requests a second. Absent where only the latency or the errors are known. */
  perSecond?: number;
  /** There are too few requests for a calm figure to clear anything. */
  thin?: boolean;
  /** RFC 3339. */
  since?: string;
}

export interface Chart {
  title: Phrase;
  unit: "ratio" | "bytes" | "seconds" | "per_second" | "cores" | "number";
  /** At most 5 lines of 120 points, since it is stored with the evidence. Times are Unix seconds; null is a gap. */
  lines: { label: string; times: number[]; values: (number | null)[] }[];
  threshold?: number;
}

/** How full something of a known capacity is. Shares are from 0 to 1. */
export interface Usage {
  /** Such as "db-1:9100 /data". */
  place: string;
  /** Its key among `levels`, which a pod hands on to the one that replaces it. Default: the resource and the place. */
  series?: string;
  /** The service or the machine that it is of. */
  service?: string;
  resource: Phrase;
  kind: "cpu" | "memory" | "disk";
  share: number;
  peak?: number;
}

/** Something that is full, or on its way there. Seconds count from now; null is never. */
export interface Shortage extends Usage {
  trend?: { perDay: number; seconds: number; earliestSeconds: number; latestSeconds: number | null };
  chart?: Chart;
}

export interface Objective {
  id: string;
  service: string;
  /** Absent when it could not be measured. Strength 0 is met, and `budgetLeft` is below 0 once overspent. */
  standing?: { strength: number; budgetLeft: number };
  says: Phrase;
}

/** A tool's result in a form that code can reason about. */
export interface Reading {
  /** What it looked for, and in which services. Each pair without a sign is ruled out. */
  examined?: { kinds: SignKind[]; services: string[] };
  /** Worst first, and at most 20. */
  signs?: (Sign & { chart?: Chart })[];
  /** What would be a sign, had it not happened at this time yesterday or last week too. */
  seasonal?: Sign[];
  /** Who was seen calling whom. */
  calls?: [caller: string, callee: string][];
  runsOn?: [service: string, node: string][];
  zones?: [node: string, zone: string][];
  consumes?: [consumer: string, queue: string][];
  /** Other names that a service goes by, such as that of its Deployment or of a Kubernetes Service in front of it. */
  aliases?: [alias: string, service: string][];
  /** The figures by which blame is passed along the calls. */
  flows?: Flow[];
  // The rest is for reports, which show what is well too. Each list has the most pressing first.
  /** Where each series that was measured stands now, by its key. */
  levels?: Record<string, number>;
  /** Faults that are as old as the data, and so explain nothing new. */
  chronic?: Sign[];
  /** The services with signs for which `signs` had no room. */
  unlisted?: string[];
  /** Those of the examined that changed, and were too many to look at closely. */
  unsettled?: string[];
  /** Those of the examined that are only a machine or a scrape job, as far as this check can tell. */
  notServices?: string[];
  usage?: Usage[];
  /** How many of each kind were measured, where `usage` has only the fullest. */
  usageCounts?: Record<Usage["kind"], number>;
  shortages?: Shortage[];
  objectives?: Objective[];
  /** `expiresAt` is RFC 3339. */
  certificates?: { service: string; instance: string; expiresAt: string }[];
  /** `series` is among the `levels` of any later check that sizes the same thing. */
  advice?: { direction: "grow" | "shrink"; subject: string; series: string; says: Phrase }[];
}
