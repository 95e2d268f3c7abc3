import type { Phrase, Sign } from "../../../core/tools/signs.ts";
import type { Inventory } from "./inventory.ts";
import { type Alias, serviceOf, serviceOfWorkload, workloadOf } from "./names.ts";
import { hasEnded, isReady, PODS, type Pod, type Service } from "./objects.ts";
import { phrase, type Survey, showLabels } from "./survey.ts";

/** Where the pods' own trouble is known, it is the cause and this only follows. An unused Service may be a leftover. */
const STRENGTH = { mismatched: 0.95, unready: 0.8, unused: 0.6, explained: 0.4 };

/** A Kubernetes Service, with the pods that it selects and our service behind it. */
export interface Front extends Alias {
  spec: Service["spec"];
  pods: Pod[];
}

/** A Service without a selector has its endpoints set by somebody else. */
export function frontsOf({ services = [], deployments = [], podsIn, serviceCalled }: Inventory): Front[] {
  return services.flatMap(({ metadata: { namespace, name }, spec }) => {
    const wanted = Object.entries(spec.selector);
    if (wanted.length === 0 || spec.type === "ExternalName") return [];
    const selects = ({ labels }: { labels: Record<string, string> }) =>
      wanted.every(([label, value]) => labels[label] === value);
    const pods = podsIn(namespace).filter((pod) => selects(pod.metadata) && !hasEnded(pod));
    const behind = pods.length
      ? pods.map(serviceOf)
      : deployments
          .filter(({ metadata, spec }) => metadata.namespace === namespace && selects(spec.template.metadata))
          .map(serviceOfWorkload);
    const [only, another] = new Set(behind);
    return { namespace, name, spec, pods, service: only && !another ? only : serviceCalled(namespace, name) };
  });
}

/** `known`: the signs that may explain why. */
export function emptyFronts(fronts: Front[], known: Sign[], inventory: Inventory, { cluster }: Survey): Sign[] {
  return fronts.flatMap((front): Sign[] => {
    const { namespace, name, service, spec, pods } = front;
    const isServed = spec.publishNotReadyAddresses ? pods.length > 0 : pods.some(isReady);
    if (isServed || !cluster.isWhole(PODS, namespace)) return [];
    const { state, says, since } = pods.length > 0 ? noneReady(pods) : noneSelected(front, inventory);
    const isExplained =
      state !== "mismatched" &&
      known.some((sign) => sign.namespace === namespace && sign.service === service && sign.kind !== "down");
    const words = phrase(
      `Service ${namespace}/${name} has no endpoints: ${says.en}`,
      `Service ${namespace}/${name} 没有可用端点：${says.zh}`,
    );
    const strength = STRENGTH[isExplained ? "explained" : state];
    return [{ kind: "no_endpoints", service, namespace, strength, since, says: words }];
  });
}

interface Emptiness {
  state: keyof typeof STRENGTH;
  says: Phrase;
  since?: string;
}

function noneReady(pods: Pod[]): Emptiness {
  const conditions = pods.flatMap(({ status }) => status.conditions.filter(({ type }) => type === "Ready"));
  return {
    state: "unready",
    says: phrase(`no pod that it selects is ready (pods: ${pods.length})`, `选中的 ${pods.length} 个 Pod 均未就绪`),
    since: conditions
      .flatMap(({ lastTransitionTime }) => lastTransitionTime ?? [])
      .sort()
      .at(-1),
  };
}

function noneSelected({ namespace, name, service, spec }: Front, { podsIn, deployments = [] }: Inventory): Emptiness {
  const selector = showLabels(spec.selector);
  const [en, zh] = [`its selector ${selector} matches no pod at all`, `选择器 ${selector} 未匹配任何 Pod`];
  const meant = podsIn(namespace).find(
    (pod) => isReady(pod) && (serviceOf(pod) === service || workloadOf(pod) === name),
  );
  if (meant) {
    const labels = Object.keys(spec.selector).map((label) => [label, meant.metadata.labels[label] ?? "(none)"]);
    const has = showLabels(Object.fromEntries(labels));
    return {
      state: "mismatched",
      says: phrase(`${en}; those of ${service} have ${has}`, `${zh}；${service} 的 Pod 为 ${has}`),
    };
  }
  const idle = deployments.find(
    (one) => one.metadata.namespace === namespace && one.spec.replicas === 0 && serviceOfWorkload(one) === service,
  )?.metadata.name;
  const says = idle ? phrase(`${en}; ${idle} is scaled to 0`, `${zh}；${idle} 已缩容到 0`) : phrase(en, zh);
  return { state: "unused", says };
}
