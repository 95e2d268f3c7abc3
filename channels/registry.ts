import { z } from "zod";
import type { Channel, ChannelHost } from "../core/chat/channel.ts";
import type { ChannelSettings } from "../core/chat/channel-settings.ts";
import { dingtalkSettings } from "./dingtalk/settings.ts";
import { discordSettings } from "./discord/settings.ts";
import { feishuSettings } from "./feishu/settings.ts";
import { mattermostSettings } from "./mattermost/settings.ts";
import { slackSettings } from "./slack/settings.ts";
import { telegramSettings } from "./telegram/settings.ts";
import { webhookSettings } from "./webhook/settings.ts";
import { wecomSettings } from "./wecom/settings.ts";

/** Only a platform's `settings.ts` is imported here. Its code and its SDK load when a channel of its type is opened. */
const PLATFORMS = [
  platform(dingtalkSettings, () => import("./dingtalk/channel.ts")),
  platform(feishuSettings, () => import("./feishu/channel.ts")),
  platform(slackSettings, () => import("./slack/channel.ts")),
  platform(telegramSettings, () => import("./telegram/channel.ts")),
  platform(discordSettings, () => import("./discord/channel.ts")),
  platform(wecomSettings, () => import("./wecom/channel.ts")),
  platform(mattermostSettings, () => import("./mattermost/channel.ts")),
  platform(webhookSettings, () => import("./webhook/channel.ts")),
];

type PlatformSchema = (typeof PLATFORMS)[number]["schema"];

/** One `[channels.*]` table. */
export const channelSchema = z.discriminatedUnion(
  "type",
  PLATFORMS.map(({ schema }) => schema) as [PlatformSchema, ...PlatformSchema[]],
);

/** Takes what `channelSchema` parsed. Nothing touches the network until the channel is used. */
export async function openChannel(settings: ChannelSettings, host: ChannelHost): Promise<Channel> {
  const found = PLATFORMS.find(({ schema }) => schema.shape.type.value === settings.type);
  if (!found) throw new Error(`There is no channel type "${settings.type}".`);
  return found.open(settings, host);
}

function platform<Schema extends z.ZodType<ChannelSettings>>(
  schema: Schema,
  load: () => Promise<{ open(settings: z.output<Schema>, host: ChannelHost): Channel | Promise<Channel> }>,
) {
  const open = async (settings: ChannelSettings, host: ChannelHost) =>
    (await load()).open(settings as z.output<Schema>, host);
  return { schema, open };
}
