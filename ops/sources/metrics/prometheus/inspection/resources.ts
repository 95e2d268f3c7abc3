import { z } from "zod";
import { DAY_MS, formatDuration, parseDuration, SECOND_MS } from "../../../../../core/util/clock.ts";
import { showBytes } from "../../../../analysis/amounts.ts";
import { pointsOf } from "../../../../analysis/series.ts";
import { KNOWN_RESOURCES } from "../../../../diagnosis/topology/known-resources.ts";
import type { Names } from "../../../../diagnosis/topology/names.ts";
import { nameOf, subjectOf } from "../../../../labels/subject.ts";
import { percent } from "../../../toolkit/listing.ts";
import { BY_INSTANCE, fill, firstLabel, type Labels } from "../toolkit/labels.ts";
import type { Range, Reader } from "../toolkit/reader.ts";
import { rangeOf, rateSecondsFor, scrapeSecondsOf } from "../toolkit/window.ts";

/** A past to measure. `rateSeconds` is the range for `rate(…[…])`, and `subquery` spans the whole. */
export interface History extends Range {
  rateSeconds: number;
  subquery: string;
  /** How long it is, in words. */
  span: string;
}

export interface Resource {
  name: string;
  chinese: string;
  kind: "cpu" | "memory" | "disk";
  /** A ratio is of a known capacity. The others are amounts, whose limit is unknown. */
  unit: "ratio" | "cores" | "bytes";
  /** It is a machine's. */
  host?: boolean;
  query(history: History): string;
}

const BY_CONTAINER = "namespace, pod, container";
const CONTAINERS = '{container!="", container!="POD"}';

/** The first convention for something that diagnosis measures too. */
const asDiagnosed =
  (name: keyof typeof KNOWN_RESOURCES, by = `${BY_INSTANCE}, mountpoint`) =>
  ({ rateSeconds }: History): string =>
    KNOWN_RESOURCES[name]
      .slice(0, 1)
      .map(({ query }) => fill(query, { by: `by (${by})`, rateSeconds }))
      .join();

export const containerCpu = asDiagnosed("cpuCores", BY_CONTAINER);
export const containerMemory = ({ rateSeconds }: History): string =>
  `max by (${BY_CONTAINER}) (max_over_time(container_memory_working_set_bytes${CONTAINERS}[${rateSeconds}s]))`;
export const containerSetting = (setting: "requests" | "limits", resource: "cpu" | "memory"): string =>
  `max by (${BY_CONTAINER}) (kube_pod_container_resource_${setting}{resource="${resource}"} > 0)`;
export const hostCpu = asDiagnosed("hostCpuShare");
export const hostMemory = (): string => "1 - node_memory_MemAvailable_bytes / node_memory_MemTotal_bytes";

const share = (name: string, chinese: string, kind: Resource["kind"], query: Resource["query"]): Resource => ({
  name,
  chinese,
  kind,
  unit: "ratio",
  query,
});

export const RESOURCES: Resource[] = [
  ...[
    share("host CPU", "主机 CPU", "cpu", hostCpu),
    share("host memory", "主机内存", "memory", hostMemory),
    share("disk", "磁盘", "disk", asDiagnosed("diskShare")),
    share("inodes", "inode", "disk", asDiagnosed("inodeShare")),
  ].map((resource) => ({ ...resource, host: true })),
  share(
    "volume",
    "存储卷",
    "disk",
    () => "kubelet_volume_stats_used_bytes / (kubelet_volume_stats_capacity_bytes > 0)",
  ),
  share("CPU limit", "CPU 限额", "cpu", (history) => `${containerCpu(history)} / ${containerSetting("limits", "cpu")}`),
  share(
    "memory limit",
    "内存限额",
    "memory",
    (history) => `${containerMemory(history)} / ${containerSetting("limits", "memory")}`,
  ),
  {
    name: "process CPU",
    chinese: "进程 CPU",
    kind: "cpu",
    unit: "cores",
    query: ({ rateSeconds }) => `rate(process_cpu_seconds_total[${rateSeconds}s])`,
  },
  {
    name: "process memory",
    chinese: "进程内存",
    kind: "memory",
    unit: "bytes",
    query: () => "process_resident_memory_bytes",
  },
];

