import { distinctBy, groupBy } from "../../../core/util/collections.ts";
import { subjectOf } from "../../labels/subject.ts";
import { HASH_LABEL, type Pod, type Workload } from "./objects.ts";
import type { Survey } from "./survey.ts";

const NAMING_LABELS = ["service", "app", "app.kubernetes.io/name", "application"];
const MOST_PAIRS = 5000;

/** What a controller adds to a name: one or two parts from an alphabet with no vowels, or a pod's ordinal. */
export const withoutGeneratedEnding = (name: string): string =>
  name.replace(/(-[bcdfghj-np-tv-xz2-9]{6,10})?(-[bcdfghj-np-tv-xz2-9]{5}|-\d+)?$/, "");

/** A CronJob names each Job for the minute at which it was due. */
export const withoutSchedule = (job: string): string => job.replace(/-\d{8,}$/, "");

/** A Deployment's pods are owned by a ReplicaSet, which is named after it and the template's hash. */
export function workloadOf({ metadata: { name, labels, ownerReferences } }: Pod): string {
  const owner = ownerReferences[0];
  if (!owner || owner.kind === "Node") return name;
  if (owner.kind === "Job") return withoutSchedule(owner.name);
  const hash = `-${labels[HASH_LABEL]}`;
  return owner.name.endsWith(hash) ? owner.name.slice(0, -hash.length) : owner.name;
}

export const workloadPath = (pod: Pod): string => `${pod.metadata.namespace}/${workloadOf(pod)}`;

function serviceNamed(labels: Record<string, string>, workloadName: string): string {
  const name = NAMING_LABELS.map((label) => labels[label]).find(Boolean) ?? workloadName;
  const { workload } = subjectOf({ service: name });
  // An exporter's series are about the server that it watches, but the trouble of its pod is its own.
  return workload && name.endsWith(workload) ? workload : name;
}

export const serviceOf = (pod: Pod): string => serviceNamed(pod.metadata.labels, workloadOf(pod));

export const serviceOfWorkload = ({ spec, metadata }: Workload): string =>
  serviceNamed(spec.template.metadata.labels, metadata.name);

export const belongsTo = (pod: Pod, service: string | undefined): boolean =>
  !service || service === serviceOf(pod) || service === workloadOf(pod);

/** A name of Kubernetes's own, and the service behind it. */
export interface Alias {
  namespace: string;
  name: string;
  service: string;
}

type Placed = Pick<Alias, "namespace" | "name">;

/** Turns away what has a namesake, among the `known`, in the alert's namespace: staging's cart is not the cart. */
export function boundsFrom(known: Placed[], { near }: Survey): (name: string, namespace?: string) => boolean {
  const taken = new Set(known.flatMap(({ namespace, name }) => (namespace === near ? name : [])));
  return (name, namespace) => namespace === near || !taken.has(name);
}

/** Those in bounds, with the alert's namespace first, since a long list is cut short. */
function nearest<Item extends Placed>(items: Item[], survey: Survey): Item[] {
  const isInBounds = boundsFrom(items, survey);
  const isFar = ({ namespace }: Item) => Number(namespace !== survey.near);
  return items.filter(({ name, namespace }) => isInBounds(name, namespace)).sort((a, b) => isFar(a) - isFar(b));
}

export function withoutNamesakes<Item extends { metadata: { namespace: string } }>(
  items: Item[],
  nameOf: (item: Item) => string,
  survey: Survey,
): Item[] {
  const named = items.map((item) => ({ item, namespace: item.metadata.namespace, name: nameOf(item) }));
  return nearest(named, survey).map(({ item }) => item);
}

/** A DaemonSet is on every node, and would be tied to the fault of each. */
export function placementsOf(pods: Pod[], survey: Survey): [service: string, node: string][] {
  const placed = pods.flatMap((pod) => {
    const [{ namespace, ownerReferences }, node] = [pod.metadata, pod.spec.nodeName];
    return node && ownerReferences[0]?.kind !== "DaemonSet" ? { namespace, name: serviceOf(pod), node } : [];
  });
  const pairs = nearest(placed, survey).map(({ name, node }): [string, string] => [name, node]);
  return distinctBy(pairs, (pair) => pair.join(" ")).slice(0, MOST_PAIRS);
}

/** Leaves out a name that stands for several services, or that is itself a service's. */
export function aliasesIn(aliases: Alias[], survey: Survey): [alias: string, service: string][] {
  const near = nearest(aliases, survey);
  const services = new Set(near.map(({ service }) => service));
  return groupBy(near, ({ name }) => name)
    .flatMap(([first, ...rest]): [string, string][] =>
      !services.has(first.name) && rest.every(({ service }) => service === first.service)
        ? [[first.name, first.service]]
        : [],
    )
    .slice(0, MOST_PAIRS);
}
