import { defineSource, probeFailed } from "../../source.ts";
import { askPrometheus } from "./client.ts";
import { metricAnomalies } from "./diagnosis/anomalies.ts";
import { checkCanary } from "./diagnosis/canary.ts";
import { rankCausesTool } from "./diagnosis/causes.ts";
import { metricCompare } from "./diagnosis/compare.ts";
import { checkCpu } from "./diagnosis/cpu.ts";
import { serviceDependencies } from "./diagnosis/dependencies.ts";
import { metricDiscover } from "./diagnosis/discover.ts";
import { checkDisk } from "./diagnosis/disk.ts";
import { checkGc } from "./diagnosis/gc.ts";
import { checkHealth } from "./diagnosis/health.ts";
import { checkLatency } from "./diagnosis/latency.ts";
import { checkMemory } from "./diagnosis/memory.ts";
import { checkRequests } from "./diagnosis/requests.ts";
import { checkRollouts } from "./diagnosis/rollouts.ts";
import { checkSaturation } from "./diagnosis/saturation.ts";
import { capacityAdvice } from "./inspection/advice.ts";
import { checkCertificates } from "./inspection/certificates.ts";
import { capacityForecast } from "./inspection/forecast.ts";
import { checkTargets } from "./inspection/targets.ts";
import { capacityUtilisation } from "./inspection/utilisation.ts";
import { queryTool } from "./query-tool.ts";
import { prometheusSchema } from "./settings.ts";
import { readHighest } from "./summary.ts";
import type { MetricsTool } from "./toolkit/tool.ts";

const CHECKS = [
  checkCpu,
  checkMemory,
  checkDisk,
  checkGc,
  checkRequests,
  checkLatency,
  checkCanary,
  checkSaturation,
  checkHealth,
  checkRollouts,
];

const INSPECTIONS = [checkTargets, checkCertificates, capacityUtilisation, capacityForecast, capacityAdvice];

const TOOLS: MetricsTool[] = [
  queryTool,
  metricDiscover,
  metricCompare,
  metricAnomalies,
  rankCausesTool([...CHECKS, checkTargets]),
  ...CHECKS,
  serviceDependencies,
  ...INSPECTIONS,
];

export const prometheusSource = defineSource({
  types: ["prometheus"],
  schema: prometheusSchema,
  async probe(source, context) {
    const reply = await askPrometheus(source, "query", { query: "vector(1)" }, context, readHighest);
    return reply.status === "failed" ? probeFailed(reply.reason, reply.tryInstead) : "answers queries";
  },
  tools: (group, clock) => TOOLS.map((tool) => tool(group, clock)),
});
