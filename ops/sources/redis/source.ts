import { z } from "zod";
import { storeFields, storeUrl } from "../databases/settings.ts";
import { surveyTool } from "../databases/survey.ts";
import { defineSource } from "../source.ts";
import { examineRedis } from "./health.ts";

const redisSettings = z.strictObject({
  type: z.literal("redis"),
  url: storeUrl("redis", "rediss").describe("The address and account of one server"),
  ...storeFields,
});

export const redisSource = defineSource(["redis"], redisSettings, (group, clock) => [
  surveyTool(group, clock, {
    name: "redis_health",
    description: "Redis memory, evictions, refused writes, clients, slow commands, persistence and replication.",
    kinds: ["cache_memory", "db_connections", "slow_queries", "replication"],
    examine: (source, visit) => examineRedis(source.url, visit),
  }),
]);
