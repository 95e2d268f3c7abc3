import { z } from "zod";
import { defineFeature } from "../../core/features/feature.ts";
import { checkProfilesIn, type RosterConfig, rosterAgentKeys } from "./config.ts";
import { agentNames } from "./members.ts";
import { TEMPLATE_NAMES } from "./templates.ts";

export const rosterFeature = defineFeature({
  config: { instructions: z.string().default("").describe("Told to every agent; layers concatenate") },
  agentKeys: rosterAgentKeys,
  checkConfig(config: RosterConfig, check) {
    const members = [...agentNames(config), ...TEMPLATE_NAMES];
    for (const [id, agent] of Object.entries(config.agents)) {
      for (const key of ["members", "stand_in"] as const)
        check.table(["agents", id, key], agent[key], "agents", members);
    }
    checkProfilesIn(config, check, "profile", "fallback_profiles");
  },
});
