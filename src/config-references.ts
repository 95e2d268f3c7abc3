import { agentNames } from "../agents/roster/config.ts";
import { checkTeamReferences } from "../agents/roster/members.ts";
import type { ChannelSettings } from "../core/chat/channel-settings.ts";
import { Directory } from "../core/chat/directory.ts";
import type { Disabled, Problem } from "../core/config/load.ts";
import { References } from "../core/config/references.ts";
import { onCallTargets } from "../ops/oncall/rotas.ts";
import type { Config } from "./config.ts";
import { features } from "./open-features.ts";

const LONGEST_TOOL_NAME = 64;

export function directoryOf(config: Config, disabled: Disabled[]): Directory {
  const idle = disabled.filter(({ section }) => section === "channels").map(({ id, settings }) => [id, settings ?? {}]);
  const channels: Record<string, ChannelSettings> = { ...config.channels, ...Object.fromEntries(idle) };
  const directory = new Directory({ ...config, channels, disabledChannels: idle.map(([id]) => String(id)) });
  directory.register("oncall", onCallTargets(config.rotas, directory));
  return directory;
}

export function checkReferences(config: Config, disabled: Disabled[]): Problem[] {
  const directory = directoryOf(config, disabled);
  const [agents, profiles] = [agentNames(config), Object.keys(config.profiles)];
  const check = new References(disabled, agents);

  for (const [id, agent] of Object.entries(config.agents)) {
    for (const key of ["profile", "fallback_profiles", "compactor_profile"] as const) {
      check.table(["agents", id, key], agent[key], "profiles", profiles);
    }
  }
  checkTeamReferences(config, agents, check);
  check.table(["advisor", "profile"], config.advisor.profile, "profiles", profiles);
  for (const id of Object.keys(config.tools)) {
    check.report(
      ["tools", id],
      id.length > LONGEST_TOOL_NAME && `must be at most ${LONGEST_TOOL_NAME} characters long.`,
    );
  }
  for (const feature of features) feature.checkConfig?.(config, check, directory);
  return check.problems;
}
