import type { Sign } from "../../../core/signs.ts";
import type { ToolOutcome } from "../../../core/tool.ts";
import { NODES, type Node, type Pod, serviceOf } from "./objects.ts";
import { podsIn } from "./pods.ts";
import { nothing, phrase, quote, report, type Survey, strongestFirst } from "./survey.ts";

const BAD_WHEN_TRUE = ["MemoryPressure", "DiskPressure", "PIDPressure", "NetworkUnavailable"];

export async function checkNodes(survey: Survey): Promise<ToolOutcome> {
  const { cluster, service } = survey;
  const [all, pods] = await Promise.all([cluster.list(NODES), podsIn(survey)]);
  const placed = pods.filter(({ spec, status }) => spec.nodeName && status.phase !== "Succeeded");
  const inUse = new Set(placed.map(({ spec }) => spec.nodeName));
  const nodes = service || cluster.namespaces ? all.filter(({ metadata }) => inUse.has(metadata.name)) : all;
  if (nodes.length === 0) return nothing(survey, "nodes with pods");

  const troubled = nodes.flatMap((node) => troubleOn(node, placed, service) ?? []).sort(strongestFirst);
  const cordoned = nodes.filter(({ spec }) => spec.unschedulable);
  return report(survey, {
    verdict: troubled.length
      ? `Nodes in trouble: ${troubled.length} of ${nodes.length}`
      : `Every node is ready and under no pressure; nodes: ${nodes.length}`,
    lines: [
      ...troubled.map(
        ({ says, since, services }) =>
          `- ${says.en}${since ? `, since ${since}` : ""}. It runs: ${quote(services.join(", ") || "no service")}`,
      ),
      ...cordoned.map(({ metadata }) => `- node ${metadata.name} is cordoned`),
    ],
    examined: { kinds: ["node"], services: placed.map(serviceOf) },
    // A node's fault is laid at the services that run on it, and at no others.
    signs: troubled.flatMap(({ services, ...sign }): Sign[] =>
      (services.length ? services : [sign.instance]).map((name) => ({ ...sign, kind: "node", service: name })),
    ),
  });
}

function troubleOn({ metadata: { name }, status }: Node, pods: Pod[], asked: string | undefined) {
  const notReady = status.conditions.find(({ type, status }) => type === "Ready" && status !== "True");
  // A node that has gone silent leaves its other conditions stale.
  const faults = notReady
    ? [notReady]
    : status.conditions.filter(({ type, status }) => BAD_WHEN_TRUE.includes(type) && status === "True");
  if (faults.length === 0) return undefined;
  const what = `${notReady ? "NotReady" : faults.map(({ type }) => type).join(", ")} (${quote(faults[0]?.message)})`;
  // A DaemonSet is on every node, so it would be blamed for each.
  const tenants = pods.filter(
    ({ spec, metadata }) => spec.nodeName === name && (asked || metadata.ownerReferences[0]?.kind !== "DaemonSet"),
  );
  return {
    instance: name,
    strength: notReady ? 0.9 : 0.6,
    since: faults.flatMap(({ lastTransitionTime }) => lastTransitionTime ?? []).sort()[0],
    says: phrase(`node ${name}: ${what}`, `节点 ${name}：${what}`),
    services: [...new Set(tenants.map(serviceOf))],
  };
}
