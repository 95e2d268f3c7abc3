import type { Ability } from "../../ability.ts";
import type { Parts } from "../../crew.ts";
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
