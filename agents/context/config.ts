import { z } from "zod";
import type { ConfigOf } from "../../core/config/fields.ts";
import { text } from "../../core/config/fields.ts";

const SHARE = "must be a share of the context window from 0.1 to 1, such as 0.8";

/** Keys of an `[agents.*]` table. */
export const contextAgentKeys = {
  compactor_profile: text.optional().describe("Summarises old history; default: the agent's own model"),
  auto_compact_threshold: z
    .number()
    .min(0.1, SHARE)
    .max(1, SHARE)
    .default(0.8)
    .describe("The share of the model's context window at which history is compacted"),
};

declare module "../roster/config.ts" {
  interface AgentSettings extends ConfigOf<typeof contextAgentKeys> {}
}
