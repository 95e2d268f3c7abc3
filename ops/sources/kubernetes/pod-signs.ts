import type { Sign } from "../../../core/tools/signs.ts";
import { groupBy } from "../../analysis/logs/merge.ts";
import { serviceOf, workloadPath } from "./names.ts";
import { HASH_LABEL, isReady, type Pod } from "./objects.ts";
import { phrase, strongestFirst, type Trouble } from "./survey.ts";

export type Troubled = Trouble & { pod: Pod };

/** Each node's zone, where that is known. */
type Zones = Map<string | undefined, string | undefined>;

const earliest = (alike: Troubled[]) => alike.flatMap(({ since }) => since ?? []).sort()[0];

/** One sign for each kind of trouble in a workload, in the words of its worst pod, and one for each node that evicts. */
export function signsOfPods(pods: Pod[], troubled: Troubled[], zones: Zones): Sign[] {
  const unwell = new Set(troubled.map(({ pod }) => pod));
  const siblings = new Map(groupBy(pods, workloadPath).flatMap((group) => group.map((pod) => [pod, group])));
  const nodeAtFault = ({ kind, pod }: Troubled) => (kind === "node" ? pod.spec.nodeName : undefined);
  const keyOf = (one: Troubled) => nodeAtFault(one) ?? `${one.kind} ${workloadPath(one.pod)}`;

  return groupBy(troubled.toSorted(strongestFirst), keyOf).flatMap((alike) =>
    alike.slice(0, 1).map((worst): Sign => {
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
    }),
  );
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
