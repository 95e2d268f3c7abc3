import { z } from "zod";
import { withDeadline } from "../../../../core/util/abort.ts";
import { defineSource } from "../../source.ts";
import { storeFields, storeUrl } from "../settings.ts";
import { surveyTool } from "../survey.ts";
import { examineRedis } from "./health.ts";
import { sampleRedis } from "./sample.ts";

const redisSettings = z.strictObject({
  type: z.literal("redis"),
  url: storeUrl("redis", "rediss").describe("The address and account of one server"),
  ...storeFields,
});

export const redisSource = defineSource({
  types: ["redis"],
  schema: redisSettings,
  async probe({ url, timeout }, { signal }) {
    await withDeadline(timeout, signal, (ended) => sampleRedis(url, { ended, queries: new Set() }));
    return "answers INFO";
  },
  tools: (group, clock) => [
    surveyTool(group, clock, {
      name: "redis_health",
      description: "Redis memory, evictions, refused writes, clients, slow commands, persistence and replication.",
      kinds: ["cache_memory", "db_connections", "slow_queries", "replication"],
      examine: (source, visit) => examineRedis(source.url, visit),
    }),
  ],
});
