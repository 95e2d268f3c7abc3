import { agentNames } from "../agents/roster/members.ts";
import type { ChannelSettings } from "../core/chat/channel-settings.ts";
import { Directory } from "../core/chat/directory.ts";
import type { Disabled, Problem } from "../core/config/load.ts";
import { References } from "../core/config/references.ts";
import { onCallTargets } from "../ops/oncall/rotas.ts";
import type { Config } from "./config.ts";
import { features } from "./open-features.ts";

export function directoryOf(config: Config, disabled: Disabled[]): Directory {
  const idle = disabled.filter(({ section }) => section === "channels").map(({ id, settings }) => [id, settings ?? {}]);
  const channels: Record<string, ChannelSettings> = { ...config.channels, ...Object.fromEntries(idle) };
  const directory = new Directory({ ...config, channels, disabledChannels: idle.map(([id]) => String(id)) });
  directory.register("oncall", onCallTargets(config.rotas, directory));
  return directory;
}

export function checkReferences(config: Config, disabled: Disabled[]): Problem[] {
  const directory = directoryOf(config, disabled);
  const check = new References(disabled, agentNames(config));
  for (const feature of features) feature.checkConfig?.(config, check, directory);
  return check.problems;
}
