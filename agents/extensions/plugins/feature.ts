import { defineFeature } from "../../../core/features/feature.ts";
import type { AgentContribution } from "../../contribution.ts";
import { pluginCommand, pluginsCommand } from "./chat/commands.ts";
import { serveRequests } from "./chat/requests.ts";
import { type PluginsConfig, pluginSections } from "./config.ts";
import { expandCommand } from "./expand.ts";
import type { PluginsInForce } from "./in-force.ts";
import { pluginsRetention } from "./retention.ts";
import { pluginRoutes } from "./routes.ts";

export const pluginsFeature = defineFeature({
  name: "plugins",
  config: pluginSections,
  retention: pluginsRetention,
  helpGroup: "agent",
  open: (runtime, config: PluginsConfig, { plugins }: { plugins: PluginsInForce }): AgentContribution => ({
    commands: [pluginsCommand, pluginCommand(config.plugins)],
    routes: (server) => pluginRoutes(server, runtime, config, plugins),
    hooks: {
      reviewPrompt: (_caller, text, place) =>
        place === "added" ? undefined : { text: expandCommand(plugins.all, text) },
    },
    jobs: [plugins.job, serveRequests({ runtime, config, dataDir: config.server.data_dir })],
  }),
});
