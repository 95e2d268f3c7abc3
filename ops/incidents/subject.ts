import { type Alert, digestOf } from "../alerts/alert.ts";
import { sorted } from "../alerts/senders/fields.ts";
import { INSTANCE_LABELS, subjectOf } from "../diagnosis/topology/subject.ts";

/** These change whenever a pod is replaced, be it the one in trouble or the exporter that reports on it. */
const OF_ONE_POD = new Set([
  ...INSTANCE_LABELS,
  ...["uid", "pod_uid", "pod_ip", "host_ip", "container_id", "image", "image_id", "replicaset"],
  ...["pod_template_hash", "controller_revision_hash"],
]);
/** cAdvisor's `id` and `name` hold the container's id. */
const HOLDS_ID = /[0-9a-f]{32}|[0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}/;

/** A StatefulSet's pod comes back under its own name, so another name is another member. */
function replicasLike(pod: string, workload = pod): string {
  if (/-\d{1,3}$/.test(pod)) return pod;
  const owner = subjectOf({ pod }).workload ?? pod;
  return owner === pod && pod.startsWith(`${workload}-`) ? workload : owner;
}

/** What is in trouble and how: the same for a pod and its replacement, and different for two hosts. */
export function subjectKeyOf({ name, labels: { severity: _severity, ...labels } }: Alert): string {
  const { pod, workload, instance, node } = subjectOf(labels);
  if (!pod && !labels.pod) return digestOf([name, sorted(labels)]);
  const lasting = sorted(labels).filter(([label, value]) => !OF_ONE_POD.has(label) && !(pod && HOLDS_ID.test(value)));
  return digestOf([name, lasting, pod ? replicasLike(pod, workload) : [instance, node]]);
}
