import { grouped } from "../../../core/util/collections.ts";
import { type Alias, serviceOf, serviceOfWorkload, workloadOf } from "./names.ts";
import { AUTOSCALERS, EVENTS, lastSeenMs, PODS, type Pod, SERVICES, workloads } from "./objects.ts";
import type { Survey } from "./survey.ts";

export type Inventory = Awaited<ReturnType<typeof takeInventory>>;

function indexBy<Item>(items: Item[], keyOf: (item: Item) => string): (key: string) => Item[] {
  const index = grouped(items, keyOf);
  return (key) => index.get(key) ?? [];
}

/** The pods, and what explains their trouble or their absence. A list that could not be read is undefined. */
export async function takeInventory({ cluster }: Survey) {
  const [pods, warnings, kills, deployments, services, autoscalers] = await Promise.all([
    cluster.list(PODS),
    cluster.listIfAble(EVENTS, "type=Warning"),
    // That a probe killed a container is not counted as a warning.
    cluster.listIfAble(EVENTS, "reason=Killing"),
    cluster.listIfAble(workloads("deployment")),
    cluster.listIfAble(SERVICES),
    cluster.listIfAble(AUTOSCALERS),
  ]);
  const events = [...(warnings ?? []), ...(kills ?? [])].sort((a, b) => lastSeenMs(b) - lastSeenMs(a));
  const eventsAt = indexBy(
    events,
    ({ metadata, involvedObject: { kind, name } }) => `${metadata.namespace}/${kind}/${name}`,
  );
  const workloadNames: Alias[] = [
    ...pods.map((pod) => ({ namespace: pod.metadata.namespace, name: workloadOf(pod), service: serviceOf(pod) })),
    ...(deployments ?? []).map((one) => ({
      namespace: one.metadata.namespace,
      name: one.metadata.name,
      service: serviceOfWorkload(one),
    })),
  ];
  const namesAt = indexBy(workloadNames, ({ namespace, name }) => `${namespace}/${name}`);
  return {
    pods,
    warnings,
    deployments,
    services,
    autoscalers,
    workloadNames,
    podsIn: indexBy(pods, ({ metadata }) => metadata.namespace),
    /** Newest first. A StatefulSet's pod has the name of the one that it replaces, but not its uid. */
    eventsOf: ({ metadata: { namespace, name, uid } }: Pod) =>
      eventsAt(`${namespace}/Pod/${name}`).filter(({ involvedObject }) => (involvedObject.uid ?? uid) === uid),
    serviceCalled: (namespace: string, workload: string) => namesAt(`${namespace}/${workload}`)[0]?.service ?? workload,
  };
}
