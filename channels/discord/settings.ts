import { z } from "zod";
import { channelKeys } from "../../core/chat/channel-settings.ts";
import { baseUrl, secret, text } from "../../core/config/fields.ts";

export const discordSettings = z.strictObject({
  type: z.literal("discord"),
  ...channelKeys,
  token: secret(text).describe("The token on the Bot page of the developer portal"),
  api_url: baseUrl.prefault("https://discord.com/api").describe("The REST API, which also names the gateway"),
});

export type DiscordSettings = z.output<typeof discordSettings>;
