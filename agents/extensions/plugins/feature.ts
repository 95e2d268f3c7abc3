import { plainWords } from "../../../core/chat/keyboard.ts";
import { defineFeature } from "../../../core/features/feature.ts";
import type { AgentContribution } from "../../contribution.ts";
import { pluginCommand, pluginsCommand } from "./chat/commands.ts";
import { serveRequests } from "./chat/requests.ts";
import { type PluginsConfig, pluginSections } from "./config.ts";
import type { EnabledPlugins } from "./enabled.ts";
import type { Loaded } from "./load.ts";
import { pluginRoutes } from "./routes.ts";
import { pluginFiles, pluginRevisions, plugins } from "./tables.ts";

export const pluginsFeature = defineFeature({
  config: pluginSections,
  retention: { kept: { madeByPeople: [plugins, pluginRevisions, pluginFiles] } },
  helpGroup: "agent",
  open: (runtime, config: PluginsConfig, { plugins: enabled }: { plugins: EnabledPlugins }): AgentContribution => ({
    commands: [pluginsCommand, pluginCommand(config.plugins)],
    routes: (server) => pluginRoutes(server, runtime, config, enabled),
    hooks: {
      reviewPrompt: (_caller, text, position) =>
        position === "added" ? undefined : { text: expandCommand(enabled.all, text) },
    },
    jobs: [enabled.job, serveRequests({ runtime, config, dataDir: config.server.data_dir })],
  }),
});

const TYPED = /^[/!／！、](\S+[:：]\S+)\s*(.*)$/s;
const PLACEHOLDER = /\$ARGUMENTS\[(\d+)\]|\$ARGUMENTS\b|\$(\d+)(?![\w]|[.,]\d)/g;

/** `/PLUGIN:NAME ARGS` stands for the command's text. Any other text stays as it is. */
function expandCommand(loaded: Loaded[], text: string): string {
  const [, name = "", args = ""] = TYPED.exec(text) ?? [];
  const command = loaded
    .flatMap(({ commands }) => commands)
    .find((known) => known.name === plainWords(name).toLowerCase());
  if (!command) return text;
  const words = [...args.matchAll(/"([^"]*)"|\S+/g)].map(([word, quoted]) => quoted ?? word);
  const filled = command.body.replace(PLACEHOLDER, (written, index?: string, short?: string) => {
    if (short) return words[Number(short)] ?? written;
    return index ? (words[Number(index)] ?? "") : args;
  });
  return args && filled === command.body ? `${filled}\n\nArguments: ${args}` : filled;
}
