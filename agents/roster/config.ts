import { z } from "zod";
import { duration, tablesOf, text } from "../../core/config/fields.ts";
import { contextAgentKeys } from "../context/config.ts";
import { externalAgentKeys } from "../extensions/external/config.ts";
import { hookSections } from "../extensions/hooks/config.ts";
import { pluginSections } from "../extensions/plugins/config.ts";
import { guardAgentKeys, guardSections } from "../guard/config.ts";
import { limitAgentKeys, limitSections } from "../limits/config.ts";
import { recallSections } from "../memory/knowledge/config.ts";
import { skillSections } from "../memory/skills/config.ts";
import { profileSchema } from "../models/profiles.ts";
import { teamAgentKeys } from "../teams/config.ts";
import { mcpAgentKeys, mcpSections } from "../tools/mcp/config.ts";
import { openApiSections } from "../tools/openapi/config.ts";
import { operatorToolSchema } from "../tools/operator/operator.ts";
import { sandboxSections } from "../tools/sandbox/config.ts";
import { webSections } from "../tools/web/config.ts";
import { templatesInUse } from "./members.ts";

export const DEFAULT_AGENT = "sre";

export const agentSchema = z.strictObject({
  instructions: z.string().default("").describe("Added to the built-in instructions; layers concatenate"),
  profile: text.optional().describe("Default: the first enabled profile"),
  fallback_profiles: z.array(text).default([]).describe("Tried in order when the profile fails"),
  tools: z.array(text).default(["*"]).describe("Names or globs"),
  max_steps: z.int().positive().default(30).describe("Rounds of tool calls before it has to answer"),
  ...limitAgentKeys,
  ...contextAgentKeys,
  ...guardAgentKeys,
  ...mcpAgentKeys,
  ...externalAgentKeys,
  ...teamAgentKeys,
});

export type AgentSettings = z.output<typeof agentSchema>;

export const agentSections = {
  instructions: z.string().default("").describe("Told to every agent; layers concatenate"),
  profiles: tablesOf(profileSchema),
  agents: tablesOf(agentSchema),
  tools: tablesOf(operatorToolSchema),
  ...limitSections,
  ...guardSections,
  ...hookSections,
  ...sandboxSections,
  ...webSections,
  ...openApiSections,
  ...mcpSections,
  ...pluginSections,
  ...skillSections,
  ...recallSections,
  worker: z
    .strictObject({
      concurrency: z
        .int()
        .positive()
        .default(32)
        .describe("Conversations at once in one process, and as many investigations"),
      labels: z.array(text).default([]).describe("A tool or source with run_on runs only on a worker with that label"),
      shutdown_grace: duration.prefault("5s").describe("How long runs may finish after SIGTERM; the rest resume later"),
      health_port: z
        .int()
        .min(0)
        .max(65_535)
        .optional()
        .describe("Where the worker role serves /healthz, /readyz and /metrics"),
    })
    .prefault({}),
};

export type AgentsConfig = z.output<z.ZodObject<typeof agentSections>>;

export const agentNames = ({ agents }: Pick<AgentsConfig, "agents">): string[] => [
  ...new Set([DEFAULT_AGENT, ...Object.keys(agents), ...templatesInUse({ agents })]),
];
