import type { Phrase } from "../../../core/tools/signs.ts";
import type { Pod } from "./objects.ts";
import { phrase, quote, showLabels } from "./survey.ts";

/**
 * The scheduler gives each node's first obstacle, and tries them from the bottom of this list up. So the topmost that
 * it names kept the pod from the nodes that suited it best.
 */
const OBSTACLES: [RegExp, Phrase][] = [
  [
    /pod (anti-)?affinity|anti-affinity rules|topology spread/,
    phrase("pod affinity or spread", "Pod 亲和性或分布约束"),
  ],
  [/volume/i, phrase("volume", "存储卷")],
  [/Insufficient|Too many pods|free ports/, phrase("resources", "资源不足")],
  [/node affinity\/selector|node selector/, phrase("node selector or affinity", "节点选择器或亲和性")],
  [/taint/, phrase("taint", "污点")],
  [/were unschedulable/, phrase("cordoned nodes", "节点已封锁")],
];

/** Nearly every cluster has these, and hardly any pod is meant for them. */
const CONTROL_PLANE_TAINT = /taint \{node-role\.kubernetes\.io\/(control-plane|master)[^}]*\}/g;

export function whyUnschedulable({ spec }: Pod, message = "no reason given"): Phrase {
  const reasons = message.replace(/,? (no new claims to deallocate|preemption:).*/s, "");
  const obstaclesIn = (text: string) => OBSTACLES.flatMap(([pattern, name]) => (pattern.test(text) ? name : []));
  const telling = obstaclesIn(reasons.replace(CONTROL_PLANE_TAINT, ""));
  const names = telling.length > 0 ? telling : obstaclesIn(reasons);
  const selector = /selector/.test(reasons) && showLabels(spec.nodeSelector);
  const why = quote(selector ? `nodeSelector ${selector}; ${reasons}` : reasons);
  if (names.length === 0) return phrase(`cannot be scheduled: ${why}`, `无法调度：${why}`);
  return phrase(
    `cannot be scheduled (${names.map(({ en }) => en).join("; ")}): ${why}`,
    `无法调度（${names.map(({ zh }) => zh).join("；")}）：${why}`,
  );
}
