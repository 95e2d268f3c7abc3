import { z } from "zod";
import { text } from "../../../core/config/fields.ts";
import { defineTool, type Tool, type ToolContext, type ToolOutcome } from "../../../core/tools/tool.ts";
import { type Clock, MINUTE_MS } from "../../../core/util/clock.ts";
import { outcomeOf } from "../../clients/rest-api.ts";
import type { Named } from "../../clients/settings.ts";
import { type Alerted, alertArgument } from "../../diagnosis/topology/alert-argument.ts";
import { defineSource, type SourceGroup } from "../source.ts";
import { type Cluster, openCluster, pathTo } from "./cluster.ts";
import { checkEvents } from "./events.ts";
import { readLogs } from "./logs.ts";
import { checkNodes } from "./nodes.ts";
import { PODS } from "./objects.ts";
import { checkPods } from "./pods.ts";
import { checkRollouts } from "./rollouts.ts";
import { type KubernetesSettings, kubernetesSchema, objectName } from "./settings.ts";
import type { Survey } from "./survey.ts";
import { restart, restartArguments, rollBack, rollbackArguments, scale, scaleArguments } from "./writes.ts";

const DEFAULT_SINCE_MS = 15 * MINUTE_MS;
/** An alert fires some minutes after its cause. */
const LEAD_MS = 5 * MINUTE_MS;

type Group = SourceGroup<KubernetesSettings>;
type Source = Named<KubernetesSettings>;

const surveyArguments = z.strictObject({
  service: text.optional().describe("A service or a workload. Default: all"),
  namespace: objectName.optional(),
  since: z.iso.datetime({ offset: true }).optional().describe("When the trouble began. Default: 15 minutes ago"),
  alert: alertArgument,
});
const logArguments = surveyArguments.extend({ pod: objectName.optional(), container: objectName.optional() });

export const kubernetesSource = defineSource({
  types: ["kubernetes"],
  schema: kubernetesSchema,
  async probe(source, context) {
    const { api, namespaces = [undefined], scope } = await openCluster(source, undefined, context);
    for (const namespace of namespaces) await api.json(`${pathTo(PODS, namespace)}?limit=1`, z.object({}));
    return `lists pods of ${scope}`;
  },
  tools(group, clock, all) {
    const [first, ...others] = group.sources.filter(({ allow_writes }) => allow_writes);
    const writable: Group | undefined = first && { ...group, sources: [first, ...others] };
    return [...readTools(group, clock, all), ...(writable ? writeTools(writable, group, clock) : [])];
  },
});

/**
 * An alert's `cluster` label may also name a database's. So a source steps back only if it was told its own label, or
 * another claims this one.
 */
function isFromAnother(chosen: Source, rivals: Source[], cluster: string): boolean {
  const claims = (source: Source) => source.id === cluster || source.cluster === cluster;
  return !claims(chosen) && (chosen.cluster !== undefined || rivals.some(claims));
}

/** Adds the choice of cluster. A write has no default where several are `configured`. */
function toolMaker(
  { sources, runOn, suffix }: Group,
  effect: Tool["effect"],
  configured: number,
  rivals: Source[] = [],
) {
  const ids = sources.map(({ id }) => id);
  const source = effect === "write" ? z.enum(ids) : z.enum(ids).optional().describe(`Default: ${ids[0]}`);
  return <Schema extends z.ZodObject>(
    name: string,
    description: string,
    schema: Schema,
    run: (cluster: Cluster, args: z.output<Schema>, context: ToolContext) => Promise<ToolOutcome>,
  ): Tool => {
    type Args = z.output<Schema> & { source?: string; namespace?: string; alert?: Alerted };
    return defineTool<Args>({
      name: name + suffix,
      description,
      effect,
      parameters: (configured > 1 ? schema.extend({ source }) : schema) as z.ZodType as z.ZodType<Args>,
      target: sources.map(({ id, url, kubeconfig, context }) => ({ id, url, kubeconfig, context })),
      // A tool makes its requests in a few rounds.
      timeoutMs: 3 * Math.max(...sources.map(({ timeout }) => timeout)),
      runOn,
      run: async (args, context) => {
        const chosen = sources.find(({ id }) => id === args.source) ?? sources[0];
        const from = args.alert?.cluster;
        if (from && isFromAnother(chosen, rivals, from))
          return { status: "empty", searched: `nothing in "${chosen.id}": the alert is from cluster "${from}"` };
        // It goes into a path, and an alert's label may hold anything.
        const near = objectName.safeParse(args.alert?.namespace).data;
        return outcomeOf(async () => run(await openCluster(chosen, args.namespace, context, near), args, context));
      },
    });
  };
}

function readTools(group: Group, clock: Clock, all: Source[]): Tool[] {
  const tool = toolMaker(group, "read", group.sources.length, all);
  function survey(cluster: Cluster, { service, since, alert }: z.output<typeof surveyArguments>): Survey {
    const nowMs = clock.now().getTime();
    const fromMs = (since ? Date.parse(since) : nowMs - DEFAULT_SINCE_MS) - LEAD_MS;
    return { cluster, service, near: alert?.namespace, nowMs, fromMs };
  }
  const rollbackOn = ({ source }: Cluster) =>
    source.allow_writes
      ? { tool: `k8s_rollback${group.suffix}`, args: group.sources.length > 1 ? { source: source.id } : {} }
      : undefined;
  const surveying = (name: string, description: string, check: (survey: Survey) => Promise<ToolOutcome>) =>
    tool(name, description, surveyArguments, (cluster, args) => check(survey(cluster, args)));

  return [
    surveying(
      "k8s_pods",
      "Find why workloads fail: crashes, memory, scheduling, images, probes, missing config, quotas, Services with no endpoints, autoscalers at their maximum.",
      checkPods,
    ),
    surveying("k8s_events", "Group recent Kubernetes warnings by workload and reason.", checkEvents),
    tool(
      "k8s_logs",
      "Summarise container logs, from before a crash too. Default: the pods in trouble.",
      logArguments,
      (cluster, args, { redact }) => readLogs(survey(cluster, args), args, redact),
    ),
    surveying("k8s_nodes", "Find nodes that are not ready or under pressure, and the services on them.", checkNodes),
    tool(
      "k8s_rollout_history",
      "List recent rollouts, or the revisions of one service's Deployments and what each changed.",
      surveyArguments,
      (cluster, args) => checkRollouts(survey(cluster, args), rollbackOn(cluster)),
    ),
  ];
}

function writeTools(writable: Group, all: Group, clock: Clock): Tool[] {
  const tool = toolMaker(writable, "write", all.sources.length);
  return [
    tool("k8s_rollback", "Roll a Deployment back to a revision from k8s_rollout_history.", rollbackArguments, rollBack),
    tool("k8s_restart", "Replace a workload's pods in a rolling restart.", restartArguments, (cluster, args) =>
      restart(cluster, args, clock.now().getTime()),
    ),
    tool("k8s_scale", "Set a workload's number of replicas.", scaleArguments, scale),
  ];
}
