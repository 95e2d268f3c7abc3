import type { Sign } from "../../../core/tools/signs.ts";
import type { Inventory } from "./inventory.ts";
import type { Alias } from "./names.ts";
import type { Autoscaler } from "./objects.ts";
import { phrase } from "./survey.ts";

export const aliasOfAutoscaler = ({ metadata, spec }: Autoscaler, { serviceCalled }: Inventory): Alias => ({
  namespace: metadata.namespace,
  name: metadata.name,
  service: serviceCalled(metadata.namespace, spec.scaleTargetRef.name),
});

/** Those at their maximum that would go further. */
export function cappedAutoscalers(inventory: Inventory): Sign[] {
  return (inventory.autoscalers ?? []).flatMap((autoscaler): Sign[] => {
    const { spec, status } = autoscaler;
    const capped = status.conditions.find(
      ({ type, status, reason }) => type === "ScalingLimited" && status === "True" && reason === "TooManyReplicas",
    );
    if (!capped || status.currentReplicas < spec.maxReplicas) return [];
    const { namespace, name, service } = aliasOfAutoscaler(autoscaler, inventory);
    const load = loadOn(autoscaler);
    const says = phrase(
      `autoscaler ${namespace}/${name} is at its maximum of ${spec.maxReplicas} replicas and wants more${load ? `: ${load.name} is ${load.now}% of its request against a target of ${load.target}%` : ""}`,
      `自动扩缩容 ${namespace}/${name} 已达上限 ${spec.maxReplicas} 个副本，仍需扩容${load ? `：${load.name} 使用率 ${load.now}%，目标为 ${load.target}%` : ""}`,
    );
    return [{ kind: "autoscaler", service, namespace, strength: 0.75, since: capped.lastTransitionTime, says }];
  });
}

/** The first resource that is over its target. */
function loadOn({ spec, status }: Autoscaler) {
  return (status.currentMetrics ?? []).flatMap(({ resource }) => {
    const wanted = spec.metrics?.find((metric) => metric.resource?.name === resource?.name)?.resource;
    const [now, target] = [resource?.current?.averageUtilization, wanted?.target?.averageUtilization];
    return resource && now && target && now > target ? { name: resource.name, now, target } : [];
  })[0];
}
