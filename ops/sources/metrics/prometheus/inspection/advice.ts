import { DAY_MS, SECOND_MS } from "../../../../../core/util/clock.ts";
import { shortList } from "../../../toolkit/listing.ts";
import { levelsOf, type Present } from "../survey/present.ts";
import { type Labels, ofService } from "../toolkit/labels.ts";
import type { Sample } from "../toolkit/reader.ts";
import { metricsTool, serviceArgument } from "../toolkit/tool.ts";
import {
  containerCpu,
  containerMemory,
  containerSetting,
  type History,
  historyOf,
  hostCpu,
  hostMemory,
  placeOf,
  rangeArgument,
} from "./resources.ts";
import { adviseHost, adviseWorkload, type Host, type Sizing, sizingKey, type Workload } from "./sizing.ts";

/** What a StatefulSet, a DaemonSet or a Deployment adds to its pods' names. Generated parts have no vowels. */
const POD_SUFFIX = /(-[^aeiou-]{6,10})?-[^aeiou-]{5}$|-\d+$/;

type Ask = (query: string) => Promise<Sample[]>;

export const capacityAdvice = metricsTool({
  name: "capacity_advice",
  description:
    "Scaling and right-sizing advice: Kubernetes requests and limits against use, and hosts that are too full or idle.",
  arguments: { service: serviceArgument, range: rangeArgument("7d") },
  async run({ service, range }, reader) {
    const history = await historyOf(reader, range);
    const ask: Ask = (query) => reader.instant(ofService(query, service));
    const [workloads, hosts] = await Promise.all([workloadsOf(ask, history), hostsOf(ask, history)]);
    if (workloads.length + hosts.length === 0) {
      return reader.empty(
        `node exporter metrics, or cAdvisor's with kube-state-metrics,${service ? ` of ${service}` : ""}`,
      );
    }
    const advice = [...workloads.flatMap(adviseWorkload), ...hosts.flatMap(adviseHost)];
    const sawWholeDay = (history.to - history.from) * SECOND_MS >= DAY_MS;
    const grow = advice.filter(({ direction }) => direction === "grow");
    const shrink = advice.filter(({ direction }) => direction === "shrink" && sawWholeDay);
    const { listed, partial } = shortList([...grow, ...shrink]);
    const verdict = `${grow.length} to grow and ${shrink.length} to shrink, going by the last ${history.span} (workloads: ${workloads.length}, hosts: ${hosts.length}).`;
    const caution = !sawWholeDay && "Less than a day may miss the daily peak, so no shrinking is advised.";
    const used = (["cpu", "memory"] as const).flatMap((resource) => [
      ...workloads.map((one): Present => [sizingKey(resource, one.name), one[resource].used ?? Number.NaN]),
      ...hosts.map((one): Present => [sizingKey(resource, one.name), one[resource] ?? Number.NaN]),
    ]);
    return reader.ok([verdict, ...listed.map(({ subject, says }) => `${subject}: ${says.en}`)], {
      reading: { advice: [...grow, ...shrink], levels: levelsOf(used) },
      range: history,
      gaps: [partial, caution],
    });
  },
});

const p95 = (query: string, { subquery }: History) => `quantile_over_time(0.95, (${query})${subquery})`;
const peak = (query: string, { subquery }: History) => `max_over_time((${query})${subquery})`;

const workloadOf = ({ namespace, pod = "", container }: Labels) =>
  `${namespace}/${pod.replace(POD_SUFFIX, "")} (${container})`;

/** Those running now, each sized by its busiest pod, past pods included. */
async function workloadsOf(ask: Ask, history: History): Promise<Workload[]> {
  const running = await ask("count by (namespace, pod, container) (kube_pod_container_status_running == 1)");
  if (running.length === 0) return [];
  const sizingsOf = async (resource: "cpu" | "memory", use: string) => {
    const queries = [use, containerSetting("requests", resource), containerSetting("limits", resource)];
    const [used, request, limit] = await Promise.all(
      queries.map(async (query) => combined(await ask(query), workloadOf, Math.max)),
    );
    return (name: string): Sizing => ({ used: used?.get(name), request: request?.get(name), limit: limit?.get(name) });
  };
  const [cpu, memory] = await Promise.all([
    sizingsOf("cpu", p95(containerCpu(history), history)),
    sizingsOf("memory", peak(containerMemory(history), history)),
  ]);
  return [...combined(running, workloadOf, (a, b) => a + b)]
    .map(([name, replicas]) => ({ name, replicas, cpu: cpu(name), memory: memory(name) }))
    .filter(({ cpu, memory }) => cpu.used !== undefined || memory.used !== undefined);
}

async function hostsOf(ask: Ask, history: History): Promise<Host[]> {
  const queries = [hostMemory(), p95(hostCpu(history), history), peak(hostMemory(), history)];
  const [present, cpu, memory] = await Promise.all(
    queries.map(async (query) => combined(await ask(query), placeOf, Math.max)),
  );
  return [...(present?.keys() ?? [])].map((name) => ({ name, cpu: cpu?.get(name), memory: memory?.get(name) }));
}

function combined(samples: Sample[], nameOf: (labels: Labels) => string, combine: (a: number, b: number) => number) {
  const values = new Map<string, number>();
  for (const { labels, value } of samples) values.set(nameOf(labels), combine(values.get(nameOf(labels)) ?? 0, value));
  return values;
}
