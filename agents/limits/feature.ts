import { defineFeature } from "../../core/features/feature.ts";
import type { AgentContribution } from "../contribution.ts";
import type { LimitsConfig } from "./config.ts";
import { limitAgentKeys, limitSections } from "./config.ts";
import { limitReached, outOfTime } from "./limits.ts";
import { toolBreakers } from "./tool-breakers.ts";

export const limitsFeature = defineFeature({
  name: "limits",
  config: limitSections,
  agentKeys: limitAgentKeys,
  open: ({ clock }, config: LimitsConfig): AgentContribution => ({
    stages: { breakers: toolBreakers(clock, config) },
    hooks: {
      afterLoad: (run) => run.endAfter(run.agent.settings.max_run_time, outOfTime(run.agent)),
      limitReached: (run) => limitReached(config.limits, run),
    },
  }),
});
