import type { Model } from "../models/model.ts";
import { createModel } from "../models/profiles.ts";
import type { RosterConfig } from "./config.ts";
import { type AgentSettings, DEFAULT_AGENT } from "./config.ts";
import { agentNames, inRole } from "./members.ts";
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
  /** The default agent's settings without the added agents, which start from them. */
  base: AgentSettings;
  /** Replaces the agents that are not in the config, such as plugins'. They join the default agent's team. */
  setAdded(added: Record<string, AgentSettings>): void;
}

/** Gives an agent as it is now, after every change that was made before the call. */
export type FindAgent = (name: string) => Promise<Agent | undefined>;

/** `defaults` are the settings of an agent that has no table. */
export function buildRoster(config: RosterConfig, defaults: AgentSettings): Roster {
  const enabled = Object.entries(config.profiles).filter(([, profile]) => profile.enabled);
  const models = new Map(enabled.map(([id, profile]) => [id, createModel(id, profile)]));
  const agents = new Map<string, Agent>();
  const lead = config.agents[DEFAULT_AGENT] ?? defaults;

  function setAdded(added: Record<string, AgentSettings>): void {
    const members = [...lead.members, ...Object.keys(added)];
    const team: Pick<RosterConfig, "agents"> = {
      agents: { ...config.agents, [DEFAULT_AGENT]: { ...lead, members }, ...added },
    };
    agents.clear();
    for (const name of agentNames(team)) {
      const settings = inRole(team, name, team.agents[name] ?? defaults);
      const profiles = new Set([settings.profile ?? enabled[0]?.[0] ?? "", ...settings.fallback_profiles]);
      agents.set(name, {
        name,
        basedOn: Object.hasOwn(added, name) ? DEFAULT_AGENT : undefined,
        settings,
        system: systemPrompt(config.instructions, settings.instructions),
        models: [...profiles].flatMap((id) => models.get(id) ?? []),
      });
    }
  }

  setAdded({});
  return { models, agents, base: inRole(config, DEFAULT_AGENT, lead), setAdded };
}
