import { z } from "zod";
import { channelKeys } from "../../core/chat/channel-settings.ts";
import { baseUrl, secret, text } from "../../core/config/fields.ts";
import { heartbeat } from "../kit/settings.ts";

export const mattermostSettings = z.strictObject({
  type: z.literal("mattermost"),
  ...channelKeys,
  url: baseUrl.describe("The server's site URL, with its sub-path if it has one"),
  token: secret(text).describe("The bot account's access token"),
  heartbeat,
});

export type MattermostSettings = z.output<typeof mattermostSettings>;
