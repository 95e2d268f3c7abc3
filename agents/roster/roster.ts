import type { Model } from "../models/model.ts";
import { createModel } from "../models/profiles.ts";
import { type AgentSettings, type AgentsConfig, agentNames, agentSchema, DEFAULT_AGENT } from "./config.ts";
import { inRole } from "./members.ts";
import { systemPrompt } from "./system-prompt.ts";

export interface Agent {
  name: string;
  /** For a plugin's agent: the one whose policies bind it too. */
  basedOn?: string;
  settings: AgentSettings;
  system: string;
  /** In the order tried. Empty when no profile is enabled. */
  models: Model[];
}

/** The enabled profiles and the agents, by name. */
export interface Roster {
  models: ReadonlyMap<string, Model>;
  agents: ReadonlyMap<string, Agent>;
  /** Replaces the agents that plugins bring, which join the default agent's team. */
  host(guests: Record<string, AgentSettings>): void;
}

export function buildRoster(config: AgentsConfig): Roster {
  const enabled = Object.entries(config.profiles).filter(([, profile]) => profile.enabled);
  const models = new Map(enabled.map(([id, profile]) => [id, createModel(id, profile)]));
  const agents = new Map<string, Agent>();

  function host(guests: Record<string, AgentSettings>): void {
    const lead = config.agents[DEFAULT_AGENT] ?? agentSchema.parse({});
    const members = [...lead.members, ...Object.keys(guests)];
    const team: Pick<AgentsConfig, "agents"> = {
      agents: { ...config.agents, [DEFAULT_AGENT]: { ...lead, members }, ...guests },
    };
    agents.clear();
    for (const name of agentNames(team)) {
      const settings = inRole(team, name, team.agents[name] ?? agentSchema.parse({}));
      const profiles = new Set([settings.profile ?? enabled[0]?.[0] ?? "", ...settings.fallback_profiles]);
      agents.set(name, {
        name,
        basedOn: Object.hasOwn(guests, name) ? DEFAULT_AGENT : undefined,
        settings,
        system: systemPrompt(config.instructions, settings.instructions),
        models: [...profiles].flatMap((id) => models.get(id) ?? []),
      });
    }
  }

  host({});
  return { models, agents, host };
}
