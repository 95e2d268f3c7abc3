import { z } from "zod";

export const CHANGE_CAUSE = "kubernetes.io/change-cause";

export interface Resource<Item> {
  plural: string;
  api: "/api/v1" | "/apis/apps/v1" | "/apis/autoscaling/v2";
  schema: z.ZodType<Item>;
  clusterWide?: boolean;
}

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

const podContainers = listOf(
  z.object({ name: z.string(), image: maybe, resources: z.object({ limits: strings }).prefault({}) }),
);

const volume = z.object({
  name: z.string(),
  configMap: z.object({ name: maybe }).optional(),
  secret: z.object({ secretName: maybe }).optional(),
});

const pod = z.object({
  metadata: metadata.omit({ annotations: true }),
  spec: z.object({
    nodeName: maybe,
    nodeSelector: strings,
    containers: podContainers,
    initContainers: podContainers,
    volumes: listOf(volume),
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
  status: z.object({ conditions, addresses: listOf(z.object({ address: z.string() })) }),
});

const event = z.object({
  metadata,
  involvedObject: z.object({ kind: maybe, name: maybe, uid: maybe, fieldPath: maybe }),
  reason: maybe,
  message: maybe,
  count: z.number().optional(),
  firstTimestamp: time,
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

const service = z.object({
  metadata: metadata.omit({ annotations: true }),
  spec: z.object({ type: maybe, selector: strings, publishNotReadyAddresses: z.boolean().optional() }),
});

const utilization = z.object({ averageUtilization: z.number().optional() }).optional();
const resourceMetrics = z
  .array(z.object({ resource: z.object({ name: z.string(), current: utilization, target: utilization }).optional() }))
  .nullish();

const autoscaler = z.object({
  metadata: metadata.omit({ annotations: true }),
  spec: z.object({ scaleTargetRef: z.object({ name: z.string() }), maxReplicas: count, metrics: resourceMetrics }),
  status: z.object({ currentReplicas: count, currentMetrics: resourceMetrics, conditions }).prefault({}),
});

export type Pod = z.output<typeof pod>;
export type ContainerStatus = z.output<typeof containerStatuses>[number];
export type Node = z.output<typeof node>;
export type Event = z.output<typeof event>;
export type Service = z.output<typeof service>;
export type Autoscaler = z.output<typeof autoscaler>;
export type Template = z.output<typeof template>;
export type Workload = z.output<typeof workload>;

export const PODS: Resource<Pod> = { api: "/api/v1", plural: "pods", schema: pod };
export const EVENTS: Resource<Event> = { api: "/api/v1", plural: "events", schema: event };
export const NODES: Resource<Node> = { api: "/api/v1", plural: "nodes", schema: node, clusterWide: true };
export const SERVICES: Resource<Service> = { api: "/api/v1", plural: "services", schema: service };
export const AUTOSCALERS: Resource<Autoscaler> = {
  api: "/apis/autoscaling/v2",
  plural: "horizontalpodautoscalers",
  schema: autoscaler,
};

export const workloads = (kind: "deployment" | "replicaset" | "statefulset" | "daemonset"): Resource<Workload> => ({
  api: "/apis/apps/v1",
  plural: `${kind}s`,
  schema: workload,
});

export const HASH_LABEL = "pod-template-hash";

export const isReady = ({ metadata, status }: Pod): boolean =>
  !metadata.deletionTimestamp && status.conditions.some(({ type, status }) => type === "Ready" && status === "True");

export const hasEnded = ({ status }: Pod): boolean => status.phase === "Succeeded" || status.phase === "Failed";

/** Newer components write `series` and `eventTime`, older ones `count` and `lastTimestamp`. */
export const lastSeenMs = ({ series, lastTimestamp, eventTime, metadata }: Event): number =>
  Date.parse(series?.lastObservedTime ?? lastTimestamp ?? eventTime ?? metadata.creationTimestamp);

export const firstSeen = ({ firstTimestamp, eventTime, metadata }: Event): string =>
  firstTimestamp ?? eventTime ?? metadata.creationTimestamp;

export const zoneOf = ({ metadata: { labels } }: Node): string | undefined =>
  labels["topology.kubernetes.io/zone"] ?? labels["failure-domain.beta.kubernetes.io/zone"];

export const containersOf = ({ status }: Pod): ContainerStatus[] => [
  ...status.initContainerStatuses,
  ...status.containerStatuses,
];
