import { z } from "zod";
import type { Reading } from "../../core/tools/signs.ts";
import type { ToolContext } from "../../core/tools/tool.ts";
import type { Clock } from "../../core/util/clock.ts";
import { grouped } from "../../core/util/collections.ts";
import { Setback } from "../clients/rest-api.ts";
import type { Named, ReadContext } from "../clients/settings.ts";
import { declaredIn, type ServicesConfig } from "../services/catalogue.ts";
import { overviewOf } from "./metrics/prometheus/survey/overview.ts";
import { type SourceSettings, type SourcesConfig, sourceTools } from "./registry.ts";

const RELATIONS = { calls: "calls", consumes: "consumes", runsOn: "runs_on", zones: "in_zone" } as const;
/** The tool by which each other type of source adds to the graph. */
const MAPPING_TOOLS: Partial<Record<SourceSettings["type"], string>> = {
  jaeger: "trace_dependencies",
  tempo: "trace_dependencies",
  kubernetes: "k8s_pods",
};

const OUTSIDE_A_RUN = {
  sessionId: "",
  runId: "",
  agent: "",
  actor: { id: "system:topology", name: "topology", role: "viewer" },
} as const;

export const topologySchema = z.object({
  sources: z.array(
    z.object({
      id: z.string(),
      problem: z.string().optional().describe("Why it, or a part of it, could not be read"),
      families: z.array(
        z.object({
          name: z.string(),
          shape: z.enum(["requests", "usage", "backlog", "events", "health"]),
          by: z.enum(["config", "name", "shape"]).describe("How it was recognised"),
          metrics: z.array(z.string()),
          series: z.int(),
        }),
      ),
      unread: z
        .array(z.object({ metric: z.string(), series: z.int(), perSecond: z.number().optional() }))
        .describe("The busiest metrics that no family reads"),
    }),
  ),
  edges: z.array(
    z.object({
      from: z.string(),
      relation: z.enum(RELATIONS),
      to: z.string(),
      seenBy: z.array(z.string()).describe("Sources' ids, or `[services]`"),
    }),
  ),
});

export type TopologyConfig = SourcesConfig & ServicesConfig & { worker: { labels: string[] } };

export type Topology = z.output<typeof topologySchema>;

/** What diagnosis recognises in each source, and the graph that all of them and the catalogue add up to. */
export async function topologyOf(
  { sources, services, worker }: TopologyConfig,
  clock: Clock,
  reading: ReadContext,
): Promise<Topology> {
  const context = { ...reading, ...OUTSIDE_A_RUN };
  const mapping = Object.entries(sources).filter(([, { type }]) => type === "prometheus" || MAPPING_TOOLS[type]);
  const read = await Promise.all(
    mapping.map(async ([id, settings]) => {
      const isOutOfReach = settings.run_on && !worker.labels.includes(settings.run_on);
      const found = isOutOfReach
        ? { problem: `Run \`dutyroom topology\` on a worker with the label ${settings.run_on}.` }
        : await readSource({ ...settings, id }, clock, context);
      return { id, families: [], unread: [], reading: {}, ...found };
    }),
  );
  const seen = [{ id: "[services]", reading: declaredIn(services) }, ...read].flatMap(({ id, reading }) =>
    Object.entries(RELATIONS).flatMap(([key, relation]) =>
      ((reading as Reading)[key as keyof typeof RELATIONS] ?? []).map(([from, to]) => ({ from, relation, to, id })),
    ),
  );
  const edges = [...grouped(seen, ({ from, relation, to }) => JSON.stringify([relation, from, to]))]
    .sort(([a], [b]) => a.localeCompare(b, "en"))
    .map(([, [{ id, ...edge }, ...others]]) => ({
      ...edge,
      seenBy: [...new Set([id, ...others.map(({ id }) => id)])],
    }));
  return context.redact({ sources: read.map(({ reading: _reading, ...source }) => source), edges });
}

const problemIn = ({ reason, tryInstead }: { reason: string; tryInstead?: string }) =>
  [reason, tryInstead].join("\n").trim();

async function readSource(source: Named<SourceSettings>, clock: Clock, context: ToolContext) {
  if (source.type === "prometheus") {
    return overviewOf({ source, now: clock.now(), context }).catch((error) => {
      if (error instanceof Setback) return { problem: problemIn(error.outcome) };
      throw error;
    });
  }
  const tool = sourceTools({ [source.id]: source }, clock).find(({ name }) => name === MAPPING_TOOLS[source.type]);
  const outcome = await tool?.run(tool.parameters.parse({}), context);
  if (outcome && "reason" in outcome) return { problem: problemIn(outcome) };
  return { reading: (outcome?.status === "ok" && outcome.evidence.reading) || {} };
}
