import type { Sign } from "../../../core/tools/signs.ts";
import type { ToolOutcome } from "../../../core/tools/tool.ts";
import { placementsOf, serviceOf } from "./names.ts";
import { NODES, type Node, zoneOf } from "./objects.ts";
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

  const troubled = nodes.flatMap((node) => troubleOn(node) ?? []).sort(strongestFirst);
  const runsOn = placementsOf(placed, survey).filter(([, node]) => troubled.some((sign) => sign.service === node));
  const tenantsOf = (name: string) => runsOn.flatMap(([tenant, node]) => (node === name ? tenant : [])).join(", ");
  const cordoned = nodes.filter(({ spec }) => spec.unschedulable);
  const names = nodes.map(({ metadata }) => metadata.name);
  const exposed = new Set(runsOn.map(([tenant]) => tenant));
  const sheltered = placed.map(serviceOf).filter((tenant) => !exposed.has(tenant));
  return report(survey, {
    verdict: troubled.length
      ? `Nodes in trouble: ${troubled.length} of ${nodes.length}`
      : `Every node is ready and under no pressure; nodes: ${nodes.length}`,
    lines: [
      ...troubled.map(
        ({ says, since, service: node }) =>
          `- ${says.en}${since ? `, since ${since}` : ""}. It runs: ${quote(tenantsOf(node) || "no service")}`,
      ),
      ...cordoned.map(({ metadata }) => `- node ${metadata.name} is cordoned`),
    ],
    examined: { kinds: ["node"], services: [...names, ...sheltered] },
    notServices: names,
    signs: troubled,
    runsOn,
    zones: nodes.flatMap((node): [string, string][] => {
      const zone = zoneOf(node);
      return zone ? [[node.metadata.name, zone]] : [];
    }),
    aliases: nodes.flatMap(addressesOf),
  });
}

/** The node exporter's series and alerts often know a node only by its address. */
const addressesOf = ({ metadata: { name }, status }: Node): [alias: string, node: string][] =>
  status.addresses.flatMap(({ address }) => (address === name ? [] : [[address, name]]));

function troubleOn({ metadata: { name }, status }: Node): Sign | undefined {
  const notReady = status.conditions.find(({ type, status }) => type === "Ready" && status !== "True");
  // A node that has gone silent leaves its other conditions stale.
  const faults = notReady
    ? [notReady]
    : status.conditions.filter(({ type, status }) => BAD_WHEN_TRUE.includes(type) && status === "True");
  if (faults.length === 0) return undefined;
  const what = `${notReady ? "NotReady" : faults.map(({ type }) => type).join(", ")} (${quote(faults[0]?.message)})`;
  return {
    kind: "node",
    service: name,
    strength: notReady ? 0.9 : 0.6,
    since: faults.flatMap(({ lastTransitionTime }) => lastTransitionTime ?? []).sort()[0],
    says: phrase(`node ${name}: ${what}`, `节点 ${name}：${what}`),
  };
}
