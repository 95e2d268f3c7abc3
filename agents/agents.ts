import type { Runtime } from "../core/runtime/runtime.ts";
import type { AgentContribution } from "./contribution.ts";
import type { PluginsConfig } from "./extensions/plugins/config.ts";
import { EnabledPlugins } from "./extensions/plugins/enabled.ts";
import type { GuardConfig } from "./guard/config.ts";
import { checkToolNames, type ToolSourceConfig } from "./guard/misspelt.ts";
import type { LimitsConfig } from "./limits/config.ts";
import type { AgentSettings, RosterConfig } from "./roster/config.ts";
import { buildRoster, type FindAgent, type Roster } from "./roster/roster.ts";
import { handleInput } from "./run/handle.ts";
import { Hooks } from "./run/hooks.ts";
import { Providers } from "./run/providers.ts";
import { Toolbox } from "./toolbox/toolbox.ts";
import type { Handler } from "./worker/worker.ts";

/** What the agents' features share. Each names those that it needs. */
export interface AgentServices {
  roster: Roster;
  findAgent: FindAgent;
  providers: Providers;
  toolbox: Toolbox;
  plugins: EnabledPlugins;
}

/** Starts nothing, so a gateway has them too. `defaults` are the settings of an agent that has no table. */
export function openAgentServices(
  runtime: Runtime,
  config: RosterConfig & PluginsConfig,
  defaults: AgentSettings,
): AgentServices {
  const roster = buildRoster(config, defaults);
  const plugins = new EnabledPlugins({ runtime, config, dataDir: config.server.data_dir }, roster);
  return {
    ...{ roster, plugins, providers: new Providers(runtime, roster.models), toolbox: new Toolbox(runtime) },
    async findAgent(name) {
      await plugins.catchUp();
      return roster.agents.get(name);
    },
  };
}

/** Puts the features' tools in the toolbox and their hooks on the loop. Returns what a worker does with an input. */
export function attachFeatures(
  runtime: Runtime,
  config: GuardConfig & LimitsConfig & ToolSourceConfig,
  { roster, findAgent, providers, toolbox }: AgentServices,
  features: AgentContribution[],
): Handler {
  toolbox.add(features);
  const otherNames = features.flatMap(({ toolNames = [] }) => toolNames);
  checkToolNames(runtime.log, config, [...roster.agents.keys()], toolbox.fixedTools, otherNames);
  const setup = {
    ...{ findAgent, providers, toolbox, hooks: new Hooks(features.flatMap(({ hooks }) => hooks ?? [])) },
    ...{ parallelReads: config.limits.parallel_reads, teamsOwnTools: Object.keys(config.tools) },
  };
  return {
    handle: (claim) => handleInput(runtime, setup, claim),
    meanwhile: (claim) => Promise.all(features.map((feature) => feature.whileHandling?.(claim))),
  };
}
