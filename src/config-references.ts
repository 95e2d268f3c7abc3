import { agentNames } from "../agents/roster/config.ts";
import { checkTeamReferences } from "../agents/roster/members.ts";
import { API_CHANNEL } from "../core/chat/address.ts";
import type { ChannelSettings } from "../core/chat/channel-settings.ts";
import { Directory } from "../core/chat/directory.ts";
import { NAMED_TARGETS } from "../core/chat/targets.ts";
import type { Disabled, Problem } from "../core/config/load.ts";
import { References } from "../core/config/references.ts";
import { onCallTargets } from "../ops/oncall/rotas.ts";
import { checkOpsReferences } from "../ops/references.ts";
import type { Config } from "./config.ts";
import { features } from "./open-features.ts";

const RESERVED_CHANNEL_IDS: string[] = [...NAMED_TARGETS, API_CHANNEL, "origin", "key", "oidc", "system"];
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
  const check = new References(disabled);
  const [agents, profiles] = [agentNames(config), Object.keys(config.profiles)];

  for (const id of directory.channels.keys()) {
    check.report(
      ["channels", id],
      RESERVED_CHANNEL_IDS.includes(id) && `"${id}" has a meaning of its own. Choose another name.`,
    );
  }
  for (const [name, { accounts }] of directory.people) {
    for (const [at, account] of accounts.entries()) {
      const owner = directory.personWith(account)?.name;
      const shared = owner !== name && `is also an account of [people.${owner}]. Remove it from one of them.`;
      check.report(["people", name, "accounts", at], directory.problemWithChannel(account.channel) ?? shared);
    }
  }
  for (const [name, chats] of directory.rooms) {
    for (const [at, chat] of chats.entries()) {
      const room = directory.roomOf(chat);
      const shared = room !== name && `is also in [rooms.${room}]. A chat can be in one room only.`;
      check.report(["rooms", name, "chats", at], directory.problemWithChannel(chat.channel) ?? shared);
    }
  }
  for (const [id, { agent, channel }] of Object.entries(config.routes)) {
    check.table(["routes", id, "agent"], agent, "agents", agents);
    check.each(["routes", id, "channel"], channel, (name) => directory.problemWithChannel(name));
  }
  for (const [id, agent] of Object.entries(config.agents)) {
    for (const key of ["profile", "fallback_profiles", "compactor_profile"] as const) {
      check.table(["agents", id, key], agent[key], "profiles", profiles);
    }
  }
  checkTeamReferences(config, agents, check);
  check.table(["advisor", "profile"], config.advisor.profile, "profiles", profiles);
  check.each(["delivery", "notify"], config.delivery.notify, (target) => directory.problemWithTarget(target));
  checkOpsReferences(config, directory, agents, check);
  for (const id of Object.keys(config.tools)) {
    check.report(
      ["tools", id],
      id.length > LONGEST_TOOL_NAME && `must be at most ${LONGEST_TOOL_NAME} characters long.`,
    );
  }
  for (const feature of features) feature.checkConfig?.(config, check, directory);
  return check.problems;
}
