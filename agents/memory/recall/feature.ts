import { gt, sql } from "drizzle-orm";
import { type Contribution, defineFeature } from "../../../core/features/feature.ts";
import { events } from "../../../core/mirror/tables.ts";
import { isAtRest } from "../../../core/retention/in-use.ts";
import { byAge } from "../../../core/retention/policy.ts";
import { searchCounters, searchEntries } from "../../../core/search/tables.ts";
import type { KnowledgeConfig } from "../knowledge/config.ts";
import { recallCommand } from "./command.ts";
import { indexTheMirror } from "./indexer.ts";
import { indexedUpTo } from "./messages.ts";
import { searchRoutes } from "./routes.ts";
import { recallTool } from "./tool.ts";

const unindexed = { table: events, waiting: gt(events.seq, indexedUpTo), since: events.at, order: [events.seq] };

export const recallFeature = defineFeature({
  retention: {
    sweep: {
      messages: [byAge("conversations", searchEntries.at, sql`kind = 'message'`, isAtRest(searchEntries.sessionId))],
    },
    kept: { presentState: [searchCounters] },
  },
  metrics: { read: ({ queue }) => queue({ queue: "mirror" }, unindexed) },
  helpGroup: "agent",
  open: (runtime, config: KnowledgeConfig): Contribution => ({
    tools: [recallTool(runtime, config)],
    routes: (server) => searchRoutes(server, runtime),
    commands: [recallCommand],
    jobs: [indexTheMirror(runtime)],
  }),
});
