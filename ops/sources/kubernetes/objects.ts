import { z } from "zod";
import type { Resource } from "./cluster.ts";

const maybe = z.string().optional();
const time = z
  .string()
  .nullish()
  .transform((value) => value ?? undefined);
const count = z.number().default(0);
const strings = z.record(z.string(), z.string()).default({});
const listOf = <Item extends z.ZodType>(item: Item) => z.array(item).default([]);

const metadata = z.object({
  name: z.string(),
  namespace: z.string().default(""),
  uid: z.string(),
  generation: count,
  creationTimestamp: z.string(),
  deletionTimestamp: time,
  labels: strings,
  annotations: strings,
  ownerReferences: listOf(z.object({ kind: z.string(), name: z.string(), uid: z.string() })),
});

const conditions = listOf(
  z.object({
    type: z.string(),
    status: z.string(),
    reason: maybe,
    message: maybe,
    lastTransitionTime: time,
    lastUpdateTime: time,
  }),
);

const containerState = z
  .object({
    waiting: z.object({ reason: maybe, message: maybe }).optional(),
    terminated: z.object({ reason: maybe, exitCode: z.number(), finishedAt: time }).optional(),
  })
  .prefault({});

const containerStatuses = listOf(
  z.object({
    name: z.string(),
    ready: z.boolean(),
    restartCount: count,
    state: containerState,
    lastState: containerState,
  }),
);

const pod = z.object({
  metadata: metadata.omit({ annotations: true }),
  spec: z.object({
    nodeName: maybe,
    containers: listOf(z.object({ name: z.string(), resources: z.object({ limits: strings }).prefault({}) })),
  }),
  status: z.object({
    phase: maybe,
    reason: maybe,
    message: maybe,
    conditions,
    containerStatuses,
    initContainerStatuses: containerStatuses,
  }),
});

const node = z.object({
  metadata,
  spec: z.object({ unschedulable: z.boolean().optional() }),
  status: z.object({ conditions }),
});

const event = z.object({
  metadata,
  involvedObject: z.object({ kind: maybe, name: maybe }),
  reason: maybe,
  message: maybe,
  count: z.number().optional(),
  lastTimestamp: time,
  eventTime: time,
  series: z.object({ count, lastObservedTime: time }).nullish(),
});

const containers = z
  .array(
    z.looseObject({ name: z.string(), image: maybe, env: z.array(z.looseObject({ name: z.string() })).optional() }),
  )
  .optional();

/** Kept whole, because a rollback sends it back. It holds environment values, so it is never shown. */
const template = z.looseObject({
  metadata: z.looseObject({ labels: strings, annotations: strings.unwrap().optional() }),
  spec: z.looseObject({ containers, initContainers: containers }),
});

/** What Deployments, ReplicaSets, StatefulSets and DaemonSets have in common. */
const workload = z.object({
  metadata,
  spec: z.object({
    replicas: count,
    paused: z.boolean().optional(),
    updateStrategy: z.object({ type: maybe }).optional(),
    template,
  }),
  status: z.object({ observedGeneration: count, readyReplicas: count, updatedReplicas: count, conditions }),
});

export type Pod = z.output<typeof pod>;
export type ContainerStatus = z.output<typeof containerStatuses>[number];
export type Node = z.output<typeof node>;
export type Event = z.output<typeof event>;
export type Template = z.output<typeof template>;
export type Workload = z.output<typeof workload>;

export const PODS: Resource<Pod> = { api: "/api/v1", plural: "pods", schema: pod };
export const EVENTS: Resource<Event> = { api: "/api/v1", plural: "events", schema: event };
export const NODES: Resource<Node> = { api: "/api/v1", plural: "nodes", schema: node, clusterWide: true };

export const workloads = (kind: "deployment" | "replicaset" | "statefulset" | "daemonset"): Resource<Workload> => ({
  api: "/apis/apps/v1",
  plural: `${kind}s`,
  schema: workload,
});

export const HASH_LABEL = "pod-template-hash";

/** A Deployment's pods are owned by a ReplicaSet, which is named after it and the template's hash. */
export function workloadOf({ metadata: { name, labels, ownerReferences } }: Pod): string {
  const owner = ownerReferences[0];
  if (!owner || owner.kind === "Node") return name;
  const hash = `-${labels[HASH_LABEL]}`;
  return owner.name.endsWith(hash) ? owner.name.slice(0, -hash.length) : owner.name;
}

export const serviceNamed = (labels: Record<string, string>, workloadName: string): string =>
  labels.service || labels.app || labels["app.kubernetes.io/name"] || labels.application || workloadName;

export const serviceOf = (pod: Pod): string => serviceNamed(pod.metadata.labels, workloadOf(pod));

export const belongsTo = (pod: Pod, service: string | undefined): boolean =>
  !service || service === serviceOf(pod) || service === workloadOf(pod);

export const containersOf = ({ status }: Pod): ContainerStatus[] => [
  ...status.initContainerStatuses,
  ...status.containerStatuses,
];
