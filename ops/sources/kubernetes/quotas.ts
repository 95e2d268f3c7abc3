import type { Phrase, Sign } from "../../../core/tools/signs.ts";
import { distinctBy } from "../../../core/util/collections.ts";
import type { Inventory } from "./inventory.ts";
import { withoutGeneratedEnding, withoutSchedule, workloadOf } from "./names.ts";
import { firstSeen, isReady, lastSeenMs } from "./objects.ts";
import { phrase, quote, type Survey } from "./survey.ts";

interface Refusal {
  namespace: string;
  workload: string;
  message?: string;
  since?: string;
}

/** A workload whose pods are refused has none to show for it. A quota is the usual reason; any other counts as down. */
export function refusedPods(inventory: Inventory, survey: Survey): Sign[] {
  const refusals = [...inConditions(inventory), ...inEvents(inventory, survey)];
  const oneEach = distinctBy(refusals, ({ namespace, workload }) => `${namespace}/${workload}`);
  return oneEach.map(({ namespace, workload, message, since }) => {
    const ready = inventory.podsIn(namespace).filter((pod) => isReady(pod) && workloadOf(pod) === workload).length;
    const quota = quotaIn(message ?? "");
    const why = quota ?? phrase(quote(message), quote(message));
    return {
      kind: quota ? "quota" : "down",
      service: inventory.serviceCalled(namespace, workload),
      namespace,
      strength: ready > 0 ? 0.75 : 0.95,
      since,
      says: phrase(
        `${namespace}/${workload} cannot create pods (ready: ${ready}): ${why.en}`,
        `${namespace}/${workload} 无法创建 Pod（就绪 ${ready} 个）：${why.zh}`,
      ),
    };
  });
}

const inConditions = ({ deployments = [] }: Inventory): Refusal[] =>
  deployments.flatMap(({ metadata: { namespace, name }, status }) =>
    status.conditions
      .filter(({ type, status, reason }) => type === "ReplicaFailure" && status === "True" && reason === "FailedCreate")
      .map(({ message, lastTransitionTime }) => ({ namespace, workload: name, message, since: lastTransitionTime })),
  );

/** Other controllers have no such condition. An event outlives its trouble, which a later pod shows to be over. */
function inEvents({ warnings = [], deployments = [], podsIn }: Inventory, { fromMs }: Survey): Refusal[] {
  const recent = warnings.filter((event) => event.reason === "FailedCreate" && lastSeenMs(event) >= fromMs);
  return recent
    .sort((a, b) => lastSeenMs(b) - lastSeenMs(a))
    .flatMap((event) => {
      const [{ namespace }, { kind, name = "" }] = [event.metadata, event.involvedObject];
      const workload = kind === "ReplicaSet" ? withoutGeneratedEnding(name) : withoutSchedule(name);
      const isComplete = deployments.some(
        ({ metadata, spec, status }) =>
          metadata.namespace === namespace &&
          metadata.name === workload &&
          Math.min(status.updatedReplicas, status.readyReplicas) >= spec.replicas,
      );
      const hasLaterPod = podsIn(namespace).some(
        (pod) => workloadOf(pod) === workload && Date.parse(pod.metadata.creationTimestamp) > lastSeenMs(event),
      );
      return isComplete || hasLaterPod ? [] : { namespace, workload, message: event.message, since: firstSeen(event) };
    });
}

function quotaIn(message: string): Phrase | undefined {
  const [, name, requested, used, limit] =
    /exceeded quota: (\S+), requested: (\S+), used: (\S+), limited: (\S+)/.exec(message) ?? [];
  if (name) {
    return phrase(
      `quota ${name} allows ${limit}, of which ${used} is used, and a pod needs ${requested}`,
      `配额 ${name} 上限为 ${limit}，已用 ${used}，新 Pod 需要 ${requested}`,
    );
  }
  const words = /(?:exceeded|failed|insufficient) quota.*/s.exec(message)?.[0];
  return words ? phrase(quote(words), quote(words)) : undefined;
}
