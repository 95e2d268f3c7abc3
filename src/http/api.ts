import type { FastifyPluginAsyncZod } from "fastify-type-provider-zod";
import type { AgentServices } from "../../agents/agents.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import type { Access } from "../../gateway/access/access.ts";
import type { Reception } from "../../gateway/api/said.ts";
import type { Gateway } from "../../gateway/gateway.ts";
import type { Config } from "../config.ts";
import type { Health } from "../health/health.ts";
import type { Metrics } from "../monitoring/metrics.ts";

export interface Services extends AgentServices {
  runtime: Runtime;
  config: Config;
  gateway: Gateway;
  access: Access;
  reception: Reception;
  metrics: Metrics;
  health(): Promise<Health>;
}

export type Routes = FastifyPluginAsyncZod<Services>;
