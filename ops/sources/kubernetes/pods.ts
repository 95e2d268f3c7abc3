import type { Sign } from "../../../core/signs.ts";
import type { ToolOutcome } from "../../../core/tool.ts";
import { groupBy } from "../../analysis/logs/merge.ts";
import { belongsTo, PODS, type Pod, serviceOf, workloadOf } from "./objects.ts";
import { troubleOf } from "./pod-trouble.ts";
import { nothing, phrase, report, type Survey, strongestFirst } from "./survey.ts";

export const podsIn = async ({ cluster, service }: Survey): Promise<Pod[]> =>
  (await cluster.list(PODS)).filter((pod) => belongsTo(pod, service));

const workloadPath = (pod: Pod): string => `${pod.metadata.namespace}/${workloadOf(pod)}`;

export async function checkPods(survey: Survey): Promise<ToolOutcome> {
  const pods = await podsIn(survey);
  if (pods.length === 0) return nothing(survey, "pods");
  const groups = groupBy(pods, workloadPath);
  const signsByWorkload = groups.map((group) => signsOf(group, survey)).filter((signs) => signs.length > 0);
  const signs = signsByWorkload.flat().sort(strongestFirst);
  return report(survey, {
    verdict: signs.length
      ? `Pods are in trouble in ${signsByWorkload.length} of ${groups.length} workloads`
      : `No pod is in trouble; pods: ${pods.length}, workloads: ${groups.length}`,
    lines: signs.map(({ says, instance }) => `- ${says.en} [pod ${instance}]`),
    // A pod's status shows a kill for memory but not a leak, so it does not rule memory out.
    examined: { kinds: ["crashing", "down"], services: pods.map(serviceOf) },
    signs,
  });
}

/** One sign for each kind of trouble in a workload, in the words of its worst pod. */
function signsOf(pods: Pod[], survey: Survey): Sign[] {
  const troubled = pods.flatMap((pod) => {
    const trouble = troubleOf(pod, survey);
    return trouble ? [{ ...trouble, pod }] : [];
  });
  return groupBy(troubled.sort(strongestFirst), ({ kind }) => kind).flatMap((alike) =>
    alike.slice(0, 1).map(({ pod, kind, strength, says }) => ({
      kind,
      service: serviceOf(pod),
      instance: pod.metadata.name,
      // One pod in fifty is less of a fault than all fifty.
      strength: strength * (0.6 + (0.4 * alike.length) / pods.length),
      since: alike.flatMap(({ since }) => since ?? []).sort()[0],
      says: phrase(
        `${workloadPath(pod)}, ${alike.length} of ${pods.length} pods: ${says.en}`,
        `${workloadPath(pod)} 的 ${pods.length} 个 Pod 中有 ${alike.length} 个：${says.zh}`,
      ),
    })),
  );
}
