import { z } from "zod";
import type { Channel, ChannelHost } from "../core/chat/channel.ts";
import type { ChannelSettings } from "../core/chat/channel-settings.ts";
import { dingtalk } from "./dingtalk/platform.ts";
import { discord } from "./discord/platform.ts";
import { feishu } from "./feishu/platform.ts";
import type { Platform } from "./kit/platform.ts";
import { mattermost } from "./mattermost/platform.ts";
import { slack } from "./slack/platform.ts";
import { telegram } from "./telegram/platform.ts";
import { webhook } from "./webhook/platform.ts";
import { wecom } from "./wecom/platform.ts";

const PLATFORMS = [slack, feishu, dingtalk, wecom, telegram, discord, mattermost, webhook];

/** By type, in the order that `dutyroom init` offers them. */
export const platforms = new Map<string, Platform>(PLATFORMS.map((one) => [one.settings.shape.type.value, one]));

type Schema = (typeof PLATFORMS)[number]["settings"];

/** One `[channels.*]` table. */
export const channelSchema = z.discriminatedUnion(
  "type",
  PLATFORMS.map(({ settings }) => settings) as [Schema, ...Schema[]],
);

/** Takes what `channelSchema` parsed. Nothing touches the network until the channel is used. */
export async function openChannel(settings: ChannelSettings, host: ChannelHost): Promise<Channel> {
  const platform = platforms.get(settings.type);
  if (!platform) throw new Error(`There is no channel type "${settings.type}".`);
  return (await platform.load()).open(settings, host);
}
