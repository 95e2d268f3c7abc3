import type { FastifyPluginAsyncZod } from "fastify-type-provider-zod";
import type { Crew } from "../../agents/agents.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import type { Keys } from "../../gateway/access/keys.ts";
import type { SignIns } from "../../gateway/access/sign-ins.ts";
import type { Gateway } from "../../gateway/gateway.ts";
import type { Config } from "../config.ts";
import type { Health } from "../health/health.ts";
import type { Metrics } from "../monitoring/metrics.ts";

export interface Services {
  runtime: Runtime;
  config: Config;
  gateway: Gateway;
  crew: Crew;
  keys: Keys;
  signIns: SignIns;
  metrics: Metrics;
  health(): Promise<Health>;
}

export type Routes = FastifyPluginAsyncZod<Services>;
