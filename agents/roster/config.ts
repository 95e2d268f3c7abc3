import { z } from "zod";
import { type ConfigOf, text } from "../../core/config/fields.ts";
import type { References } from "../../core/config/references.ts";
import type { Profile } from "../models/config.ts";
import { TEMPLATE_NAMES } from "./templates.ts";

export const DEFAULT_AGENT = "sre";

export const rosterAgentKeys = {
  instructions: z.string().default("").describe("Added to the built-in instructions; layers concatenate"),
  profile: text.optional().describe("Default: the first enabled profile"),
  fallback_profiles: z.array(text).default([]).describe("Tried in order when the profile fails"),
  tools: z.array(text).default(["*"]).describe("Names or globs"),
  max_mcp_tool_tokens: z
    .int()
    .positive()
    .default(20_000)
    .describe("The most that MCP tools' definitions take of one request"),
  members: z.array(text).default([]).describe("The agents and role templates that it may delegate to"),
  template: z.enum(TEMPLATE_NAMES).optional().describe("The role that it starts from"),
  description: text.optional().describe("What it is good for, as told to agents that may delegate to it"),
  stand_in: text.optional().describe("Takes over a task that it has failed twice. Default: the agent that asked"),
};

/**
 * An `[agents.*]` table. A feature with `agentKeys` merges their types into this interface, beside their schema. The
 * program does not compile if keys are declared here that no listed feature defines.
 */
export interface AgentSettings extends ConfigOf<typeof rosterAgentKeys> {}

export interface RosterConfig {
  instructions: string;
  profiles: Record<string, Profile>;
  agents: Record<string, AgentSettings>;
}

type ProfileKey = Extract<keyof AgentSettings, `${string}profile${string}`>;

/** Reports the agents whose `keys` name no profile. */
export function checkProfilesIn({ agents, profiles }: RosterConfig, check: References, ...keys: ProfileKey[]): void {
  for (const [id, agent] of Object.entries(agents)) {
    for (const key of keys) check.table(["agents", id, key], agent[key], "profiles", Object.keys(profiles));
  }
}
