import type { Sign, SignKind } from "../../../core/tools/signs.ts";
import type { ToolOutcome } from "../../../core/tools/tool.ts";
import { groupBy } from "../../../core/util/collections.ts";
import { emptyFronts, frontsOf } from "./endpoints.ts";
import { type Inventory, takeInventory } from "./inventory.ts";
import {
  type Alias,
  aliasesIn,
  belongsTo,
  boundsFrom,
  placementsOf,
  serviceOf,
  withoutNamesakes,
  workloadPath,
} from "./names.ts";
import { type Autoscaler, HASH_LABEL, hasEnded, isReady, NODES, PODS, type Pod, zoneOf } from "./objects.ts";
import { troubleOf } from "./pod-trouble.ts";
import { refusedPods } from "./quotas.ts";
import { nearestFirst, nothing, phrase, report, type Survey, strongestFirst, type Trouble } from "./survey.ts";

const aliasOfAutoscaler = ({ metadata, spec }: Autoscaler, { serviceCalled }: Inventory): Alias => ({
  namespace: metadata.namespace,
  name: metadata.name,
  service: serviceCalled(metadata.namespace, spec.scaleTargetRef.name),
});

/** Those at their maximum that would go further. */
function cappedAutoscalers(inventory: Inventory): Sign[] {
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

export const podsIn = async (survey: Survey): Promise<Pod[]> =>
  withoutNamesakes(await survey.cluster.list(PODS), serviceOf, survey).filter((pod) => belongsTo(pod, survey.service));

export async function checkPods(survey: Survey): Promise<ToolOutcome> {
  const { cluster, service: asked } = survey;
  const inventory = await takeInventory(survey);
  const fronts = frontsOf(inventory);
  const scalers = (inventory.autoscalers ?? []).map((one) => aliasOfAutoscaler(one, inventory));
  const names = [...inventory.workloadNames, ...fronts, ...scalers];
  const meant = new Set([asked, ...names.filter(({ name }) => name === asked).map(({ service }) => service)]);

  // Going by all its names, since a service whose pods are refused has none.
  const known = names.map(({ namespace, service }) => ({ namespace, name: service }));
  const isInBounds = boundsFrom(known, survey);

  const bounded = inventory.pods.filter((pod) => isInBounds(serviceOf(pod), pod.metadata.namespace));
  const own = bounded.filter((pod) => belongsTo(pod, asked));
  const pods = own.length > 0 ? own : bounded.filter((pod) => meant.has(serviceOf(pod)));
  const troubled = pods.flatMap((pod) => {
    const trouble = troubleOf(pod, survey, inventory.eventsOf(pod));
    return trouble ? { ...trouble, pod } : [];
  });
  const nodes = troubled.some(({ pod }) => pod.spec.nodeName) ? await cluster.listIfAble(NODES) : [];
  const ofPods = signsOfPods(pods, troubled, new Map(nodes?.map((node) => [node.metadata.name, zoneOf(node)])));
  const refused = refusedPods(inventory, survey);
  const around = [
    ...refused,
    ...emptyFronts(fronts, [...ofPods, ...refused], inventory, survey),
    ...cappedAutoscalers(inventory),
  ].filter(({ service, namespace }) => isInBounds(service, namespace) && (!asked || meant.has(service)));
  const signs = nearestFirst([...ofPods, ...around], survey);
  if (pods.length + signs.length === 0) return nothing(survey, "pods");

  const counts = `pods: ${pods.length}, workloads: ${new Set(pods.map(workloadPath)).size}`;
  // A pod that was evicted lately is all that ties its service to the node.
  const placed = [...troubled.map(({ pod }) => pod), ...pods.filter((pod) => !hasEnded(pod))];
  return report(survey, {
    verdict: signs.length ? `Faults found: ${signs.length}; ${counts}` : `No pod is in trouble; ${counts}`,
    lines: signs.map(({ says, instance }) => `- ${says.en}${instance ? ` [pod ${instance}]` : ""}`),
    examined: { kinds: kindsSeenIn(inventory), services: pods.map(serviceOf) },
    signs,
    runsOn: placementsOf(placed, survey),
    aliases: aliasesIn(names, survey).filter(([, service]) => !asked || meant.has(service)),
  });
}

/** A pod's status shows a kill for memory but not a leak, so it does not rule memory out. */
function kindsSeenIn({ warnings, services, autoscalers }: Inventory): SignKind[] {
  const given = (list: unknown, ...kinds: SignKind[]) => (list ? kinds : []);
  return [
    ...(["crashing", "down", "unschedulable", "image_pull"] as const),
    ...given(warnings, "probe", "missing_config", "quota"),
    ...given(services, "no_endpoints"),
    ...given(autoscalers, "autoscaler"),
  ];
}

type Troubled = Trouble & { pod: Pod };

/** Each node's zone, where that is known. */
type Zones = Map<string | undefined, string | undefined>;

const earliest = (alike: Troubled[]) => alike.flatMap(({ since }) => since ?? []).sort()[0];

/** One sign for each kind of trouble in a workload, in the words of its worst pod, and one for each node that evicts. */
function signsOfPods(pods: Pod[], troubled: Troubled[], zones: Zones): Sign[] {
  const unwell = new Set(troubled.map(({ pod }) => pod));
  const siblings = new Map(groupBy(pods, workloadPath).flatMap((group) => group.map((pod) => [pod, group])));
  const nodeAtFault = ({ kind, pod }: Troubled) => (kind === "node" ? pod.spec.nodeName : undefined);
  const keyOf = (one: Troubled) => nodeAtFault(one) ?? `${one.kind} ${workloadPath(one.pod)}`;

  return groupBy(troubled.toSorted(strongestFirst), keyOf).map((alike): Sign => {
    const [worst] = alike;
    const { pod, kind, strength, says } = worst;
    const [node, since, path] = [nodeAtFault(worst), earliest(alike), workloadPath(pod)];
    if (node) {
      const words = phrase(
        `node ${node} (pods lost: ${alike.length}): ${path} was ${says.en}`,
        `节点 ${node}（${alike.length} 个 Pod）：${path} ${says.zh}`,
      );
      return { kind, service: node, strength, since, says: words };
    }
    const all = siblings.get(pod) ?? [pod];
    const hit = alike.map((one) => one.pod);
    const well = all.filter((one) => isReady(one) && !unwell.has(one));
    return {
      kind,
      service: serviceOf(pod),
      namespace: pod.metadata.namespace,
      instance: pod.metadata.name,
      // One pod in fifty is less of a fault than all fifty.
      strength: strength * (0.6 + (0.4 * alike.length) / all.length),
      since,
      confinedTo: confinementOf(hit, well, zones),
      says: phrase(
        `${path}, ${alike.length} of ${all.length} pods: ${says.en}`,
        `${path} 的 ${all.length} 个 Pod 中有 ${alike.length} 个：${says.zh}`,
      ),
    };
  });
}

const revisionOf = ({ metadata: { labels } }: Pod) => labels[HASH_LABEL] ?? labels["controller-revision-hash"];

/** The one node, or zone, that has every pod which is `hit` and none that is `well`. */
function confinementOf(hit: Pod[], well: Pod[], zones: Zones): Sign["confinedTo"] {
  // The first pod of a bad release is alone on its node too, and the old release's health says nothing of that node.
  const peers = well.filter((pod) => hit.some((other) => revisionOf(other) === revisionOf(pod)));
  const places = { node: ({ spec }: Pod) => spec.nodeName, zone: ({ spec }: Pod) => zones.get(spec.nodeName) };
  const confined = Object.entries(places).flatMap(([label, placeOf]) => {
    const [only, ...others] = new Set(hit.map(placeOf));
    const isWellElsewhere = peers.length > 0 && peers.map(placeOf).every((place) => place && place !== only);
    return only && others.length === 0 && isWellElsewhere ? [[label, only]] : [];
  });
  return confined.length > 0 ? Object.fromEntries(confined) : undefined;
}
