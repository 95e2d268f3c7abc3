import type { Parts } from "../../agents.ts";
import type { Ability } from "../../contribution.ts";
import { pluginCommand, pluginsCommand } from "./chat/commands.ts";
import { serveRequests } from "./chat/requests.ts";

export function openPlugins(parts: Parts): Ability {
  return {
    commands: [pluginsCommand, pluginCommand(parts.config.plugins)],
    startGatewayJobs() {
      parts.plugins.follow();
      serveRequests(parts);
    },
  };
}