export function showAmount(value: number, unit: Resource["unit"]): string {
  if (unit === "cores") return `${Number(value.toPrecision(2))} cores`;
  return unit === "bytes" ? showBytes(value) : percent(value);
}

/** "orders orders-0 data", or "db-1:9100 /data" for a machine. */
export function placeOf(labels: Labels): string {
  const subject = subjectOf(labels);
  const place = [
    subject.workload,
    subject.instance ?? nameOf(subject),
    firstLabel(labels, ["mountpoint", "persistentvolumeclaim"]),
  ];
  return [...new Set(place)].filter(Boolean).join(" ");
}

export function usageOf({ name, chinese, kind, host }: Resource, labels: Labels, share: number, names: Names) {
  // An operator has dropped the metric's name, by which a machine's series is known.
  const { service, pod, namespace } = names.of(host ? { ...labels, __name__: "node_" } : labels);
  const place = placeOf(labels);
  const lasting = pod ? [namespace, service, labels.container, labels.persistentvolumeclaim] : [place];
  const series = [name, ...lasting].filter(Boolean).join(" ");
  return { place, service, series, resource: { en: name, zh: chinese }, kind, share };
}

/** The same for a series whether or not a function has dropped its name. */
export const keyOf = ({ __name__, ...labels }: Labels): string => JSON.stringify(Object.entries(labels).sort());

export const rangeArgument = (usual: string) =>
  z
    .string()
    .refine((range) => {
      const ms = parseDuration(range) ?? 0;
      return ms >= SECOND_MS && ms <= 366 * DAY_MS;
    }, 'must be a duration of up to a year, such as "1h" or "7d"')
    .default(usual)
    .describe("How far to look back");

/** As much of `range` as Prometheus has, in steps as fine as `maxSteps` allows. */
export async function historyOf(reader: Reader, range: string, maxSteps = 300): Promise<History> {
  const scrapeSeconds = await scrapeSecondsOf(reader);
  const since = (from: number) => rangeOf(from, reader.now, scrapeSeconds, maxSteps);
  const narrowed = async (wide: Range): Promise<Range> => {
    const [targets] = await reader.aside().range("count(up)", wide);
    const oldest = (targets && pointsOf(targets)[0]?.time) ?? wide.from;
    // The history began at some time in the step before its first point.
    const narrow = since(Math.max(wide.from, oldest - wide.step));
    return narrow.step < wide.step / 2 ? narrowed(narrow) : since(oldest);
  };
  const found = await narrowed(since(reader.now - Math.round((parseDuration(range) ?? 0) / SECOND_MS)));
  const seconds = found.to - found.from;
  return {
    ...found,
    rateSeconds: rateSecondsFor(found.step, scrapeSeconds),
    subquery: `[${seconds}s:${found.step}s]`,
    span: formatDuration(seconds * SECOND_MS),
  };
}

/** The courses of the `count` series that are highest now. A plain `topk` would choose anew at each step. */
export const highestNow = (query: string, count: number, { to }: Range): string =>
  `(${query}) and topk(${count}, last_over_time((${query})[2s:1s] @ ${to}))`;

const GROWTH_SAMPLES = 14;

/** The courses of the `count` shares that have lost the most of the room which they had at their lowest. */
export function fastestFilling(query: string, count: number, { from, to }: Range): string {
  const coarse = `[${to - from}s:${Math.ceil((to - from) / GROWTH_SAMPLES)}s]`;
  const roomAt = (statistic: string, range: string) => `(1 - ${statistic}_over_time((${query})${range} @ ${to}))`;
  return `(${query}) and topk(${count}, ${roomAt("min", coarse)} / ${roomAt("last", "[2s:1s]")} > 1)`;
}
