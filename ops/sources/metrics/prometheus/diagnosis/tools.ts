import { checkTargets } from "../inspection/targets.ts";
import type { MetricsTool } from "../toolkit/tool.ts";
import { metricAnomalies } from "./anomalies.ts";
import { checkCanary } from "./canary.ts";
import { rankCausesTool } from "./causes.ts";
import { metricCompare } from "./compare.ts";
import { checkCpu } from "./cpu.ts";
import { serviceDependencies } from "./dependencies.ts";
import { metricDiscover } from "./discover.ts";
import { checkDisk } from "./disk.ts";
import { checkGc } from "./gc.ts";
import { checkHealth } from "./health.ts";
import { checkLatency } from "./latency.ts";
import { checkMemory } from "./memory.ts";
import { checkRequests } from "./requests.ts";
import { checkRollouts } from "./rollouts.ts";
import { checkSaturation } from "./saturation.ts";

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

export const DIAGNOSIS_TOOLS: MetricsTool[] = [
  metricDiscover,
  metricCompare,
  metricAnomalies,
  rankCausesTool([...CHECKS, checkTargets]),
  ...CHECKS,
  serviceDependencies,
];
